/** Compiles the syntax that declares names: structs, comprehensions, and the lists that hold those. */
import type * as ast from "../syntax/ast.ts";
import type { Compiler } from "./compile.ts";
import type { Binding, Clause, Expr, Of } from "./expr.ts";
import { ANY_KIND } from "./kinds.ts";
import type { Label } from "./labels.ts";
import { Block, type Meaning } from "./names.ts";

const NO_OPTIONAL_FIELDS = new Map<Label, Expr[]>();
const NONE: readonly never[] = [];

/** An array that was pushed to keeps room for more, which is most of the memory of a small struct. */
const trimmed = <T>(items: readonly T[]): readonly T[] => (items.length > 0 ? items.slice() : NONE);

/** `block` is the struct's own. */
export function compileStruct(compiler: Compiler, at: ast.StructLit | ast.File, block: Block): Of<"struct"> {
  const bindings = declareAliases(compiler, at.decls, block);
  const fields: Of<"struct">["fields"][number][] = [];
  const computed: Of<"dynamic" | "pattern">[] = [];
  const embedded: Expr[] = [];
  const order: (string | undefined)[] = [];
  let optional = NO_OPTIONAL_FIELDS;
  let open = false;
  let regular = 0;
  let last;

  for (const decl of at.decls) {
    if (decl.kind === "field") {
      last = decl;
      const { label: written, constraint: presence, valueAlias } = decl;
      if (written.kind === "pattern") {
        computed.push(compilePattern(compiler, decl, written, block));
        continue;
      }
      const value = valueAlias
        ? compileValue(compiler, decl.value, [valueAlias], block)
        : compiler.expr(decl.value, block);
      if (written.kind === "dynamic" || written.kind === "interpolation") {
        const label = compiler.expr(written.kind === "dynamic" ? written.expr : written, block);
        bind(bindings?.get(decl), label);
        computed.push({ op: "dynamic", at: decl, label, presence, value, slot: order.length });
        order.push(undefined);
        continue;
      }
      const label = compiler.label(written);
      if (typeof label === "string") order.push(label);
      else if (written.kind === "ident" && written.name === "_")
        compiler.report(written, "cannot use _ as a label");
      if (typeof label === "string" && presence === "regular") regular++;
      if (presence !== "optional")
        fields.push({ label, presence, value, isQuoted: written.kind === "string" });
      else {
        if (optional === NO_OPTIONAL_FIELDS) optional = new Map();
        optional.set(label, [...(optional.get(label) ?? []), value]);
      }
    } else if (decl.kind === "let") bind(bindings?.get(decl), compiler.expr(decl.expr, block));
    else if (decl.kind === "embedding") embedded.push(compiler.expr(decl.expr, block));
    else if (decl.kind === "comprehension") embedded.push(compileComprehension(compiler, decl, block));
    else if (decl.kind === "ellipsis") {
      if (decl.type) compiler.report(decl, "a struct cannot have a type after ...; use [string]: type");
      open = true;
    }
  }
  if (bindings) reportCycles(compiler, bindings);
  reportUnused(compiler, block);
  return {
    op: "struct",
    at,
    fields: trimmed(fields),
    optional,
    computed: trimmed(computed),
    embedded: trimmed(embedded),
    order: trimmed(order),
    last,
    open,
    plain: regular === at.decls.length && !block.isReferenced,
  };
}

function bind(binding: Binding | undefined, expr: Expr): void {
  if (binding) binding.expr = expr;
}

function reportCycles(compiler: Compiler, bindings: ReadonlyMap<ast.Decl, Binding>): void {
  for (const [decl, binding] of bindings) {
    if (leadsBackTo(binding)) compiler.report(decl, "cyclic references in a let clause or an alias", "cycle");
  }
}

export function compileList(compiler: Compiler, at: ast.ListLit, block: Block): Expr {
  const elements = at.elements.map((element) =>
    element.kind === "comprehension"
      ? compileComprehension(compiler, element, block)
      : compiler.expr(element, block),
  );
  if (!at.rest) return { op: "list", at, elements, rest: undefined };
  const top: Expr = { op: "type", at: at.rest, kinds: ANY_KIND };
  return { op: "list", at, elements, rest: at.rest.type ? compiler.expr(at.rest.type, block) : top };
}

/** Whether a `let` or a computed label is nothing but a chain of selections from itself. */
function leadsBackTo(start: Binding): boolean {
  const seen = new Set<Binding>();
  for (let { expr } = start; ;) {
    if (expr.op === "select" || expr.op === "index") expr = expr.target;
    else if ((expr.op !== "let" && expr.op !== "dynamicField") || seen.has(expr.binding))
      return seen.has(start);
    else {
      seen.add(expr.binding);
      ({ expr } = expr.binding);
    }
  }
}

const fieldMeaning =
  (label: Label): Meaning =>
  (up, at) => ({ op: "field", at, up, label });

const hasAlias = (decl: ast.Decl) => decl.kind === "let" || (decl.kind === "field" && decl.alias);

function declareAliases(
  compiler: Compiler,
  decls: readonly ast.Decl[],
  block: Block,
): Map<ast.Decl, Binding> | undefined {
  if (!decls.some(hasAlias)) return undefined;
  const bindings = new Map<ast.Decl, Binding>();
  const bound = (op: "let" | "dynamicField", decl: ast.Decl): Meaning => {
    const binding: Binding = { expr: { op: "bottom", at: decl } };
    bindings.set(decl, binding);
    return (up, at) => ({ op, at, up, binding });
  };
  for (const decl of decls) {
    if (decl.kind === "let") declareAlias(compiler, block, decl.name, bound("let", decl));
    if (decl.kind !== "field" || !decl.alias || decl.label.kind === "pattern") continue;
    const { label } = decl;
    const named = label.kind === "ident" || label.kind === "string";
    declareAlias(
      compiler,
      block,
      decl.alias,
      named ? fieldMeaning(compiler.label(label)) : bound("dynamicField", decl),
    );
  }
  return bindings;
}

function declareAlias(compiler: Compiler, block: Block, name: ast.Ident, meaning: Meaning): void {
  if (!block.hasField(name.name) && block.declareAlias(name, meaning)) return;
  compiler.report(
    name,
    `cannot use ${name.name} for an alias or let clause: the name is taken in this scope`,
  );
}

function reportUnused(compiler: Compiler, block: Block): void {
  const unused = block.unused();
  if (!unused || compiler.source.partial) return;
  for (const alias of unused) {
    const what = alias.kind === "import" ? "imported and not used:" : "unreferenced alias or let clause";
    compiler.report(alias, `${what} ${alias.name}`);
  }
}

function compileValue(
  compiler: Compiler,
  value: ast.Expr,
  aliases: readonly (ast.Ident | undefined)[],
  outer: Block,
): Expr {
  if (!aliases.some(Boolean)) return compiler.expr(value, outer);
  const block = new Block(outer);
  for (const alias of aliases) {
    if (alias) declareAlias(compiler, block, alias, (up, at) => ({ op: "self", at, up }));
  }
  const body = compiler.expr(value, block);
  reportUnused(compiler, block);
  return { op: "aliased", at: value, body };
}

function compilePattern(
  compiler: Compiler,
  at: ast.Field,
  label: ast.PatternLabel,
  outer: Block,
): Of<"pattern"> {
  const block = new Block(outer);
  if (label.alias) declareAlias(compiler, block, label.alias, keyMeaning);
  const value = compileValue(compiler, at.value, [at.alias, at.valueAlias], block);
  return { op: "pattern", at, pattern: compiler.expr(label.expr, outer), value };
}

const keyMeaning: Meaning = (up, at) => ({ op: "key", at, up });

function compileComprehension(compiler: Compiler, at: ast.Comprehension, outer: Block): Expr {
  let block = outer;
  const clauses = at.clauses.map((clause): Clause => {
    if (clause.kind === "if") return { kind: "if", expr: compiler.expr(clause.condition, block) };
    const before = block;
    block = new Block(before);
    if (clause.kind === "let") {
      const binding = { expr: compiler.expr(clause.expr, block) };
      block.declare(clause.name.name, (up, at) => ({ op: "let", at, up, binding }));
      return { kind: "let", expr: binding.expr };
    }
    if (clause.key) block.declare(clause.key.name, keyMeaning);
    block.declare(clause.value.name, (up, at) => ({ op: "element", at, up }));
    return { kind: "for", expr: compiler.expr(clause.over, before) };
  });
  return { op: "comprehension", at, clauses, body: compiler.expr(at.body, block) };
}
