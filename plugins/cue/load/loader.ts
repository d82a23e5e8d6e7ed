import { dirname, join, resolve } from "node:path";
import type { Data } from "../eval/data.ts";
import { isUnsupportedPackage, standardPackage } from "../stdlib/index.ts";
import type { File, Import } from "../syntax/ast.ts";
import { parse } from "../syntax/parser.ts";
import { misplacedAttributes } from "./attributes.ts";
import { Embedder } from "./embed.ts";
import { splitImportPath, type ImportPath } from "./import-path.ts";
import { findModuleFolder, readModule, type Module } from "./module.ts";
import { filesIn, omission, packageOf, type PackageFile } from "./package-files.ts";
import { attempt, fromSyntax, LoadFailure, refuse, type LoadProblem } from "./problem.ts";
import { isFolder, Reader } from "./reader.ts";
import { Tags } from "./tags.ts";

export interface LoadRequest {
  readonly root: string;
  readonly tags: Readonly<Record<string, string>>;
  /** Whether the caller supplies this package itself, whatever is on disk. */
  readonly provides: (path: string) => boolean;
}

export interface LoadedPackage {
  readonly id: string;
  readonly files: readonly File[];
  /** The embedded data, by the names that its files use. */
  readonly predeclared: Readonly<Record<string, Data>>;
  /** The files that it embeds, by name. */
  readonly embedded: ReadonlyMap<string, Buffer>;
  /** The text of the declarations that its files lack because of syntax errors, and of the files left out. */
  readonly skipped: readonly string[];
}

export interface LoadedRoot {
  readonly main: LoadedPackage;
  /** `main`, and all that it imports from disk. */
  readonly packages: readonly LoadedPackage[];
  /** Lacks the standard and the provided packages, and those that failed to load. */
  readonly imports: ReadonlyMap<Import, LoadedPackage>;
  readonly moduleFolder: string | undefined;
  readonly digests: ReadonlyMap<string, string>;
  /** Each spoils only a part of the root. */
  readonly problems: readonly LoadProblem[];
}

/** Loads the files that `cue` would. Throws a `LoadFailure` if no part of the package can be trusted. */
export function loadRoot(request: LoadRequest): LoadedRoot {
  return new Loader(request).load();
}

class Loader {
  readonly #root: string;
  readonly #reader: Reader;
  readonly #tags: Tags;
  readonly #module: Module | undefined;
  readonly #packages = new Map<string, LoadedPackage>();
  readonly #imports = new Map<Import, LoadedPackage>();
  readonly #problems: LoadProblem[] = [];
  /** The chain of imports that is being followed. */
  readonly #loading: string[] = [];

  constructor(private readonly request: LoadRequest) {
    this.#root = resolve(request.root);
    this.#reader = new Reader(this.#root);
    this.#tags = new Tags(request.tags);
    const folder = findModuleFolder(this.#root);
    this.#module = folder === undefined ? undefined : readModule(folder, this.#reader);
  }

  load(): LoadedRoot {
    const name = this.#mainName();
    const main = this.#build(`.:${name}`, name, this.#withParents(this.#root, name));
    // A wrong tag could select the wrong state, so it stops even the commands that need only the settings.
    const [problem] = [...this.#tags.problems, ...(this.#problems.length > 0 ? [] : this.#tags.unused())];
    if (problem) throw new LoadFailure(problem);
    return {
      main,
      packages: [...this.#packages.values()],
      imports: this.#imports,
      moduleFolder: this.#module?.folder,
      digests: this.#reader.digests,
      problems: [...this.#problems, ...this.#tags.unused()],
    };
  }

  #mainName(): string {
    if (!isFolder(this.#root))
      refuse(`there is no folder ${this.request.root}`, undefined, "Name the folder that holds the spec.");
    const files = filesIn(this.#root, this.#reader, this.#tags, false);
    const [first, ...others] = files.filter(packageOf);
    if (!first?.package) {
      const problem = files[0] && omission(files[0], "main", true);
      if (problem) throw new LoadFailure(problem);
      const next =
        'Go to the folder that holds your .cue or .tf files, or pass -C DIR. To start a spec, write a main.cue that begins with "package main", and run "pravo init". If the spec here is in another language, install its plugin.';
      refuse("this folder has no CUE files to load", undefined, next);
    }
    const stray = others.find((file) => file.package !== first.package);
    if (stray) {
      const both = [first, stray].map((file) => `${file.package ?? ""} (${file.source.name})`).join(" and ");
      refuse(
        `this folder holds two packages: ${both}`,
        undefined,
        "Give its files one package name, or move one package to a folder of its own.",
      );
    }
    return first.package;
  }

  /** The files in `folder` and in each parent up to the module's. None unless `folder` has some of the package. */
  #withParents(folder: string, name: string): PackageFile[] {
    const inFolder = (path: string) => filesIn(path, this.#reader, this.#tags, false);
    const files = inFolder(folder);
    if (!files.some((file) => packageOf(file) === name)) return [];
    for (let path = folder; this.#module && path !== this.#module.folder;) {
      path = dirname(path);
      files.unshift(...inFolder(path));
    }
    return files;
  }

  #build(id: string, name: string, found: readonly PackageFile[]): LoadedPackage {
    const embedder = new Embedder(this.#reader, this.#module !== undefined);
    const skipped: string[] = [];
    for (const file of found) {
      const problem = omission(file, name, this.#loading.length === 0 && dirname(file.path) === this.#root);
      if (!problem) continue;
      this.#problems.push(problem);
      skipped.push(file.source.text);
    }
    const members = found.filter((file) => packageOf(file) === name);
    const files = members.map(({ path, source }) => {
      this.#reader.record(source.name, source.text);
      const parsed = parse(source);
      skipped.push(...parsed.skipped);
      this.#problems.push(...parsed.errors.map(fromSyntax), ...misplacedAttributes(parsed.file));
      if (this.#loading.length === 0) this.#tags.injectInto(parsed.file);
      embedder.embedInto(parsed.file, path, this.#problems);
      return parsed.file;
    });
    const built = { id, files, predeclared: embedder.data, embedded: embedder.files, skipped };
    this.#packages.set(id, built);

    this.#loading.push(id);
    for (const spec of files.flatMap((file) => file.imports))
      attempt(this.#problems, () => this.#import(spec));
    this.#loading.pop();
    return built;
  }

  #import(spec: Import): void {
    const target = splitImportPath(spec.path);
    const { path, name } = target;
    if (this.request.provides(path) || standardPackage(path)) return;
    if (path.split("/").some((step) => ["", ".", ".."].includes(step)))
      refuse(
        "an import path cannot be relative",
        spec,
        `Write it from the module's name, as in "${this.#module?.path ?? "example.com/infra"}/network".`,
      );
    if (isUnsupportedPackage(path)) refuse(`the standard package ${path} is unsupported`, spec);

    const id = `${path}:${name}`;
    if (this.#loading.includes(id)) {
      const cycle = [...this.#loading.slice(this.#loading.indexOf(id)), id].map(
        (link) => splitImportPath(link).path,
      );
      refuse(
        `packages import each other: ${cycle.join(" -> ")}`,
        spec,
        "Move what they share into a package of its own.",
      );
    }
    const imported = this.#packages.get(id) ?? this.#build(id, name, this.#find(target, spec));
    if (imported.skipped.length === 0) this.#imports.set(spec, imported);
  }

  #find({ path, name }: ImportPath, spec: Import): PackageFile[] {
    const module = this.#module;
    const isOwn = module?.path !== undefined && `${path}/`.startsWith(`${module.path}/`);
    if (module && isOwn) {
      const folder = join(module.folder, path.slice(module.path.length));
      const files = this.#withParents(folder, name);
      if (files.length > 0) return files;
      const next = `Its files must say "package ${name}"; for another name, end the import path with ":NAME".`;
      refuse(`there is no package ${name} in the folder ${this.#reader.nameOf(folder)}`, spec, next);
    }
    const folders = module
      ? ["gen", "pkg", "usr"].map((kind) => join(module.folder, "cue.mod", kind, path))
      : [];
    const files = folders
      .flatMap((folder) => filesIn(folder, this.#reader, this.#tags, true))
      .filter((file) => file.package === name);
    if (files.length > 0) return files;

    if (!/^[^/]*\./.test(path)) refuse(`the standard library has no package ${path}`, spec);
    if (!module)
      refuse(`cannot find the package ${path}, as this root is in no module`, spec, 'Run "pravo init".');
    const own = module.path ? ` This module's own packages start with "${module.path}/".` : "";
    return refuse(
      `cannot find the package ${path}`,
      spec,
      `pravo downloads no modules: vendor it by copying its files to cue.mod/pkg/${path}/.${own}`,
    );
  }
}
