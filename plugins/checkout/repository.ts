import { existsSync } from "node:fs";
import { mkdtemp, realpath, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join, posix } from "node:path";
import type { Commit, Kinship } from "../../kernel/index.ts";
import { git, type Env } from "./git.ts";

const COMMIT_ID = /^[0-9a-f]{40,64}$/;
const MOST_LOOKALIKES = 20;
/** In milliseconds: how far the clocks that dated two commits may disagree. */
const SKEW = 10 * 60_000;

const linesOf = (text = "") => text.split("\n").filter(Boolean);
const literal = (path: string) => path.replace(/[*?[\\]/g, "\\$&");

/** The git repository that tracks a spec. Paths are from its top, with forward slashes. */
export class Repository {
  #isTracked = false;

  private constructor(
    private readonly top: string,
    private readonly root: string,
    private readonly files: readonly string[],
    private readonly isShallow: boolean,
    private readonly env: Env,
  ) {}

  /** Undefined unless a repository with a commit tracks some of these files. */
  static async around(root: string, files: readonly string[], env: Env): Promise<Repository | undefined> {
    if (env.GIT_DIR === undefined && !isUnderGit(await realpath(root).catch(() => root))) return undefined;
    const asked = ["rev-parse", "--show-toplevel", "--show-prefix", "--is-shallow-repository", "HEAD"];
    const [top, prefix = "", shallow] = (await git(root, env, asked))?.split("\n") ?? [];
    if (!top) return undefined;

    const paths = files.map((file) => posix.join(prefix, file));
    const inside = paths.filter((path) => !path.startsWith("../"));
    if (inside.length === 0) return undefined;
    const repository = new Repository(top, prefix, inside, shallow === "true", env);
    const tracked = new Set(
      (await repository.#git("ls-files", "-z", "--", ...repository.#folders()))?.split("\0"),
    );
    repository.#isTracked = paths.every((path) => tracked.has(path));
    return inside.some((path) => tracked.has(path)) ? repository : undefined;
  }

  async commit(): Promise<Commit | undefined> {
    const [[head], changes] = await Promise.all([
      this.#dated("--max-count=1", "HEAD"),
      this.#git("status", "--porcelain", "--untracked-files=no"),
    ]);
    if (!head) return undefined;
    return {
      id: head.id,
      time: new Date(head.time).toISOString(),
      dirty: changes !== "" || !this.#isTracked,
    };
  }

  async kinship(commit: Commit): Promise<Kinship | undefined> {
    // It comes from the log, and must not pass for an option.
    if (!COMMIT_ID.test(commit.id)) return undefined;
    const [head] = linesOf(await this.#git("rev-parse", "HEAD"));
    const [base] = linesOf(await this.#git("merge-base", "HEAD", commit.id));
    let contains: boolean | undefined = base === commit.id;
    if (!contains && base !== head) contains = await this.#containsUnrelated(commit, base !== undefined);

    let found: Promise<string[]> | undefined;
    const lookalikes = async () => {
      const since = `--max-age=${Math.floor(Date.parse(commit.time) / 1000)}`;
      const range = [since, `--max-count=${MOST_LOOKALIKES}`, "HEAD", ...(base ? [`^${base}`] : [])];
      const later = linesOf(await this.#git("rev-list", ...range, "--", ...this.#folders()));
      return [...new Set([head, ...later, base])].filter((id) => id !== undefined);
    };
    return { contains, lookalikes: () => (found ??= lookalikes()) };
  }

  /** The copy is made through an index of its own, so the repository is left as it is. */
  async visit<T>(id: string, job: (root: string) => Promise<T>): Promise<T | undefined> {
    const scratch = await mkdtemp(join(tmpdir(), "pravo-commit-")).catch(() => undefined);
    if (scratch === undefined) return undefined;
    try {
      const env = { ...this.env, GIT_INDEX_FILE: join(scratch, "index") };
      const plain = [
        "-c",
        "core.splitIndex=false",
        "-c",
        "core.sparseCheckout=false",
        "-c",
        "core.fsmonitor=false",
      ];
      const run = (args: string[], input?: string) => git(this.top, env, [...plain, ...args], input);
      await run(["read-tree", id]);
      // That commit's spec may import a package that today's does not.
      const kinds = new Set(this.files.map((file) => posix.extname(file)).filter(Boolean));
      const alike = [...kinds].map((extension) => `:(glob)**/*${literal(extension)}`);
      const paths = await run(["ls-files", "-z", "--", ...this.#folders(), ...alike]);
      const copied = await run(["checkout-index", `--prefix=${scratch}/tree/`, "-z", "--stdin"], paths);
      const root = join(scratch, "tree", this.root);
      return copied !== undefined && existsSync(root) ? await job(root) : undefined;
    } finally {
      await rm(scratch, { recursive: true, force: true });
    }
  }

  /** For a commit that git finds neither before nor after the checkout's. */
  async #containsUnrelated({ id, time }: Commit, isHere: boolean): Promise<boolean | undefined> {
    if (isHere) {
      // One that no branch leads to was amended or rebased away, which may well have been the very edit.
      return (await this.#git("for-each-ref", "--count=1", `--contains=${id}`)) ? false : undefined;
    }
    if (!this.isShallow) return false;

    // A commit at the cut still names its parents, and nothing behind it is newer than it is.
    const cut = await this.#dated("--max-parents=0", "HEAD");
    for (const oldest of cut) {
      const [header] = (await this.#git("cat-file", "commit", oldest.id))?.split("\n\n") ?? [];
      if (linesOf(header).includes(`parent ${id}`)) return true;
    }
    return cut.length > 0 && cut.every((oldest) => oldest.time + SKEW < Date.parse(time)) ? false : undefined;
  }

  async #dated(...range: string[]): Promise<{ id: string; time: number }[]> {
    return linesOf(await this.#git("rev-list", "--timestamp", ...range, "--")).map((line) => {
      const [seconds, id = ""] = line.split(" ");
      return { id, time: Number(seconds) * 1000 };
    });
  }

  /** Pathspecs for all that is beside a file of the spec. */
  #folders(): string[] {
    const folders = new Set(this.files.map((file) => posix.dirname(file)));
    return [...folders].map((folder) => `:(glob)${posix.join(literal(folder), "*")}`);
  }

  #git(...args: string[]): Promise<string | undefined> {
    return git(this.top, this.env, args);
  }
}

/** Spares starting git where there is no repository. */
function isUnderGit(folder: string): boolean {
  return existsSync(join(folder, ".git")) || (dirname(folder) !== folder && isUnderGit(dirname(folder)));
}
