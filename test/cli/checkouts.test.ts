import { execFileSync } from "node:child_process";
import { rmSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { describe, expect, test } from "vitest";
import { launcher, Sandbox } from "../support/cli.ts";

const HEADER = `package demo
import "pravo.dev/pravo"
import "pravo.dev/providers/pravo/std"
$std: std.#Provider
$settings: pravo.#Settings & {state: path: "../state"}
`;

const value = (label: string, input: string | number = 1) =>
  `${label}: $std.#Resource.std_value & {input: ${input}}\n`;
const [CONF, DB] = [value("conf"), value("db")];

/** Folders side by side on one state, each named after whoever works in it. */
class Office extends Sandbox {
  #seconds = Date.parse("2026-01-01T00:00:00Z") / 1000;

  constructor() {
    super({}, { GIT_CONFIG_GLOBAL: "/dev/null", GIT_CONFIG_NOSYSTEM: "1" });
  }

  declare(who: string, body: string) {
    this.write(`${who}/cue.mod/module.cue`, 'module: "infra.local"\nlanguage: version: "v0.16.0"\n');
    this.write(`${who}/main.cue`, HEADER + body);
  }

  async exits(code: number, who: string, ...args: string[]) {
    const outcome = await this.run("-C", who, "--actor", who, ...args);
    expect(outcome.code, outcome.all).toBe(code);
    return outcome.all;
  }

  /** Fails if anything is said of the checkout. */
  async applies(who: string, body?: string) {
    if (body !== undefined) this.declare(who, body);
    expect(await this.exits(0, who, "apply", "--auto-approve")).not.toContain("checkout");
  }

  isHeldUp = (who: string) => this.exits(3, who, "apply", "--auto-approve");

  /** Each call is dated a minute after the last. */
  git(who: string, ...args: string[]) {
    const date = `${(this.#seconds += 60)} +0000`;
    const env = { ...this.env, GIT_AUTHOR_DATE: date, GIT_COMMITTER_DATE: date };
    const identity = ["-c", `user.name=${who}`, "-c", "user.email=a@example.com"];
    return execFileSync("git", [...identity, ...args], { cwd: this.path(who), env, stdio: "pipe" })
      .toString()
      .trim();
  }

  anHourPasses = () => (this.#seconds += 3600);

  commit(who: string, body?: string) {
    if (body !== undefined) this.declare(who, body);
    this.git(who, "add", "-A");
    this.git(who, "commit", "--allow-empty", "-m", "edit");
    return this.git(who, "rev-parse", "HEAD");
  }

  clone(who: string, ...flags: string[]) {
    this.git(".", "clone", "--branch", "main", ...flags, pathToFileURL(this.path("alice")).href, who);
  }
}

/** Alice's repository, with its first commit applied. */
async function withGit(body = CONF) {
  const office = new Office();
  office.git(".", "init", "--initial-branch", "main", "alice");
  office.commit("alice", body);
  await office.applies("alice");
  return office;
}

describe("without git", () => {
  test("a folder that never declared a colleague's work may not undo it unasked", async () => {
    const office = new Office();
    await office.applies("bob", CONF + value("old"));
    await office.applies("alice", CONF + value("old"));
    await office.applies("alice", value("conf", 2) + DB);

    office.declare("bob", CONF + value("old") + value("mine"));
    const plan = await office.exits(0, "bob", "plan");
    expect(plan).toContain("Warning: this checkout is behind, and the plan undoes what alice applied");
    expect(plan).toMatch(/alice, just now \(\d{4}-.*Z\); this folder has never declared that/);
    const { undoes } = await office.json("-C", "bob", "plan");
    expect(undoes.map((it) => [it.addr, it.effect, it.actor, it.behind]).sort()).toEqual([
      ["conf", "revert", "alice", true],
      ["db", "destroy", "alice", true],
      ["old", "restore", "alice", true],
    ]);
    expect(await office.isHeldUp("bob")).toContain("--allow-revert");

    await office.exits(0, "bob", "apply", "--auto-approve", "--only", "mine");
    expect(await office.exits(0, "bob", "state", "list")).toBe("conf\ndb\nmine\n");
    await office.exits(0, "bob", "apply", "--auto-approve", "--allow-revert");
    expect(await office.exits(0, "bob", "state", "list")).toBe("conf\nmine\nold\n");
  });

  test("a folder may remove and revert what it has declared, whoever applied that", async () => {
    const office = new Office();
    await office.applies("bob", CONF);
    office.declare("bob", value("conf", 2) + DB);
    await office.exits(0, "bob", "plan");
    await office.applies("alice", value("conf", 2) + DB + "// her own file\n");
    await office.applies("bob", CONF);
  });

  test("a new folder is warned and goes on, even after a plan of its own", async () => {
    const office = new Office();
    await office.applies("alice", CONF + DB);
    office.declare("bob", CONF);
    expect((await office.json("-C", "bob", "plan")).undoes).toMatchObject([{ addr: "db", behind: null }]);
    expect(await office.exits(0, "bob", "apply", "--auto-approve")).toContain(
      "Warning: this checkout may be out of date, and the plan undoes what alice applied",
    );
  });

  test("a revert is seen beside an unknown input, and behind one", async () => {
    const office = new Office();
    const spec = (base: number, size: number, suffix: string) =>
      value("base", base) +
      value("beside", `[base.output, ${size}]`) +
      value("seed") +
      value("behind", `"\\(seed.id)-${suffix}"`);
    await office.applies("bob", spec(1, 1, "a"));
    await office.applies("alice", spec(1, 2, "b"));
    office.declare("bob", spec(2, 1, "a"));
    expect(await office.isHeldUp("bob")).toMatch(/earlier declaration: (behind, beside|beside, behind)\n/);
  });

  test("an old secret leaves no hash behind, and a return to it is still held up", async () => {
    const office = new Office();
    const db = (password: string) =>
      value("db", `(pravo.#SecretEnv & {name: "UNSET", default: "${password}"}).value`);
    const record = () => office.read("state/resources/db.json");
    await office.applies("bob", db("hunter-one"));
    const { hash } = JSON.parse(record()).declared.value;
    await office.applies("alice", db("hunter-one"));
    await office.applies("alice", db("hunter-two"));
    expect(record()).not.toContain(hash);

    expect(await office.isHeldUp("bob")).toContain("returns to an earlier declaration: db");
    await office.applies("carol", db("hunter-three"));
    await office.applies("carol", "");
    expect(JSON.parse(record()).declared).not.toHaveProperty("value");
  });

  test("a saved plan, a confirmed one and a destroy are not held up, nor is an apply after a destroy", async () => {
    const office = new Office();
    await office.applies("bob", CONF);
    await office.applies("alice", CONF + DB);
    expect(await office.exits(0, "bob", "plan", "--out", "plan")).toContain("this checkout is behind");
    await office.exits(0, "bob", "apply", "plan");

    await office.applies("alice", CONF + value("db", 2));
    const asked = office.spawn(process.execPath, [launcher, "-C", "bob", "apply"], "yes\n");
    expect((await asked.done).code).toBe(0);

    await office.applies("alice", CONF + value("db", 3));
    expect(await office.exits(0, "bob", "destroy", "--auto-approve")).not.toContain("checkout");
    await office.applies("bob");
  });
});

describe("with git", () => {
  test("the log has the commit, and whether the tree was dirty", async () => {
    const office = await withGit();
    const id = office.git("alice", "rev-parse", "HEAD");
    await office.applies("alice", CONF + DB);
    office.git("alice", "checkout", "main.cue");
    office.write("alice/more.cue", `package demo\n${DB}${value("more")}`);
    await office.applies("alice");

    const { transactions } = await office.json("-C", "alice", "state", "log");
    expect(transactions.map(({ commit, dirty }) => [commit, dirty])).toEqual([
      [id, false],
      [id, true],
      [id, true],
    ]);
    expect(office.git("alice", "status", "--porcelain")).toBe("?? more.cue");
  });

  test("a new clone that lacks the commit is behind, fetched or not, until it has merged it", async () => {
    const office = await withGit();
    office.clone("bob");
    const id = office.commit("alice", CONF + DB);
    await office.applies("alice");

    expect(await office.isHeldUp("bob")).toContain(
      `from commit ${id.slice(0, 12)}, which this checkout lacks`,
    );
    office.git("bob", "fetch");
    office.commit("bob", CONF + value("mine"));
    await office.isHeldUp("bob");
    office.git("bob", "reset", "--hard", "origin/main");
    await office.applies("bob", CONF);
  });

  test("a folder that goes back to an older commit is behind, and one that amends its own is not", async () => {
    const office = await withGit();
    office.commit("alice", CONF + DB);
    await office.applies("alice");
    office.git("alice", "checkout", "HEAD~1");
    await office.isHeldUp("alice");

    office.git("alice", "checkout", "main");
    office.declare("alice", value("conf", 2));
    office.git("alice", "commit", "--amend", "-am", "other");
    await office.applies("alice");
  });

  test("a checkout that once held a declaration is behind the commit that returned to it", async () => {
    const office = await withGit();
    office.commit("alice", value("conf", 2));
    office.clone("bob");
    await office.applies("bob");
    office.git("alice", "revert", "--no-edit", "HEAD");
    await office.applies("alice");
    await office.isHeldUp("bob");
  });

  test("a squash merge brings a branch's work, though main changed the same file", async () => {
    const office = await withGit();
    office.clone("bob");
    await office.applies("bob");
    office.git("alice", "checkout", "-b", "db");
    office.commit("alice", CONF + DB);
    await office.applies("alice");
    office.git("alice", "checkout", "main");
    office.commit("alice", `// Unrelated.\n${CONF}`);
    office.git("bob", "pull", "origin", "main");
    await office.isHeldUp("bob");

    office.commit("alice", `// Unrelated.\n${CONF}${DB}`);
    office.git("alice", "branch", "-D", "db");
    office.git("bob", "pull", "origin", "main");
    office.commit("bob", CONF);
    await office.applies("bob");
    expect(office.git("bob", "status", "--porcelain")).toBe("");
  });

  test("work from a dirty tree is missed by a checkout of the same commit, until it is committed", async () => {
    const office = await withGit();
    office.clone("bob");
    await office.applies("bob");
    await office.applies("alice", CONF + value("db", '"\\(conf.id)-a"'));
    expect(await office.isHeldUp("bob")).toContain("this folder has never declared that");
    office.commit("alice");
    office.git("bob", "pull");
    await office.applies("bob", CONF + value("db", '"\\(conf.id)-a"'));

    await office.applies("alice", CONF + value("db", '"\\(conf.id)-b"') + "// Hers.\n");
    await office.isHeldUp("bob");
    office.commit("alice");
    office.git("bob", "pull");
    await office.applies("bob", CONF + value("db", '"\\(conf.id)-a"'));
  });

  test("a shallow clone is held up only if it is older than the work that it undoes", async () => {
    const office = await withGit();
    office.clone("old", "--depth", "1");
    office.anHourPasses();
    office.commit("alice", CONF + DB + value("cache"));
    await office.applies("alice");
    await office.isHeldUp("old");

    office.commit("alice", CONF + DB);
    office.clone("next", "--depth", "1");
    await office.applies("next");
    office.commit("alice", CONF);
    office.clone("later", "--depth", "1");
    expect(await office.exits(0, "later", "apply", "--auto-approve")).toContain("may be out of date");
  });

  test("where git is not installed, the folder decides", async () => {
    const office = await withGit();
    office.clone("bob");
    await office.applies("bob");
    office.commit("alice", CONF + DB);
    await office.applies("alice");
    office.env.PATH = office.dir;
    expect(await office.isHeldUp("bob")).toContain("this folder has never declared that");
    rmSync(office.path("bob/.pravo"), { recursive: true });
    expect(await office.exits(0, "bob", "plan")).toContain("may be out of date");
  });
});
