import type * as ast from "../syntax/ast.ts";
import type { Position } from "../syntax/source.ts";
import { compileList, compileStruct } from "./compile-struct.ts";
import { Decimal } from "./decimal.ts";
import type { Expr, Operator } from "./expr.ts";
import { ANY_KIND } from "./kinds.ts";
import { identifierLabel, type Label } from "./labels.ts";
import { LIMITS } from "./limits.ts";
import { Block } from "./names.ts";
import type { Package } from "./package.ts";
import { predeclared } from "./predeclared.ts";
import type { Problem, ProblemCode } from "./problem.ts";

const MOST_ADVISED = 100;

/** Resolves the names in the syntax of one package, and collects the mistakes that need no evaluation. */
export class Compiler {
  readonly problems: Problem[] = [];

  constructor(
    readonly source: Package,
    /** The names that no block declares: the package's other files, and the host's. */
    private readonly outermost: (ident: ast.Ident, up: number) => Expr | undefined,
    /** Those of them that a mistaken name may have meant. */
    private readonly outermostNames: () => readonly string[],
  ) {}

  report(at: Position, message: string, code: ProblemCode = "invalid"): Expr {
    this.problems.push({ code, message, path: [], positions: [at] });
    return { op: "bottom", at };
  }

  label(label: ast.Ident | ast.StringLit): Label {
    return label.kind === "string" ? label.value : identifierLabel(label.name, this.source.id);
  }

  expr(at: ast.Expr, block: Block): Expr {
    switch (at.kind) {
      case "ident":
        return this.ident(at, block);
      case "bottom":
        return { op: "bottom", at };
      case "null":
        return { op: "atom", at, value: null };
      case "bool":
      case "int":
      case "string":
      case "bytes":
        return { op: "atom", at, value: at.value };
      case "float":
        return this.float(at);
      case "interpolation":
        return { op: "interpolation", at, bytes: at.type === "bytes", parts: this.all(at.parts, block) };
      case "struct":
        return compileStruct(this, at, new Block(block, at.decls));
      case "list":
        return compileList(this, at, block);
      case "paren":
        return this.expr(at.expr, block);
      case "selector":
        return {
          op: "select",
          at: at.label,
          target: this.expr(at.target, block),
          label: this.label(at.label),
        };
      case "index":
        return { op: "index", at, target: this.expr(at.target, block), index: this.expr(at.index, block) };
      case "slice": {
        const [low, high] = [at.low, at.high].map((end) => end && this.expr(end, block));
        return { op: "slice", at, target: this.expr(at.target, block), low, high };
      }
      case "call":
        return this.call(at, block);
      case "unary":
        return this.unary(at, block);
      case "binary":
        if (at.operator === "&") return { op: "and", at, terms: this.all(termsOf(at), block) };
        return at.operator === "|" ? this.disjunction(at, block) : this.operation(at, block);
    }
  }

  private all(exprs: readonly ast.Expr[], block: Block): Expr[] {
    return exprs.map((expr) => this.expr(expr, block));
  }

  private ident(at: ast.Ident, block: Block): Expr {
    if (at.name === "_") return { op: "type", at, kinds: ANY_KIND };
    const found = block.resolve(at, this.source.id) ?? this.outermost(at, depthOf(block)) ?? predeclared(at);
    if (found) return found;
    const message = `reference "${at.name}" not found`;
    // Each of thousands of mistakes would otherwise list thousands of names.
    const candidates =
      this.problems.length < MOST_ADVISED
        ? [...new Set([...block.visible(), ...this.outermostNames()])]
        : undefined;
    this.problems.push({ code: "unresolved", message, path: [], positions: [at], name: at.name, candidates });
    return { op: "bottom", at };
  }

  private float(at: ast.FloatLit): Expr {
    const value = Decimal.parse(at.value);
    if (Math.abs(value.magnitude) <= LIMITS.exponent) return { op: "atom", at, value };
    return this.report(at, `the exponent of a number is limited to ${LIMITS.exponent}`, "limit");
  }

  private call(at: ast.Call, block: Block): Expr {
    const callee = this.expr(at.callee, block);
    const args = this.all(at.args, block);
    const [first] = args;
    if (callee.op === "builtin" && first && args.length === 1) {
      if (callee.name === "close") return { op: "close", at, body: first };
      if (callee.name === "error") return { op: "error", at, message: first };
    }
    return { op: "call", at, callee, args };
  }

  private unary(at: ast.Unary, block: Block): Expr {
    const { operator } = at;
    if (operator === "*") return this.report(at, "a default mark (*) is allowed only in a disjunction");
    const operand = this.expr(at.operand, block);
    if (operator === "+" || operator === "-" || operator === "!")
      return { op: "unary", at, operator, operand };
    return { op: "bound", at, operator, operand };
  }

  private operand(at: ast.Expr, operator: string, block: Block): Expr {
    const operand = this.expr(at, block);
    const isRange = operand.op === "and" && at.kind === "ident";
    if (operand.op !== "type" && operand.op !== "bound" && !isRange) return operand;
    return this.report(at, `invalid operand: ${operator} requires a concrete value`);
  }

  private disjunction(at: ast.Binary, block: Block): Expr {
    const written = termsOf(at);
    const terms = written.map((term) => this.expr(isDefault(term) ? term.operand : term, block));
    return { op: "or", at, terms, defaults: written.map(isDefault) };
  }

  private operation(at: ast.Binary, block: Block): Expr {
    const steps: { operator: Operator; right: ast.Expr }[] = [];
    let left: ast.Expr = at;
    for (; left.kind === "binary" && left.operator !== "&" && left.operator !== "|"; left = left.left) {
      steps.push({ operator: left.operator, right: left.right });
    }
    let first = this.operand(left, steps.at(-1)?.operator ?? at.operator, block);
    let rest: { operator: Operator; operand: Expr }[] = [];
    const sofar = (): Expr => (rest.length > 0 ? { op: "operation", at, first, rest } : first);
    for (const { operator, right } of steps.reverse()) {
      const operand = this.operand(right, operator, block);
      const withBottom = operand.op === "bottom" || (rest.length === 0 && first.op === "bottom");
      if (withBottom && (operator === "==" || operator === "!=")) {
        first = {
          op: "fails",
          at,
          operand: operand.op === "bottom" ? sofar() : operand,
          negated: operator === "!=",
        };
        rest = [];
      } else rest.push({ operator, operand });
    }
    return sofar();
  }
}

/** The terms of `a & b & c`, without recursing down a long chain. */
function termsOf(chain: ast.Binary): ast.Expr[] {
  if (chain.left.kind !== "binary") return [chain.left, chain.right];
  const terms: ast.Expr[] = [];
  let left: ast.Expr = chain;
  for (; left.kind === "binary" && left.operator === chain.operator; left = left.left) terms.push(left.right);
  return [left, ...terms.reverse()];
}

const depthOf = (block: Block): number => (block.outer ? depthOf(block.outer) + 1 : 0);

const isDefault = (term: ast.Expr): term is ast.Unary & { operator: "*" } =>
  term.kind === "unary" && term.operator === "*";
