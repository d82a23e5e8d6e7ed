import type { Address, Attributes, Evaluated, Path, ProviderPackage, SpecNode, Type } from "pravo";
import { addresses } from "./addresses.js";
import type { Document, Mistake } from "./document.js";
import { durationAt, readSections, type Entry, type Sections } from "./grammar.js";
import { hasPart, objectOf } from "./types.js";

/** All that the file says of one node. */
export interface Declaration {
  readonly node: SpecNode;
  /** Its entry in the file. */
  readonly at: Path;
  /** With its references still in it. For an output, `{value}`. */
  readonly config: Attributes;
  readonly configAt: Path;
  readonly type: Type;
  readonly dependsOn?: readonly string[];
  readonly isSensitive?: boolean;
  readonly directives?: Pick<Evaluated, "lifecycle" | "from" | "import">;
}

export type Declarations = ReadonlyMap<Address, Declaration>;

/** Throws unless every entry gives a node: to pravo, a resource that is left out is one to destroy. */
export function declarationsOf(document: Document, packages: readonly ProviderPackage[]): Declarations {
  const { providers, resources, data, outputs } = readSections(
    document,
    "providers",
    "resources",
    "data",
    "outputs",
  );
  const reader = new Reader(document, packages);
  for (const [name, entry] of Object.entries(providers)) reader.addProvider(["providers", name], entry);
  for (const [name, entry] of Object.entries(resources))
    reader.addTyped(["resources", name], "resource", entry);
  for (const [name, entry] of Object.entries(data)) reader.addTyped(["data", name], "data", entry);
  for (const [name, entry] of Object.entries(outputs)) reader.addOutput(["outputs", name], entry);
  document.refuse(reader.mistakes);
  return reader.declarations;
}

type EntryPath = readonly [section: string, name: string];

class Reader {
  readonly declarations = new Map<Address, Declaration>();
  readonly mistakes: Mistake[] = [];

  constructor(
    private readonly document: Document,
    private readonly packages: readonly ProviderPackage[],
  ) {}

  addProvider(at: EntryPath, { source, config }: Sections["providers"][string]): void {
    const schema = this.#schemasOf(source)?.settings;
    if (!schema) {
      this.#refuse(at, `the provider ${source} is not installed`, 'Run "pravo init".');
      return;
    }
    const node = { kind: "provider", address: this.#addressOf(at), source } as const;
    this.#add({
      node,
      at,
      config: config ?? {},
      configAt: [...at, "config"],
      type: objectOf(schema.attributes),
    });
  }

  addTyped(at: EntryPath, kind: "resource" | "data", entry: Entry): void {
    const name = entry.provider ?? entry.type.replace(/_.*/, "");
    const address = addresses.parse(name);
    const provider = address && this.declarations.get(address)?.node;
    if (!provider || provider.kind !== "provider") {
      const next = 'Declare it under "providers", or name another in "provider".';
      this.#refuse([...at, entry.provider ? "provider" : "type"], `there is no provider ${name}`, next);
      return;
    }
    const schema = this.#schemasOf(provider.source)?.schema(kind, entry.type);
    if (!schema) {
      const summary = `${provider.source} has no ${kind} type ${entry.type}`;
      this.#refuse([...at, "type"], summary, "Correct the type.");
      return;
    }
    const type = objectOf(schema.attributes);
    this.#add({
      node: { kind, address: this.#addressOf(at), type: entry.type, provider },
      at,
      config: entry.config ?? {},
      configAt: [...at, "config"],
      type,
      dependsOn: entry.depends_on,
      directives: this.#directivesOf(at, entry, type),
    });
  }

  addOutput(at: EntryPath, { value, sensitive }: Sections["outputs"][string]): void {
    const node = { kind: "output", address: this.#addressOf(at) } as const;
    this.#add({ node, at, config: { value }, configAt: at, type: "dynamic", isSensitive: sensitive });
  }

  #directivesOf(
    at: Path,
    { from, import: id, lifecycle = {} }: Entry,
    type: Type,
  ): Declaration["directives"] {
    const ignoreChanges = lifecycle.ignore_changes?.map((text, index) => {
      const path = this.document.lib.parsePath(text);
      if (!path || !hasPart(type, path)) {
        const next = "Write a path such as tags, tags.Name or rule[0].port.";
        this.#refuse([...at, "lifecycle", "ignore_changes", index], `${text} is not an attribute`, next);
      }
      return path ?? [];
    });
    if (id === "")
      this.#refuse([...at, "import"], "import is empty", "Give the id of the object, or remove it.");
    return {
      from: from === undefined ? undefined : this.#addressOf([...at, "from"], from),
      import: id,
      lifecycle: {
        preventDestroy: lifecycle.prevent_destroy,
        createBeforeDestroy: lifecycle.create_before_destroy,
        ignoreChanges,
        alwaysPlan: lifecycle.always_plan,
        refresh: durationAt(this.document, [...at, "lifecycle", "refresh"], this.mistakes),
      },
    };
  }

  #add(declaration: Declaration): void {
    const { node, at: path } = declaration;
    const first = this.declarations.get(node.address);
    if (!first) return void this.declarations.set(node.address, declaration);
    const at = [path, first.at].map((each) => this.document.locate(each));
    const next = "Rename one. Providers, resources, data sources and outputs share their names.";
    this.mistakes.push({ path, at, summary: `${node.address} is declared twice`, next });
  }

  #addressOf(path: Path, text = String(path[1])): Address {
    const address = addresses.parse(text);
    if (address === undefined)
      this.#refuse(
        path,
        `${JSON.stringify(text)} is not an address`,
        `Write one such as ${addresses.examples}.`,
      );
    return address ?? (text as Address);
  }

  #schemasOf(source: string) {
    return this.packages.find((each) => each.source === source)?.schemas;
  }

  #refuse(path: Path, summary: string, next: string): void {
    this.mistakes.push({ path, summary, next });
  }
}
