import { homedir } from "node:os";
import { isAbsolute, relative, resolve } from "node:path";
import type { Carried, SpecRequest } from "../../../kernel/index.ts";
import type { Scope } from "../eval/scope.ts";
import { diskAccess } from "../functions/disk.ts";
import type { FunctionHost } from "../functions/host.ts";
import { functionsOf } from "../functions/index.ts";
import { credentialsIn } from "../modules/credentials.ts";
import { isConfigFile } from "../modules/files.ts";
import { loadModule } from "../modules/load.ts";
import type { Module } from "../modules/module.ts";
import { checkMoves } from "../modules/moves.ts";
import type { Surroundings } from "../modules/names.ts";
import { checkProviders } from "../modules/providers.ts";
import { Reader, sha256 } from "../modules/reader.ts";
import { earlyScope, loadTree, nodesOf, type ModuleNode, type TreeSources } from "../modules/tree.ts";
import { ValueError } from "../values/error.ts";
import { collecting, Mistake, type Problem } from "../syntax/problem.ts";
import { Reporter } from "./reporter.ts";
import { RootFiles } from "./root-files.ts";
import { RootVariables } from "./variables.ts";
import { workspaceOf } from "./workspace.ts";

export const MAY_HOLD_BACKEND = /\b(?:backend|cloud)\b|\bterraform"?\s*[{:]/;
const MAY_BE_HEAD = new RegExp(`${MAY_HOLD_BACKEND.source}|\\bvariable\\b`);

interface Loaded {
  readonly module: Module;
  /** What is wrong with its files. The root's settings may be readable all the same. */
  readonly problems: readonly Problem[];
}

/** A root's own files and all that it is given. Its methods throw problems, for `reporter` to put into words. */
export class Root {
  readonly reporter: Reporter;
  readonly reader: Reader;
  readonly files: RootFiles;
  /** From the files that may hold a backend or a variable, which is all that opening the state takes. */
  readonly head: Loaded;
  readonly variables: RootVariables;
  readonly workspace: string;
  /** For what is evaluated before any provider is known. */
  readonly scope: Scope;
  readonly #disk: ReturnType<typeof diskAccess>;
  readonly #early: Surroundings;
  #whole: Loaded | undefined;
  #time: string | undefined;

  constructor(readonly request: SpecRequest) {
    const reporter = (this.reporter = new Reporter(request.warn));
    const reader = (this.reader = new Reader(request.root));
    const names = reporter.guard(() => reader.filesIn(".")?.filter(isConfigFile) ?? []);
    if (names.length === 0)
      throw reporter.error([
        {
          summary: "there is no .tf file in this folder",
          at: [],
          next: "Run pravo in a root's folder, or give it -C DIR.",
        },
      ]);

    const files = (this.files = new RootFiles(reader, names));
    const first = files.arePlain
      ? files.names.filter((name) => files.mayHold(name, MAY_BE_HEAD))
      : files.names;
    this.head = this.#load(first);
    if (first.length === files.names.length) this.#whole = this.head;
    this.variables = new RootVariables(this.head.module.variables, request, reader, reporter);
    this.workspace = reporter.guard(() => workspaceOf(request, reader));
    this.#time = request.pinned?.time;
    this.#disk = diskAccess(request.root, request.environment?.HOME ?? homedir());

    const functions = functionsOf(this.host({ isApplying: () => false }));
    this.#early = {
      function: (name) => functions.get(name),
      functionNames: () => functions.keys(),
      workspace: () => this.workspace,
      isApplying: () => false,
    };
    const scope = this.scopeOf(this.head.module);
    let withLocals: Scope | undefined;
    this.scope = {
      ...scope,
      variable: (name, at) =>
        (name === "local" ? (withLocals ??= this.scopeOf(this.whole.module)) : scope).variable(name, at),
    };
  }

  get whole(): Loaded {
    if (this.#whole) return this.#whole;
    const { module, problems } = this.#load(this.files.names);
    return (this.#whole = { module: { ...module, variables: this.head.module.variables }, problems });
  }

  scopeOf(module: Module): Scope {
    return earlyScope(module, this.#early, (variable) => this.variables.valueOf(variable));
  }

  tree(locate: TreeSources["locate"]): ModuleNode {
    const { module, problems } = this.whole;
    if (problems.length > 0) throw new Mistake(problems);
    return this.treeOf(module, this.scope, locate);
  }

  treeOf(root: Module, scope: Scope, locate: TreeSources["locate"]): ModuleNode {
    const sources: TreeSources = {
      reader: this.reader,
      surroundings: this.#early,
      locate: (wanted) => {
        this.variables.withhold(credentialsIn(wanted.source));
        return locate(wanted);
      },
      warn: this.reporter.warn,
    };
    const tree = collecting((report) => loadTree(root, scope, sources, report));
    collecting((report) => {
      checkProviders(tree, report);
      for (const module of new Set(nodesOf(tree).map((node) => node.module)))
        checkMoves(module.moves, report);
    });
    return tree;
  }

  /** The files that its functions read join the plan's digests, unless `isPrivate`. */
  host({
    isApplying,
    isPrivate = false,
  }: Pick<FunctionHost, "isApplying"> & { isPrivate?: boolean }): FunctionHost {
    return {
      ...this.#disk,
      readFile: (path) => (isPrivate ? this.#disk.readFile(path) : this.#readAndNote(path)),
      planTime: () => (this.#time ??= new Date().toISOString().replace(/\.\d+/, "")),
      isApplying,
    };
  }

  /** An apply compares these before it evaluates anything, so it reads again what its plan had read. */
  digests(others: Readonly<Record<string, string>>): Record<string, string> {
    for (const path of Object.keys(this.request.pinned?.files ?? {})) {
      if (this.reader.digests.has(path) || Object.hasOwn(others, path) || path === "pravo.lock.json")
        continue;
      try {
        this.#readAndNote(path);
      } catch (error) {
        // It then counts as removed.
        if (!(error instanceof ValueError)) throw error;
      }
    }
    return Object.fromEntries(
      [...this.reader.digests, ...Object.entries(others)].sort(([a], [b]) => (a < b ? -1 : 1)),
    );
  }

  carried(): Carried {
    return {
      workspace: this.workspace,
      variables: this.variables.carried(),
      origins: this.variables.origins(),
      edited: this.variables.editedFiles(),
      time: this.#time,
    };
  }

  #load(names: readonly string[]): Loaded {
    const problems: Problem[] = [];
    return { module: loadModule(this.files, ".", names, (problem) => void problems.push(problem)), problems };
  }

  /** A file that is named by where it lies on this machine is no part of the checkout. */
  #readAndNote(path: string): Uint8Array | undefined {
    const bytes = this.#disk.readFile(path);
    const name = relative(this.request.root, resolve(this.request.root, path)).replaceAll("\\", "/");
    const isLocal = path.startsWith("~") || (isAbsolute(path) && name.startsWith("../"));
    if (bytes && !isLocal && !this.reader.digests.has(name)) this.reader.digests.set(name, sha256(bytes));
    return bytes;
  }
}
