import type { Attribute, Expr, Field, File } from "../syntax/ast.ts";
import { labelName } from "../syntax/labels.ts";
import { parseExpression } from "../syntax/parser.ts";
import { Source } from "../syntax/source.ts";
import { walk, type Node } from "../syntax/walk.ts";
import { argumentsOf, inject } from "./attributes.ts";
import { attempt, refuse, type LoadProblem } from "./problem.ts";

const MAX_CONDITION = 4096;

const TRUE = ["1", "t", "T", "true", "TRUE", "True"];
const FALSE = ["0", "f", "F", "false", "FALSE", "False"];

/** The `-t` flags of a run. One given without a value, as in `-t prod`, has the empty one. */
export class Tags {
  readonly problems: LoadProblem[] = [];
  readonly #given: ReadonlyMap<string, string>;
  readonly #keys = new Set<string>();
  /** Shorthands, and the names in `@if`. */
  readonly #words = new Set<string>();

  constructor(given: Readonly<Record<string, string>>) {
    this.#given = new Map(Object.entries(given));
  }

  /** Whether the file's `@if` and `@ignore` let it in. In a dependency, every tag counts as unset. */
  admits(file: File, isDependency: boolean): boolean {
    if (file.attributes.some(({ name }) => name === "ignore")) return false;
    const [attribute, second] = file.attributes.filter(({ name }) => name === "if");
    if (second) refuse("a file can have only one @if", second, "Join the conditions with &&.");
    if (!attribute) return true;
    if (attribute.body.length > MAX_CONDITION)
      refuse(`@if is longer than ${MAX_CONDITION} characters`, attribute);

    const holds = (expr: Expr): boolean => {
      if (expr.kind === "ident") return !isDependency && this.#hasWord(expr.name);
      if (expr.kind === "paren") return holds(expr.expr);
      if (expr.kind === "unary" && expr.operator === "!") return !holds(expr.operand);
      if (expr.kind !== "binary" || (expr.operator !== "&&" && expr.operator !== "||"))
        refuse("@if takes only names of tags, &&, || and !", attribute);
      const [left, right] = [holds(expr.left), holds(expr.right)];
      return expr.operator === "&&" ? left && right : left || right;
    };
    return holds(parseExpression(new Source(file.source.name, attribute.body)).expr);
  }

  injectInto(file: File): void {
    const { problems } = this;
    if (!file.source.text.includes("@tag(")) return;
    const closed: Node[] = [];
    walk(file.decls, (node) => {
      if (takesNoTags(node)) closed.push(node);
      else if (node.kind === "field")
        for (const tag of tagsOn(node)) attempt(problems, () => this.#inject(node, tag));
      return closed.at(-1) !== node;
    });
    walk(closed, (node) => {
      const positions = node.kind === "field" ? tagsOn(node) : [];
      const message =
        "@tag cannot stand in a list, a comprehension, or an optional, required or computed field";
      if (positions.length > 0)
        problems.push({ message, positions, next: "Tag a plain field, and refer to that." });
      return true;
    });
  }

  /** A problem for each tag that no file took. */
  unused(): LoadProblem[] {
    const known = [...[...this.#keys].map((key) => `${key}=VALUE`), ...this.#words].sort();
    const next =
      known.length > 0
        ? `The spec takes: ${known.join(", ")}.`
        : "Remove it, or mark a field with @tag(NAME).";
    return [...this.#given]
      .filter(([key, value]) => !this.#keys.has(key) && !(value === "" && this.#words.has(key)))
      .map(([key]) => ({ message: `no field takes the tag ${JSON.stringify(key)}`, positions: [], next }));
  }

  #hasWord(word: string): boolean {
    this.#words.add(word);
    return this.#given.get(word) === "";
  }

  #inject(field: Field, attribute: Attribute): void {
    const { flags, options } = argumentsOf(attribute);
    const [key = ""] = flags;
    const type = options.get("type") ?? "string";
    if (!/^[\p{L}_$][\p{L}\p{Nd}_$]*$/u.test(key))
      refuse("the name of a tag must be an identifier", attribute);
    this.#keys.add(key);
    if (!["string", "int", "number", "bool"].includes(type))
      refuse(`a tag cannot have the type ${type}`, attribute, "Use string, int, number or bool.");

    const shorthands =
      options
        .get("short")
        ?.split("|")
        .filter((word) => this.#hasWord(word)) ?? [];
    for (const text of [this.#given.get(key), ...shorthands]) {
      if (text === undefined) continue;
      const next = `Pass -t ${key}=${type === "bool" ? "true or false" : "NUMBER"}.`;
      inject(
        field,
        literal(text, type, attribute) ?? refuse(`the tag ${key} must be of type ${type}`, attribute, next),
      );
    }
  }
}

/** The tags of a run that the fields of a declaration take, by key or by shorthand. */
export function tagsTakenBy(decl: Node, given: Readonly<Record<string, string>>): [string, string][] {
  const names = new Set<string | undefined>();
  walk([decl], (node) => {
    for (const { flags, options } of node.kind === "field" ? tagsOn(node).map(argumentsOf) : [])
      for (const name of [flags[0], ...(options.get("short")?.split("|") ?? [])]) names.add(name);
    return true;
  });
  return Object.entries(given)
    .filter(([name]) => names.has(name))
    .sort();
}

function tagsOn(field: Field): Attribute[] {
  return field.attributes.filter(({ name }) => name === "tag");
}

function takesNoTags(node: Node): boolean {
  if (node.kind === "field") return node.constraint !== "regular" || labelName(node.label) === undefined;
  return node.kind === "list" || node.kind === "comprehension";
}

function literal(text: string, type: string, { source, offset }: Attribute): Expr | undefined {
  if (type === "string") return { kind: "string", source, offset, value: text };
  if (type === "bool") {
    const value = TRUE.includes(text);
    return value || FALSE.includes(text) ? { kind: "bool", source, offset, value } : undefined;
  }
  const { expr } = parseExpression(new Source(source.name, text.replace(/^[+-]/, "")));
  if (expr.kind !== "int" && (expr.kind !== "float" || type === "int")) return undefined;
  const operand = { ...expr, source, offset };
  return text.startsWith("-") ? { kind: "unary", source, offset, operator: "-", operand } : operand;
}
