import type * as ast from "./ast.ts";
import { numberLiteral } from "./numbers.ts";
import { fail, failExperimental } from "./problem.ts";
import { Scanner, type Token } from "./scanner.ts";
import type { Source } from "./source.ts";
import { stringLiteral } from "./strings.ts";

/** Of structs, lists, parentheses, unary operators, selectors and calls, all counted together. */
export const MAX_NESTING = 500;

const COMPARISONS = ["==", "!=", "<", "<=", ">", ">=", "=~", "!~"];
const UNARY = new Set(["+", "-", "!", "*", ...COMPARISONS]);
const PRECEDENCE = new Map(
  [["|"], ["&"], ["||"], ["&&"], COMPARISONS, ["+", "-"], ["*", "/", "div", "mod", "quo", "rem"]].flatMap(
    (operators, level) => operators.map((operator) => [operator, level + 1] as const),
  ),
);

/** The half of the grammar that does not involve declarations. */
export abstract class ExpressionParser {
  protected readonly source: Source;
  protected readonly scanner: Scanner;
  protected depth = 0;
  private readonly names = new Map<string, string>();

  constructor(source: Source) {
    this.source = source;
    this.scanner = new Scanner(source);
  }

  protected abstract parseStruct(): ast.StructLit;

  /** Undefined unless the scanner stands on one. */
  protected abstract parseComprehension(): ast.Comprehension | undefined;

  protected parseExpr(lowest = 1): ast.Expr {
    const { scanner, source } = this;
    const { offset } = scanner;
    let left = this.parseUnary();
    for (;;) {
      const isWord = scanner.is("identifier");
      const operator = isWord ? scanner.text : scanner.token;
      const precedence = PRECEDENCE.get(operator) ?? 0;
      if (precedence < lowest) return left;
      scanner.next();
      const right = this.parseExpr(precedence + 1);
      if (isWord) {
        // `a div b` is the old spelling of the builtin, which `__div` names whatever is in scope.
        this.descend();
        const callee: ast.Ident = { kind: "ident", source, offset, name: `__${operator}` };
        left = { kind: "call", source, offset, callee, args: [left, right] };
      } else {
        left = { kind: "binary", source, offset, operator: operator as ast.BinaryOperator, left, right };
      }
    }
  }

  private parseUnary(): ast.Expr {
    const { scanner, source, depth } = this;
    const { offset, token } = scanner;
    this.descend();
    let expr: ast.Expr;
    if (UNARY.has(token)) {
      scanner.next();
      expr = {
        kind: "unary",
        source,
        offset,
        operator: token as ast.UnaryOperator,
        operand: this.parseUnary(),
      };
    } else {
      expr = this.parseOperand();
      for (let longer; (longer = this.parseSuffix(expr)); expr = longer) this.descend();
    }
    this.depth = depth;
    return expr;
  }

  private parseOperand(): ast.Expr {
    const { scanner, source } = this;
    const { offset } = scanner;
    switch (scanner.token) {
      case "identifier": {
        const ident = this.parseIdent();
        if (ident.name === "null") return { kind: "null", source, offset };
        if (ident.name !== "true" && ident.name !== "false") return ident;
        return { kind: "bool", source, offset, value: ident.name === "true" };
      }
      case "string":
        return this.parseString();
      case "number": {
        const number = numberLiteral(scanner, scanner.text);
        scanner.next();
        return number;
      }
      case "_|_":
        scanner.next();
        return { kind: "bottom", source, offset };
      case "{":
        return this.parseStruct();
      case "[":
        return this.parseList();
      case "(": {
        scanner.next();
        const expr = this.parseExpr();
        this.expect(")");
        return { kind: "paren", source, offset, expr };
      }
      default:
        if (source.text.startsWith("/*", offset)) fail(scanner, "CUE has only // comments");
        return this.failExpecting("a value");
    }
  }

  private parseSuffix(target: ast.Expr): ast.Expr | undefined {
    const { scanner } = this;
    const { source, offset } = target;
    switch (scanner.token) {
      case ".":
        scanner.next();
        return { kind: "selector", source, offset, target, label: this.parseSelector() };
      case "[": {
        scanner.next();
        const low = scanner.is(":") ? undefined : this.parseExpr();
        if (low && this.accept("]")) return { kind: "index", source, offset, target, index: low };
        if (!this.accept(":")) this.failExpecting("']'");
        const high = scanner.is("]") ? undefined : this.parseExpr();
        this.expect("]");
        return { kind: "slice", source, offset, target, low, high };
      }
      case "(": {
        scanner.next();
        const args = [];
        while (!this.accept(")")) {
          args.push(this.parseExpr());
          this.endItem(")");
        }
        return { kind: "call", source, offset, callee: target, args };
      }
      case "...":
        return failExperimental(scanner, "'...' after a value");
      case "~":
        return failExperimental(scanner, "an alias with '~'");
      default:
        return undefined;
    }
  }

  private parseSelector(): ast.Ident | ast.StringLit {
    const { scanner } = this;
    if (!scanner.is("string") || scanner.text !== '"') return this.parseIdent();
    const label = this.parseString();
    return label.kind === "string" ? label : fail(label, "a selector cannot be interpolated; use [...]");
  }

  private parseList(): ast.ListLit {
    const { scanner, source } = this;
    const { offset } = scanner;
    const elements = [];
    let rest: ast.Ellipsis | undefined;
    scanner.next();
    while (!rest && !scanner.is("]")) {
      const start = scanner.offset;
      if (this.accept("...")) {
        const isBare = scanner.is("]") || this.atComma();
        rest = { kind: "ellipsis", source, offset: start, type: isBare ? undefined : this.parseExpr() };
      } else {
        const element = this.parseComprehension() ?? this.parseExpr();
        elements.push(element);
        if (element.kind !== "comprehension" && scanner.is("newline") && !scanner.peek().is("]"))
          fail(scanner, "missing ',' at the end of the line in a list");
      }
      this.endItem("]");
    }
    this.expect("]");
    return { kind: "list", source, offset, elements, rest };
  }

  protected parseString(): ast.StringLit | ast.BytesLit | ast.Interpolation {
    return stringLiteral(this.scanner, () => this.parseExpr());
  }

  protected parseIdent(): ast.Ident {
    const { scanner, source } = this;
    if (!scanner.is("identifier")) this.failExpecting("a name");
    const ident = { kind: "ident", source, offset: scanner.offset, name: this.shared(scanner.text) } as const;
    scanner.next();
    return ident;
  }

  /** One string for each name, which spares memory, and hashing whenever it is looked up. */
  private shared(name: string): string {
    const known = this.names.get(name);
    if (known === undefined) this.names.set(name, name);
    return known ?? name;
  }

  protected descend(): void {
    if (++this.depth > MAX_NESTING) fail(this.scanner, `nested more than ${MAX_NESTING} levels deep`);
  }

  protected accept(token: Token): boolean {
    if (!this.scanner.is(token)) return false;
    this.scanner.next();
    return true;
  }

  protected expect(token: Token): void {
    if (!this.accept(token)) this.failExpecting(`'${token}'`);
  }

  protected atComma(): boolean {
    return this.scanner.is(",") || this.scanner.is("newline");
  }

  /** Moves past the comma after an item, which the last before `closer` may lack. */
  protected endItem(closer: Token): void {
    if (this.atComma()) this.scanner.next();
    else if (!this.scanner.is(closer))
      this.failExpecting(closer === "end of file" ? "',' or a new line" : `',' or '${closer}'`);
  }

  protected failExpecting(wanted: string): never {
    const { token, text } = this.scanner;
    const found = token === "identifier" || text === token ? `'${text}'` : token;
    return fail(this.scanner, `expected ${wanted}, found ${found}`);
  }
}
