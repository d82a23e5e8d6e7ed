import type { Address, Marked, Path, Value } from "pravo";
import { addresses } from "./addresses.js";
import type { Lib, Mistake } from "./document.js";

/** `${web/token.hex}` has the address `web/token` and the path `hex`. */
export interface Reference {
  readonly address: Address;
  readonly path: Path;
  readonly text: string;
}

/** Gives the value behind a reference, or says what is wrong with the reference. */
export type Lookup = (reference: Reference) => Marked | Omit<Mistake, "path">;

/** Splits text at each `${reference}`, and at each `$${`, which stands for a plain `${`. */
const PIECES = /(\$\$\{|\$\{[^}]*\}?)/;

/** Replaces the references in values, and carries the marks of secrets along. */
export class Resolver {
  readonly reads = new Set<Address>();
  readonly mistakes: Mistake[] = [];

  constructor(
    private readonly lib: Lib,
    private readonly lookup: Lookup,
  ) {}

  /** `at` is where `value` is written. */
  resolve(value: Value, at: Path): Marked {
    if (typeof value === "string") return this.#resolveText(value, at);
    const isList = Array.isArray(value);
    if (!isList && !this.lib.isAttributes(value)) return { value, sensitive: [] };

    const parts = Object.entries<Value>(value).map(([key, part]) => {
      const step = isList ? Number(key) : key;
      return { step, ...this.resolve(part, [...at, step]) };
    });
    const marks = (kind: "sensitive" | "echoes") =>
      parts.flatMap((part) => part[kind]?.map((path) => [part.step, ...path]) ?? []);
    const echoes = marks("echoes");
    return {
      value: isList
        ? parts.map((part) => part.value)
        : Object.fromEntries(parts.map((part) => [part.step, part.value])),
      sensitive: marks("sensitive"),
      ...(echoes.length > 0 && { echoes }),
    };
  }

  #resolveText(text: string, at: Path): Marked {
    const { lib } = this;
    const pieces = text
      .split(PIECES)
      .filter(Boolean)
      .map((piece): Marked =>
        piece.startsWith("${")
          ? this.#follow(piece, at)
          : { value: piece === "$${" ? "${" : piece, sensitive: [] },
      );
    // A reference that stands alone keeps its type.
    if (pieces.length === 1 && pieces[0]) return pieces[0];

    const texts = pieces.map(({ value }) => {
      if (value === lib.UNKNOWN) return undefined;
      if (typeof value !== "object" || value instanceof lib.ExactNumber) return String(value);
      const summary = "a null, a list or a mapping cannot be part of a string";
      this.mistakes.push({ path: at, summary, next: "Refer to a string, a number or a bool." });
      return undefined;
    });
    const marked = pieces.filter(({ sensitive }) => sensitive.length > 0);
    const isEcho = marked.length > 0 && marked.every(({ echoes = [] }) => echoes.length > 0);
    return {
      value: texts.includes(undefined) ? lib.UNKNOWN : texts.join(""),
      sensitive: marked.length > 0 ? [[]] : [],
      ...(isEcho && { echoes: [[]] }),
    };
  }

  #follow(text: string, at: Path): Marked {
    const reference = parseReference(this.lib, text);
    if (reference) this.reads.add(reference.address);
    const found = reference
      ? this.lookup(reference)
      : { summary: "${ starts no reference here", next: "Write ${NAME.ATTRIBUTE}, or $${ for a plain ${." };
    if ("value" in found) return found;
    this.mistakes.push({ path: at, ...found });
    return { value: this.lib.UNKNOWN, sensitive: [] };
  }
}

export function parseReference(lib: Lib, text: string): Reference | undefined {
  const [, name = "", rest = ""] = /^\$\{([^.]+)\.(.+)\}$/.exec(text) ?? [];
  const [address, path] = [addresses.parse(name), lib.parsePath(rest)];
  return address && path && { address, path, text };
}
