// A root as units. Of the files that are as the notes have them, only those with a part of the frame are parsed.

import { entryOf, printOf, reachable, reversed, type Unrecorded } from "../../../../kernel/index.ts";
import type { Scope } from "../../eval/scope.ts";
import { bodyWith } from "../../modules/content.ts";
import { loadModule } from "../../modules/load.ts";
import type { Module } from "../../modules/module.ts";
import { providersNeeded, sourceIn } from "../../modules/providers.ts";
import type { ModuleNode, TreeSources } from "../../modules/tree.ts";
import type { Item } from "../../syntax/ast.ts";
import { collecting, fail } from "../../syntax/problem.ts";
import type { Root } from "../root.ts";
import { settingsFileOf } from "../settings.ts";
import type { Notes } from "./notes.ts";
import { Prints } from "./prints.ts";
import {
  isFrame,
  itemsOf,
  nameOfBlock,
  readsOf,
  strongest,
  textAt,
  unitsIn,
  type FileUnits,
  type Unit,
} from "./unit.ts";

const isLocals = (item: Item) => item.kind === "block" && item.type === "locals";

/** Its constructor throws the problems of whatever it parses. */
export class Division {
  readonly files = new Map<string, FileUnits>();
  readonly units = new Map<string, Unit>();
  /** The print of all that bears on every unit. */
  readonly frame: string;
  readonly frameTexts: readonly string[];
  /** Stands in for `frame` if a secret is written there. It covers the whole of those files. */
  readonly coarseFrame: string;
  /** What the providers and the imports read. */
  readonly frameReads: readonly string[];
  /** The units that an import names. What it says of them is in no print. */
  readonly imported: readonly string[];
  /** The whole tree of modules, under a root that has only its frame. */
  readonly tree: ModuleNode;
  /** As the notes have them: the units of the files that are parsed, or gone. */
  readonly #earlier = new Map<string, Unit>();
  #readers: ((name: string) => readonly string[]) | undefined;
  readonly #scope: Scope;
  readonly #prints: Prints;

  constructor(
    private readonly root: Root,
    locate: TreeSources["locate"],
    readonly notes: Notes | undefined,
  ) {
    for (const file of root.files.names) this.#takeIn(file);
    const frameFiles = root.files.names.filter((file) => entryOf(this.files, file).isFrame);
    const unnamed = collecting((report) =>
      frameFiles
        .flatMap((file) => itemsOf(root.files.parse(file, report), report))
        .flatMap((item) =>
          item.kind === "block" && isFrame(item) && nameOfBlock(item) === undefined ? item : [],
        ),
    );
    const settings = settingsFileOf(root) && root.reader.digests.get("pravo.hcl");
    this.frameTexts = unnamed.map(textAt);
    this.frame = printOf(JSON.stringify([root.workspace, settings, this.frameTexts]));
    const digests = [...new Set(unnamed.map(({ source }) => source))].map(({ text }) =>
      printOf(text.replaceAll("\r\n", "\n")),
    );
    this.coarseFrame = printOf(JSON.stringify([this.frame, digests]));
    const readsIn = (items: readonly Item[]) =>
      collecting((report) => items.flatMap((item) => readsOf(item, report)));
    const imports = unnamed.filter(({ type }) => type === "import");
    this.frameReads = readsIn([...unnamed.filter(({ type }) => type === "provider"), ...imports]);
    this.imported = readsIn(imports);

    const calls = [...this.units.keys()].filter((name) => name.startsWith("module."));
    const inputs = reachable(calls, (name) => this.readsOf(name).filter((read) => read.startsWith("local.")));
    const module = this.#load(
      [...frameFiles, ...this.#filesOf(inputs)],
      (item) => isFrame(item) || isLocals(item),
    );
    this.#scope = root.scopeOf(module);
    this.tree = root.treeOf(module, this.#scope, locate);
    this.#prints = new Prints(root);
    for (const file of frameFiles) this.#complete(file);
    for (const [file, noted] of notes?.files ?? [])
      if (noted !== this.files.get(file)) for (const unit of noted.units) this.#earlier.set(unit.name, unit);
  }

  readonly readsOf = (name: string): readonly string[] => this.units.get(name)?.reads ?? [];

  readonly readersOf = (name: string): readonly string[] =>
    (this.#readers ??= reversed(this.units.keys(), this.readsOf))(name);

  /** The unit of this name in the notes. */
  noted(name: string): Unit | undefined {
    const unit = this.units.get(name);
    return unit && this.#isAsNoted(unit.file) ? unit : this.#earlier.get(name);
  }

  /** The units that are new, edited or gone. */
  edited(): string[] {
    const parsed = [...this.files].flatMap(([file, { units }]) => (this.#isAsNoted(file) ? [] : units));
    return [...parsed, ...this.#earlier.values()]
      .map(({ name }) => name)
      .filter((name) => this.units.get(name)?.print !== this.#earlier.get(name)?.print);
  }

  /** Of these units, those in which a secret is written. */
  unitsWith(secrets: Unrecorded, names: Iterable<string>): Set<string> {
    const { files, reader } = this.root;
    const print = (text: string) => (secrets.areIn(text) ? "" : "clear");
    const units = [...new Set(this.#filesOf(names))]
      .filter((file) => secrets.areIn(reader.source(file)?.text ?? ""))
      .flatMap(
        (file) => collecting((report) => unitsIn(file, "", files.parse(file, report), report, print)).units,
      );
    return new Set(units.flatMap(({ name, print }) => (print ? [] : name)));
  }

  /** Whether a secret comes from a variable that does not say so, and so has a print. */
  hasVariableWith(secrets: Unrecorded): boolean {
    return [...this.tree.module.variables.values()].some((variable) =>
      this.#prints.givesAway(variable, secrets),
    );
  }

  /** As `providersNeeded` gives for the whole root. */
  providersNeeded(): Map<string, Set<string>> {
    const needed = providersNeeded(this.tree);
    for (const name of new Set([...this.files.values()].flatMap(({ providers }) => providers))) {
      const source = sourceIn(this.tree.module, name);
      if (!needed.has(source)) needed.set(source, new Set());
    }
    return needed;
  }

  /** The root with its frame and just these units. */
  treeWith(names: ReadonlySet<string>): ModuleNode {
    const { module: frame, children } = this.tree;
    const own = this.#load(this.#filesOf(names), (item) => {
      if (item.kind !== "block" || (isFrame(item) && item.type !== "check")) return false;
      return isLocals(item) || names.has(nameOfBlock(item) ?? "");
    });
    const among = <T>(members: ReadonlyMap<string, T>, prefix: string) =>
      new Map([...members].filter(([name]) => names.has(prefix + name)));
    const { resources, outputs, checks } = own;
    const [locals, calls] = [among(own.locals, "local."), among(frame.calls, "module.")];
    return {
      ...this.tree,
      module: { ...frame, resources, outputs, checks, locals, calls },
      children: among(children, "module."),
    };
  }

  /** Undefined unless this is a module call whose instances can be evaluated one by one. */
  instancesOf(name: string) {
    const call = name.startsWith("module.") && this.tree.module.calls.get(name.slice("module.".length));
    if (!call || this.units.get(name)?.role !== "plain") return undefined;
    const isEarly = (unit: Unit | undefined) =>
      !unit || (/^(?:var|local)\./.test(unit.name) && unit.role !== "volatile");
    return this.#prints.ofInstances(call, this.#scope, (names) =>
      [...reachable(names, this.readsOf)].every((read) => isEarly(this.units.get(read))),
    );
  }

  #isAsNoted(file: string): boolean {
    return this.notes?.files.get(file) === this.files.get(file);
  }

  #takeIn(file: string): void {
    const { files } = this.root;
    const [noted, digest] = [this.notes?.files.get(file), files.digestOf(file)];
    const found =
      noted?.digest === digest && !noted.isFrame
        ? noted
        : collecting((report) => unitsIn(file, digest, files.parse(file, report), report));
    this.files.set(file, found);
    for (const unit of found.units) {
      if (this.units.has(unit.name))
        fail([], `${unit.name} is declared twice`, "Rename or remove one of them.");
      this.units.set(unit.name, unit);
    }
  }

  /** A variable is also its value, a call the files that it leads to, and a check the data source inside it. */
  #complete(file: string): void {
    const { module, children } = this.tree;
    const found = entryOf(this.files, file);
    const units = found.units.map((unit) => {
      const [kind, name = ""] = unit.name.split(".");
      const [variable, child] = [
        kind === "var" && module.variables.get(name),
        kind === "module" && children.get(name),
      ];
      const more = variable ? this.#prints.ofVariable(variable) : child && this.#prints.ofCalled(child);
      if (kind === "check") return { ...unit, role: "volatile" as const };
      return more
        ? { ...unit, print: printOf(unit.print + more.print), role: strongest([unit.role, more.role]) }
        : unit;
    });
    this.files.set(file, { ...found, units });
    for (const unit of units) this.units.set(unit.name, unit);
  }

  #filesOf(names: Iterable<string>): string[] {
    return [...names].flatMap((name) => this.units.get(name)?.file ?? []);
  }

  #load(files: readonly string[], isWanted: (item: Item) => boolean): Module {
    const { root } = this;
    const parse: typeof root.files.parse = (file, report) => {
      const body = root.files.parse(file, report);
      return bodyWith(body, (labelsOf, reportTo) => body.items(labelsOf, reportTo).filter(isWanted));
    };
    const module = collecting((report) => loadModule({ parse }, ".", files, report));
    return { ...module, variables: root.head.module.variables };
  }
}
