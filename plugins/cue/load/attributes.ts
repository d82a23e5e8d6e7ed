import type { Attribute, Expr, Field, File } from "../syntax/ast.ts";
import { parseExpression } from "../syntax/parser.ts";
import { Source } from "../syntax/source.ts";
import { walk } from "../syntax/walk.ts";
import { refuse, type LoadProblem } from "./problem.ts";

export interface Arguments {
  /** Those without a key, in order. */
  readonly flags: readonly string[];
  readonly options: ReadonlyMap<string, string>;
}

const ARGUMENT = /\s*(?:(\w+)\s*=\s*)?((#*)"(?:[^"\\]|\\.)*"\3|[^,]*)\s*(?:,|$)/gy;

/** Splits a body such as `name,type=int,file="a b.txt"`. */
export function argumentsOf(attribute: Attribute): Arguments {
  const flags = [];
  const options = new Map<string, string>();
  for (const [, key, written = ""] of attribute.body.matchAll(ARGUMENT)) {
    const value = /^#*"/.test(written) ? unquote(written, attribute) : written.trim();
    if (key) options.set(key, value);
    else if (value) flags.push(value);
  }
  return { flags, options };
}

function unquote(text: string, attribute: Attribute): string {
  const { expr } = parseExpression(new Source(attribute.source.name, text));
  return expr.kind === "string" ? expr.value : refuse(`invalid string in @${attribute.name}`, attribute);
}

/** Unifies a field with a value from outside its file. This is the only change ever made to a syntax tree. */
export function inject(field: Field, right: Expr): void {
  const { source, offset } = field.value;
  const value: Expr = { kind: "binary", source, offset, operator: "&", left: field.value, right };
  Object.assign(field, { value });
}

/** Below the package clause, `cue` passes over `@if` and `@ignore`, and loads what they were to leave out. */
export function misplacedAttributes({ source, decls }: File): LoadProblem[] {
  if (!/@(?:if|ignore)\(/.test(source.text)) return [];
  const found = decls.filter((decl) => decl.kind === "attribute" && decl.name === "ignore");
  walk(decls, (node) => {
    const attributes = node.kind === "field" ? node.attributes : node.kind === "attribute" ? [node] : [];
    found.push(...attributes.filter(({ name }) => name === "if"));
    return true;
  });
  return found.map((attribute) => ({
    message: "this attribute has no effect here",
    positions: [attribute],
    next: "For the whole file, put it above the package clause. For a part, write if CONDITION {…}.",
  }));
}
