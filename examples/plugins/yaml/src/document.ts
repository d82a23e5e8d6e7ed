import type { Path, PluginHost, Position, Value } from "pravo";
import { isMap, isNode, isScalar, isSeq, LineCounter, parseDocument, type Scalar } from "yaml";

export type Lib = PluginHost["lib"];

export interface Mistake {
  /** From the top of the file. */
  readonly path: Path;
  readonly summary: string;
  readonly next: string;
  /** For a place that `path` does not lead to. */
  readonly at?: readonly Position[];
}

const DECIMAL = /^[-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?$/i;

/** A YAML file as a pravo value, which remembers where each part was written. */
export class Document {
  readonly value: Value;
  /** What YAML allows and a spec does not. Each stops only the commands that need its section. */
  readonly mistakes: Mistake[] = [];
  readonly #lines = new LineCounter();
  readonly #offsets = new Map<string, number>();

  constructor(
    readonly lib: Lib,
    readonly file: string,
    text: string,
  ) {
    const { contents, errors, warnings } = parseDocument(text.replaceAll("\r\n", "\n"), {
      lineCounter: this.#lines,
      schema: "core",
      resolveKnownTags: false,
      stringKeys: true,
      uniqueKeys: false,
      // A pretty error quotes its line, which may hold a secret.
      prettyErrors: false,
    });
    // The first error is often the cause of the others.
    this.refuse(
      [...errors, ...warnings].slice(0, 1).map(({ code, message, pos }) => ({
        path: [],
        at: [this.#position(pos[0])],
        summary: code === "MULTIPLE_DOCS" ? "a second document starts here" : `invalid YAML: ${message}`,
        next: "Write one YAML document, without tags. Inside [ ] or { }, put a ${reference} in quotes.",
      })),
    );
    this.value = this.#read(contents, []);
  }

  /** Where `path` is written, or the nearest thing around it. */
  locate(path: Path): Position {
    const offset = this.#offsets.get(JSON.stringify(path));
    return offset === undefined && path.length > 0
      ? this.locate(path.slice(0, -1))
      : this.#position(offset ?? 0);
  }

  /** Throws all of `mistakes` as one error, if there are any. */
  refuse(mistakes: readonly Mistake[]): void {
    if (mistakes.length === 0) return;
    throw new this.lib.PravoError(
      "invalid-spec",
      mistakes.map(({ path, summary, next, at = [this.locate(path)] }) => ({ summary, at, next })),
    );
  }

  #position(offset: number): Position {
    const { line, col } = this.#lines.linePos(offset);
    return { file: this.file, line, column: col };
  }

  #read(node: unknown, path: Path): Value {
    if (node === null) return null;
    if (isScalar(node)) return this.#readScalar(node, path);
    if (isSeq(node)) return node.items.map((item, index) => this.#readPart(item, item, [...path, index]));
    if (!isMap<Scalar<string>>(node)) {
      this.mistakes.push({ path, summary: "a spec cannot use an alias", next: "Write the value out." });
      return this.lib.UNKNOWN;
    }

    const entries = new Map<string, Value>();
    for (const { key, value } of node.items) {
      const inner = [...path, key.value];
      if (entries.has(key.value)) {
        const at = [this.#position(key.range?.[0] ?? 0), this.locate(inner)];
        this.mistakes.push({
          path: inner,
          at,
          summary: `${key.value} is there twice`,
          next: "Rename or remove one.",
        });
      } else entries.set(key.value, this.#readPart(key, value, inner));
    }
    return Object.fromEntries(entries);
  }

  #readPart(start: unknown, node: unknown, path: Path): Value {
    if (isNode(start) && start.range) this.#offsets.set(JSON.stringify(path), start.range[0]);
    return this.#read(node, path);
  }

  #readScalar({ value, source = "" }: Scalar, path: Path): Value {
    if (typeof value !== "number") return value as string | boolean | null;
    // From its text, since the parser has rounded `value`.
    if (DECIMAL.test(source)) return this.lib.parseNumber(source);
    this.mistakes.push({
      path,
      summary: "a number must be decimal",
      next: "For a string, put it in quotes.",
    });
    return this.lib.UNKNOWN;
  }
}
