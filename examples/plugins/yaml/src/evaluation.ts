import type { Address, Attributes, Evaluated, Evaluation, Marked, Path } from "pravo";
import { addresses } from "./addresses.js";
import type { Declaration, Declarations } from "./declarations.js";
import type { Document, Mistake } from "./document.js";
import { parseReference, Resolver, type Lookup } from "./references.js";
import { hasPart, misfits } from "./types.js";

const isReadable = ({ node }: Declaration) => node.kind === "resource" || node.kind === "data";

/** The declarations, with the values that pravo has supplied so far. */
export class YamlEvaluation implements Evaluation {
  readonly #supplied = new Map<Address, Marked<Attributes>>();

  constructor(
    private readonly document: Document,
    private readonly declarations: Declarations,
  ) {
    // Nothing is supplied yet, so this sees literals alone. They are not converted: `1.10` would become "1.1".
    document.refuse([...declarations.values()].flatMap((each) => this.#evaluate(each, false).mistakes));
  }

  supply(address: Address, value: Marked<Attributes>): void {
    this.#supplied.set(address, value);
  }

  /** With no loops, no value decides which nodes there are. */
  discover() {
    return { nodes: [...this.declarations.values()].map(({ node }) => node), deferred: [] };
  }

  evaluate(address: Address): Evaluated {
    const declaration = this.declarations.get(address);
    if (!declaration) throw new Error(`${address} was never discovered`);
    const { config, reads, mistakes } = this.#evaluate(declaration, true);
    this.document.refuse(mistakes);
    return { config, reads, deferred: false, lifecycle: {}, ...declaration.directives };
  }

  check(): void {
    // Every reference is in a node.
  }

  /** An expression is an address, or a reference without its `${}`. */
  inspect(expression?: string): Marked {
    const { lib } = this.document;
    if (expression === undefined) {
      const shown = [...this.declarations].filter(([, { node }]) => node.kind !== "provider");
      const parts = shown.map(([address]) => ({ address, ...this.inspect(address) }));
      return {
        value: Object.fromEntries(parts.map(({ address, value }) => [address, value])),
        sensitive: parts.flatMap(({ address, sensitive }) => sensitive.map((path) => [address, ...path])),
      };
    }

    const address = addresses.parse(expression);
    const declaration = address && this.declarations.get(address);
    if (declaration && isReadable(declaration)) return this.#valueOf(address);
    if (declaration?.node.kind === "output")
      return lib.partAt(this.evaluate(address as Address).config, ["value"]);
    const reference = parseReference(lib, `\${${expression}}`);
    const found = reference ? this.#lookup(reference) : undeclared(expression);
    if ("value" in found) return found;
    throw new lib.PravoError("invalid-spec", found);
  }

  locate(address: Address, path: Path = []) {
    const declaration = this.declarations.get(address);
    if (!declaration) return undefined;
    const { at, config, configAt } = declaration;
    // Any other path is a key of the entry, such as `from`, or is not written at all.
    const isInConfig = path[0] !== undefined && Object.hasOwn(config, path[0]);
    return this.document.locate([...(isInConfig ? configAt : at), ...path]);
  }

  #evaluate(declaration: Declaration, converts: boolean) {
    const { lib } = this.document;
    const { configAt, type, isSensitive } = declaration;
    const resolver = new Resolver(lib, this.#lookup);
    const resolved = resolver.resolve(declaration.config, configAt) as Marked<Attributes>;
    const config = isSensitive ? { value: resolved.value, sensitive: [["value"]] } : resolved;
    const mistakes = [...resolver.mistakes];
    for (const misfit of misfits(lib, config.value, type, configAt, converts)) {
      // The keys inside a secret are secret too.
      const inner = misfit.path.slice(configAt.length);
      const isHidden = lib.partAt(config, inner.slice(0, -1)).sensitive.some((path) => path.length === 0);
      mistakes.push(isHidden ? { ...misfit, summary: "a part of a secret does not fit here" } : misfit);
    }
    const reads = new Set([...resolver.reads, ...this.#dependenciesOf(declaration, mistakes)]);
    return { config, reads: [...reads], mistakes };
  }

  /** A name that is not a node stands for all of a group. */
  #dependenciesOf({ node, at, dependsOn = [] }: Declaration, mistakes: Mistake[]): Address[] {
    return dependsOn.flatMap((text, index) => {
      const name = addresses.parse(text) ?? (text as Address);
      const exact = this.declarations.get(name);
      const found = (exact ? [exact] : [...this.declarations.values()])
        .filter((each) => isReadable(each) && (exact ?? each.node !== node))
        .map((each) => each.node.address)
        .filter((address) => addresses.isUnder(address, name));
      if (found.length === 0) mistakes.push({ path: [...at, "depends_on", index], ...undeclared(text) });
      return found;
    });
  }

  #valueOf(address: Address): Marked {
    return this.#supplied.get(address) ?? { value: this.document.lib.UNKNOWN, sensitive: [] };
  }

  readonly #lookup: Lookup = ({ address, path, text }) => {
    const { lib } = this.document;
    const declaration = this.declarations.get(address);
    if (!declaration || !isReadable(declaration)) return undeclared(address);
    const whole = this.#valueOf(address);
    if (hasPart(declaration.type, path) && lib.valueAt(whole.value, path) !== undefined)
      return lib.partAt(whole, path);
    const next = 'Correct the path. "pravo schema TYPE" lists the attributes of a type.';
    return { summary: `${text} names nothing that ${address} has`, next };
  };
}

const undeclared = (name: string) => ({
  summary: `there is no resource or data source ${name}`,
  next: "Correct the name, or declare it.",
});
