import type * as ast from "./ast.ts";
import { ExpressionParser } from "./expressions.ts";
import { fail, failExperimental } from "./problem.ts";
import type { Token } from "./scanner.ts";

/** What stands before a colon, or turns out to be a value because none follows. */
interface Head {
  readonly alias: ast.Ident | undefined;
  readonly expr: ast.Expr | ast.PatternLabel;
}

/** After one of these, `for` and `if` are plain names. */
const AFTER_NAME = new Set<Token>([":", "=", "?", ",", "newline", "end of file"]);

const NO_ATTRIBUTES: readonly ast.Attribute[] = [];

export abstract class DeclarationParser extends ExpressionParser {
  /** Parses declarations up to `closer`, and stays on it. */
  protected abstract parseDecls(closer: Token): ast.Decl[];

  protected parseStruct(): ast.StructLit {
    const { scanner, source } = this;
    const { offset } = scanner;
    this.expect("{");
    const decls = this.parseDecls("}");
    if (!this.accept("}")) fail({ source, offset }, "this '{' is never closed");
    return { kind: "struct", source, offset, decls };
  }

  protected parseDecl(): ast.Decl {
    const { scanner, source } = this;
    const { offset } = scanner;
    if (scanner.is("attribute")) return this.parseAttribute();
    if (this.accept("...")) return { kind: "ellipsis", source, offset, type: undefined };
    if (scanner.isWord("let") && scanner.peek().is("identifier")) return this.parseLet();
    const comprehension = this.parseComprehension();
    if (comprehension) return comprehension;

    const head = this.parseHead();
    if (this.atLabelEnd()) return this.parseField(head);
    if (head.alias)
      fail(
        head.alias,
        `a field is written '${head.alias.name}: value', and a local name 'let ${head.alias.name} = value'`,
      );
    return { kind: "embedding", source, offset, expr: valueOf(head) };
  }

  protected parseAttribute(): ast.Attribute {
    const { source, offset, text } = this.scanner;
    this.scanner.next();
    const open = text.indexOf("(");
    return { kind: "attribute", source, offset, name: text.slice(1, open), body: text.slice(open + 1, -1) };
  }

  private parseAttributes(): ast.Attribute[] {
    const attributes = [];
    while (this.scanner.is("attribute")) attributes.push(this.parseAttribute());
    return attributes;
  }

  private parseHead(): Head {
    const expr = this.parseLabelOrValue();
    if (expr.kind !== "ident" || !this.accept("=")) return { alias: undefined, expr };
    return { alias: declared(expr), expr: this.parseLabelOrValue() };
  }

  private parseLabelOrValue(): Head["expr"] {
    const { scanner, source } = this;
    const { offset } = scanner;
    const ahead = scanner.is("[") ? scanner.peek() : undefined;
    if (!ahead?.is("identifier") || !ahead.peek().is("=")) return this.parseExpr();
    scanner.next();
    const alias = declared(this.parseIdent());
    scanner.next();
    const expr = this.parseExpr();
    this.endItem("]");
    this.expect("]");
    return { kind: "pattern", source, offset, alias, expr };
  }

  private atLabelEnd(): boolean {
    const { token } = this.scanner;
    return token === ":" || token === "?" || token === "!";
  }

  private parseField({ alias, expr }: Head): ast.Field {
    const { scanner, source, depth } = this;
    const label = labelOf(expr);
    const constraint = this.accept("?") ? "optional" : this.accept("!") ? "required" : "regular";
    this.expect(":");

    const head = this.parseHead();
    let attributes = NO_ATTRIBUTES;
    let value: ast.Expr;
    let valueAlias;
    if (this.atLabelEnd()) {
      this.descend();
      const inner = this.parseField(head);
      this.depth = depth;
      value = { kind: "struct", source, offset: inner.offset, decls: [inner] };
    } else {
      value = valueOf(head);
      valueAlias = head.alias;
      if (scanner.is("attribute")) attributes = this.parseAttributes();
    }
    const { offset } = alias ?? label;
    return { kind: "field", source, offset, alias, label, constraint, valueAlias, value, attributes };
  }

  private parseLet(): ast.Let {
    const { source, offset } = this.scanner;
    this.scanner.next();
    const name = declared(this.parseIdent());
    this.expect("=");
    return { kind: "let", source, offset, name, expr: this.parseExpr() };
  }

  protected parseComprehension(): ast.Comprehension | undefined {
    const { scanner, source, depth } = this;
    const { offset } = scanner;
    if (scanner.isWord("try") && /^[{i]/.test(scanner.peek().token)) failExperimental(scanner, "'try'");
    if (!scanner.isWord("for") && !scanner.isWord("if")) return undefined;
    const ahead = scanner.peek();
    if (AFTER_NAME.has(ahead.token) || (ahead.is("!") && ahead.peek().is(":"))) return undefined;

    const clauses = [];
    do {
      this.descend();
      clauses.push(this.parseClause());
      if (this.atComma()) scanner.next();
    } while (!scanner.is("{"));
    const body = this.parseStruct();
    this.depth = depth;
    if (scanner.isWord("else") || scanner.isWord("fallback")) failExperimental(scanner, `'${scanner.text}'`);
    return { kind: "comprehension", source, offset, clauses, body };
  }

  private parseClause(): ast.Clause {
    const { scanner, source } = this;
    const { offset } = scanner;
    if (scanner.isWord("let")) return this.parseLet();
    if (scanner.isWord("if")) {
      scanner.next();
      return { kind: "if", source, offset, condition: this.parseExpr() };
    }
    if (!scanner.isWord("for")) this.failExpecting("'{'");
    scanner.next();
    const first = declared(this.parseIdent());
    const second = this.accept(",") ? declared(this.parseIdent()) : undefined;
    if (!scanner.isWord("in")) this.failExpecting("'in'");
    scanner.next();
    return {
      kind: "for",
      source,
      offset,
      key: second && first,
      value: second ?? first,
      over: this.parseExpr(),
    };
  }
}

function declared(ident: ast.Ident): ast.Ident {
  return ident.name.startsWith("__")
    ? fail(ident, "names that start with '__' are reserved; put the label in double quotes")
    : ident;
}

function valueOf({ expr }: Head): ast.Expr {
  return expr.kind === "pattern"
    ? fail(expr, "an alias in brackets belongs in a label: [Name=string]: value")
    : expr;
}

function labelOf(expr: Head["expr"]): ast.Label {
  const { source, offset } = expr;
  switch (expr.kind) {
    case "ident":
      return expr.name === "_"
        ? fail(expr, "'_' cannot be a label; put it in double quotes")
        : declared(expr);
    case "string":
    case "interpolation":
    case "pattern":
      return expr;
    case "null":
      return { kind: "ident", source, offset, name: "null" };
    case "bool":
      return { kind: "ident", source, offset, name: String(expr.value) };
    case "bytes":
      return { kind: "string", source, offset, value: Buffer.from(expr.value).toString() };
    case "paren":
      return { kind: "dynamic", source, offset, expr: expr.expr };
    case "list": {
      const [only, ...more] = expr.elements;
      if (!only || only.kind === "comprehension" || more.length > 0 || expr.rest)
        fail(expr, "a label in brackets holds exactly one pattern");
      return { kind: "pattern", source, offset, alias: undefined, expr: only };
    }
    default:
      return fail(expr, "a label that is not a plain name needs double quotes");
  }
}
