import { isMap, isScalar, isSeq, parseAllDocuments, visit, type Document, type Scalar } from "yaml";
import { ExactNumber, partsOf, type Attributes, type Value } from "../../kernel/host.ts";

// Documents that a string holds. They are read to be compared, so nothing that a reader of them could tell apart
// is made equal: a scalar other than a string stays as it is spelt, and a key that is there twice stays twice.

export interface Embedded {
  readonly format: "json" | "yaml";
  /** A list or a struct. */
  readonly value: Value;
  /** What `value` leaves out besides layout, such as comments. Where it differs, only the text tells all. */
  readonly remainder: string;
}

/** Anything longer or deeper is compared as text, which is cheaper. */
const LONGEST = { json: 4_000_000, yaml: 250_000 };
const DEEPEST = 64;
const AGAIN = " (duplicate)";

class Unfit extends Error {}

/** Undefined unless `text` is a list or struct, in JSON or in YAML that can be shown without loss. */
export function readEmbedded(text: string): Embedded | undefined {
  const mark = text.startsWith("\ufeff") ? "\ufeff" : "";
  const body = text.slice(mark.length);
  try {
    const found = isJson(body) ? readJson(body) : readYaml(body);
    return found && partsOf(found.value).length > 0
      ? { ...found, remainder: mark + found.remainder }
      : undefined;
  } catch (error) {
    if (error instanceof Unfit || error instanceof RangeError) return undefined;
    throw error;
  }
}

/** An `ExactNumber` is printed bare, and equals only one that is spelt alike. */
const asSpelt = (text: string) => new ExactNumber(text);

function structOf(entries: readonly (readonly [string, Value])[]): Attributes {
  const fields = new Map<string, Value>();
  const repeats = new Map<string, number>();
  for (const [name, value] of entries) {
    const earlier = repeats.get(name) ?? 0;
    if (name.endsWith(AGAIN) || earlier > DEEPEST) throw new Unfit();
    repeats.set(name, earlier + 1);
    fields.set(name + AGAIN.repeat(earlier), value);
  }
  return Object.fromEntries(fields);
}

function isJson(text: string): boolean {
  if (text.length > LONGEST.json || !/^\s*[[{]/.test(text)) return false;
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

const JSON_TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"|[[\]{}]|[^\s,:[\]{}]+/g;

/** `text` is known to be valid, so its commas and colons tell nothing. */
function readJson(text: string): Embedded {
  const tokens = text.matchAll(JSON_TOKEN);
  const next = () => tokens.next().value?.[0] ?? "";
  function read(token: string, depth: number): Value {
    if (token.startsWith('"')) return JSON.parse(token) as string;
    if (token !== "[" && token !== "{") return asSpelt(token);
    if (depth > DEEPEST) throw new Unfit();
    const entries: [string, Value][] = [];
    for (let first = next(); first !== "]" && first !== "}"; first = next()) {
      if (token === "[") entries.push(["", read(first, depth + 1)]);
      else entries.push([JSON.parse(first) as string, read(next(), depth + 1)]);
    }
    return token === "[" ? entries.map(([, element]) => element) : structOf(entries);
  }
  return { format: "json", value: read(next(), 0), remainder: "" };
}

/** One line such as `note: see below` is more likely prose, and is as clear without. */
const LIKE_YAML = /^\s*[[{]|(?::\s|^\s*- )[^]*\n\s*\S|\n[^]*(?::\s|- )/;

/** Several documents in one text are read as a list. */
function readYaml(text: string): Embedded | undefined {
  if (text.length > LONGEST.yaml || !LIKE_YAML.test(text.slice(0, 2000))) return undefined;
  // The failsafe schema leaves every scalar a string, which `scalarOf` then judges by its spelling.
  const documents = [...parseAllDocuments(text, { schema: "failsafe", uniqueKeys: false })];
  const isFit = ({ errors, warnings, contents }: Document) =>
    errors.length + warnings.length === 0 && (isMap(contents) || isSeq(contents));
  if (documents.length === 0 || !documents.every(isFit)) return undefined;

  function read(node: unknown, depth: number): Value {
    if (isScalar(node)) return scalarOf(node, text);
    // An alias lets one edit change many places, which the text shows best.
    if (depth > DEEPEST || !(isSeq(node) || isMap(node))) throw new Unfit();
    if (isSeq(node)) return node.items.map((item) => read(item, depth + 1));
    return structOf(
      node.items.map(({ key, value }) => {
        if (!isScalar(key)) throw new Unfit();
        return [String(scalarOf(key, text)), read(value, depth + 1)];
      }),
    );
  }
  const values = documents.map(({ contents }) => read(contents, 0));
  return {
    format: "yaml",
    value: values.length === 1 ? (values[0] ?? null) : values,
    remainder: remainderOf(documents, text),
  };
}

/** Without quotes, some version of YAML reads these as something other than a string. */
const NO_STRING = /^(?:|~|null|true|false|yes|no|on|off|y|n|<<|[-+]?\.(?:inf|nan)|[-+.]?\d[\w.:+ -]*)$/i;

function scalarOf({ type, value, range }: Scalar, text: string): string | ExactNumber {
  const content = String(value);
  if (type !== "PLAIN") return content;
  // Text that only happens to parse would lose its line breaks here.
  if (text.slice(range?.[0], range?.[1]).includes("\n")) throw new Unfit();
  return NO_STRING.test(content) ? asSpelt(content || "null") : content;
}

function remainderOf(documents: readonly Document[], text: string): string {
  const notes: unknown[] = [documents.length > 1];
  for (const document of documents) {
    notes.push(document.directives?.toString(), document.commentBefore, document.comment);
    visit(document, {
      Node(role, node, ancestors) {
        const isQuotedKey =
          role === "key" && isScalar(node) && node.type !== "PLAIN" && NO_STRING.test(String(node.value));
        const said = [node.commentBefore, node.comment, node.tag, node.anchor, isQuotedKey];
        // With the text of its node, so that a tag which passes to another node is a change.
        const holder = node.tag || isQuotedKey ? text.slice(node.range?.[0], node.range?.[1]) : "";
        if (said.some(Boolean)) notes.push([...said, holder, ancestors.length]);
      },
    });
  }
  return JSON.stringify(notes.filter(Boolean));
}
