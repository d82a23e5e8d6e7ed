import { access, constants, readdir } from "node:fs/promises";
import { join } from "node:path";
import { PravoError } from "../../../kernel/index.ts";
import type { GrpcOptions } from "../options.ts";
import { differs, type Build } from "./build.ts";
import { Cache, type Folder } from "./cache.ts";
import type { InstallContext } from "./context.ts";
import { parseSource } from "./mirror.ts";
import type { InstallRequest } from "./offers.ts";

/** Finds the files of pinned providers. Only with a request to install does it download or repair them. */
export class Binaries implements InstallContext {
  readonly cache: Cache;
  readonly env: NodeJS.ProcessEnv;

  constructor(
    { cacheDir, env }: GrpcOptions,
    readonly installing?: InstallRequest,
  ) {
    this.cache = new Cache(cacheDir);
    this.env = env;
  }

  /** The hash of a build's files, also where only its archive is pinned. */
  async hashOf(build: Build): Promise<string> {
    return (await this.cache.hashOfFiles(build)) ?? (await this.#locate(build)).hash;
  }

  /** The program to run, from a folder that has just been checked against the build's hash. */
  async executable(build: Build): Promise<string> {
    const { path } = await this.#locate(build);
    const program = await programIn(path, build);
    // Hashes leave out modes, and some ways of copying a cache or a mirror lose them.
    await access(program, constants.X_OK).catch(() => {
      throw new PravoError("failed", {
        summary: `the program of ${build.source} ${build.version} is not executable`,
        detail: program,
        next: "Run `chmod +x` on it, and check that its file system is not mounted noexec.",
      });
    });
    return program;
  }

  async #locate(build: Build): Promise<Folder> {
    const hash = await this.cache.hashOfFiles(build);
    const last = hash === undefined ? undefined : await this.cache.recall(build, hash);
    if (last && last.hash === hash) return last;

    const changed = last ? [`${last.path}: ${last.hash}`] : [];
    if (hash && last?.path === this.cache.pathOf(hash) && !this.installing)
      throw differs(build, changed, "It was changed in the cache. Run `pravo init` to install it again.");

    const [{ Distributors }, { obtain }] = await Promise.all([
      import("./distributors.ts"),
      import("./obtain.ts"),
    ]);
    const wanted = { source: build.source, constraints: [build.version] };
    const offers = await new Distributors(this).newest(wanted).catch((error: unknown) => {
      throw last && !this.installing ? differs(build, changed) : error;
    });
    return obtain(build, offers, this);
  }
}

/** Chooses among a package's files as Terraform does. */
async function programIn(folder: string, { source, version }: Build): Promise<string> {
  const prefix = `terraform-provider-${parseSource(source).type}`;
  const pattern = new RegExp(`^${prefix}([_.]|$)`);
  const [name] = (await readdir(folder, { withFileTypes: true }))
    .filter((entry) => !entry.isDirectory() && pattern.test(entry.name))
    .map((entry) => entry.name)
    .sort();
  if (name) return join(folder, name);
  throw new PravoError("failed", {
    summary: `the package of ${source} ${version} holds no program named ${prefix}`,
    detail: `Looked in ${folder}`,
    next: "Use the provider's own release.",
  });
}
