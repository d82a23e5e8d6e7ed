/** Syntax with its names resolved: what the evaluator runs. `up` counts the environments to climb. */
import type { BinaryOperator, Comparison } from "../syntax/ast.ts";
import type { Position } from "../syntax/source.ts";
import type { Part } from "./blocked.ts";
import type { Builtin, Value } from "./builtin.ts";
import type { Bundle } from "./bundle.ts";
import type { Atom, Secret, Tree, UNKNOWN } from "./data.ts";
import type { Label } from "./labels.ts";
import type { Mark } from "./package.ts";
import type { Source } from "./syntactic.ts";
import type { Presence, State, Vertex } from "./vertex.ts";

interface Shapes {
  atom: { value: Atom };
  /** `_`, `int`, `number`, … */
  type: { kinds: number };
  bottom: object;
  struct: {
    /** Those that are not optional. */
    fields: readonly {
      readonly label: Label;
      readonly presence: Presence;
      readonly value: Expr;
      readonly isQuoted: boolean;
    }[];
    optional: ReadonlyMap<Label, readonly Expr[]>;
    /** Computed fields and pattern constraints. */
    computed: readonly Of<"dynamic" | "pattern">[];
    embedded: readonly Expr[];
    /** The regular labels of every presence as written, with a gap for each computed one. */
    order: readonly (string | undefined)[];
    /** Where its last field is. */
    last: Position | undefined;
    open: boolean;
    /** It has only regular fields, and no reference leads to any of them. */
    plain: boolean;
  };
  /** `slot` is its index in the `order` of its struct. */
  dynamic: { label: Expr; presence: Presence; value: Expr; slot: number };
  /** The value has an environment of its own, whose key is the label. */
  pattern: { pattern: Expr; value: Expr };
  /** Every `for` and `let` clause opens an environment. */
  comprehension: { clauses: readonly Clause[]; body: Expr };
  list: { elements: readonly Expr[]; rest: Expr | undefined };
  and: { terms: readonly Expr[] };
  or: { terms: readonly Expr[]; defaults: readonly boolean[] };
  close: { body: Expr };
  /** Opens an environment for a value alias. */
  aliased: { body: Expr };

  field: { up: number; label: Label };
  /** The alias of a computed field. */
  dynamicField: { up: number; binding: Binding };
  let: { up: number; binding: Binding };
  self: { up: number };
  element: { up: number };
  key: { up: number };
  import: { package: CompiledPackage };
  select: { target: Expr; label: Label };
  index: { target: Expr; index: Expr };

  slice: { target: Expr; low: Expr | undefined; high: Expr | undefined };
  call: { callee: Expr; args: readonly Expr[] };
  error: { message: Expr };
  unary: { operator: "+" | "-" | "!"; operand: Expr };
  bound: { operator: Comparison; operand: Expr };
  /** `first op operand op operand …`, from the left. */
  operation: { first: Expr; rest: readonly { readonly operator: Operator; readonly operand: Expr }[] };
  /** `operand == _|_`, or `!=`. */
  fails: { operand: Expr; negated: boolean };
  interpolation: { bytes: boolean; parts: readonly Expr[] };

  builtin: { builtin: Builtin; name: string };
  mark: { mark: Mark };
  lazy: { names: () => Iterable<string>; field: (name: string) => Expr | undefined };
  data: { value: Computed };

  /** A reference that is already resolved. */
  vertex: { vertex: Vertex; closes: boolean };
  /** The outcome of an evaluation, with the defaults in it taken and its closedness dropped. */
  settled: { state: State };
  /** What a comprehension could have added here had its clauses gone another way, or may yet if blocked. */
  possible: { sources: readonly Source[]; part: Part | undefined; bundle?: Bundle };
}

export type Of<Op extends keyof Shapes> = {
  [Each in Op]: { readonly op: Each; readonly at: Position | undefined } & Readonly<Shapes[Each]>;
}[Op];

export type Expr = Of<keyof Shapes>;

/** What a builtin returns or the host supplies. */
export type Computed = Tree<Atom | Value | Secret | typeof UNKNOWN>;

export type Operator = Exclude<BinaryOperator, "|" | "&">;

export type Clause =
  | { readonly kind: "for"; readonly expr: Expr }
  | { readonly kind: "if"; readonly expr: Expr }
  | { readonly kind: "let"; readonly expr: Expr };

/** Filled in after the references to it are compiled, since those may come first. */
export interface Binding {
  expr: Expr;
}

export interface CompiledPackage {
  readonly id: string;
  readonly conjuncts: readonly Expr[];
}

export type Reference = Of<
  "field" | "dynamicField" | "let" | "self" | "element" | "import" | "select" | "index" | "vertex"
>;

const REFERENCES = new Set("field dynamicField let self element import select index vertex".split(" "));

export const isReference = (expr: Expr): expr is Reference => REFERENCES.has(expr.op);

const SCALARS = new Set("atom type bottom key error unary bound operation fails interpolation".split(" "));

/** Whether it is sure to give neither fields nor elements. */
export const isScalar = (expr: Expr): boolean => SCALARS.has(expr.op);

export const pointTo = (vertex: Vertex, at?: Position, closes = false): Expr => ({
  op: "vertex",
  at,
  vertex,
  closes,
});

/** What a chain of selections and indexes starts from. */
export function selectedFrom(expr: Expr): Expr {
  let start = expr;
  while (start.op === "select" || start.op === "index") start = start.target;
  return start;
}
