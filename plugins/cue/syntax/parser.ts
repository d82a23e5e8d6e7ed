import type * as ast from "./ast.ts";
import { DeclarationParser } from "./declarations.ts";
import { fail, failExperimental, SyntaxFailure, type SyntaxProblem } from "./problem.ts";
import type { Token } from "./scanner.ts";
import type { Source } from "./source.ts";

export type { SyntaxProblem };

/** In UTF-16 units. */
export const MAX_FILE_SIZE = 32 * 1024 * 1024;
const MAX_PROBLEMS = 20;
const BYTE_ORDER_MARK = "\uFEFF";

export interface Parsed {
  /** Without the top-level declarations that hold an error. */
  readonly file: ast.File;
  readonly errors: readonly SyntaxProblem[];
  /** The text of what `file` lacks. */
  readonly skipped: readonly string[];
}

export function parse(source: Source): Parsed {
  return new Parser(source).parseFile(true);
}

/** Only the file's attributes, package clause and imports. */
export function parsePreamble(source: Source): Parsed {
  return new Parser(source).parseFile(false);
}

/** After an error, `expr` is bottom. */
export function parseExpression(source: Source): { expr: ast.Expr; errors: readonly SyntaxProblem[] } {
  return new Parser(source).parseLoneExpression();
}

class Parser extends DeclarationParser {
  private readonly errors: SyntaxProblem[] = [];
  private readonly skipped: string[] = [];

  parseFile(withDecls: boolean): Parsed {
    const { scanner, source, errors, skipped } = this;
    const attributes: ast.Attribute[] = [];
    const imports: ast.Import[] = [];
    let name: ast.Ident | undefined;
    let decls: ast.Decl[] = [];
    try {
      this.start();
      while (scanner.is("attribute")) {
        attributes.push(this.parseAttribute());
        if (this.atComma()) scanner.next();
      }
      if (scanner.isWord("package")) name = this.parsePackageClause();
      const experiment = attributes.find((attribute) => attribute.name === "experiment");
      if (experiment) failExperimental(experiment, `@experiment(${experiment.body})`);
      while (scanner.isWord("import")) this.parseImports(imports);
      if (withDecls) decls = this.parseDecls("end of file");
    } catch (error) {
      this.record(error);
      skipped.push(source.text);
    }
    return {
      file: { kind: "file", source, offset: 0, attributes, package: name, imports, decls },
      errors,
      skipped,
    };
  }

  parseLoneExpression(): { expr: ast.Expr; errors: readonly SyntaxProblem[] } {
    const { scanner, source, errors } = this;
    try {
      this.start();
      const expr = this.parseExpr();
      this.accept("newline");
      if (!scanner.is("end of file")) this.failExpecting("the end of the expression");
      if (errors.length === 0) return { expr, errors };
    } catch (error) {
      this.record(error);
    }
    return { expr: { kind: "bottom", source, offset: 0 }, errors };
  }

  private start(): void {
    const { source } = this;
    const { text } = source;
    if (text.length > MAX_FILE_SIZE) fail(this.scanner, `file is larger than ${MAX_FILE_SIZE / 2 ** 20} MiB`);
    const [nul, mark] = [text.indexOf("\0"), text.indexOf(BYTE_ORDER_MARK, 1)];
    if (nul >= 0) fail({ source, offset: nul }, "illegal character NUL");
    if (mark >= 0) fail({ source, offset: mark }, "a byte-order mark may stand only at the start of a file");
    this.scanner.resume(text.startsWith(BYTE_ORDER_MARK) ? 1 : 0, ",");
  }

  private parsePackageClause(): ast.Ident {
    this.scanner.next();
    const name = this.parseIdent();
    if (name.name.includes("#")) fail(name, "a package name cannot be a definition");
    this.endItem("end of file");
    return name;
  }

  private parseImports(imports: ast.Import[]): void {
    this.scanner.next();
    if (this.accept("(")) {
      while (!this.accept(")")) {
        imports.push(this.parseImport());
        this.endItem(")");
      }
    } else {
      imports.push(this.parseImport());
    }
    this.endItem("end of file");
  }

  private parseImport(): ast.Import {
    const { scanner, source } = this;
    const { offset } = scanner;
    const name = scanner.is("identifier") ? this.parseIdent() : undefined;
    if (name?.name.includes("#")) fail(name, "a package cannot be imported as a definition");
    if (!scanner.is("string")) this.failExpecting("an import path in double quotes");
    const path = this.parseString();
    if (path.kind !== "string" || !/^[^\s!"#$%&'()*,;<=>?[\\\]^`{|}]+$/.test(path.value))
      fail(path, "invalid import path");
    return { kind: "import", source, offset, name, path: path.value };
  }

  protected parseDecls(closer: Token): ast.Decl[] {
    const { scanner, depth, errors } = this;
    const isTop = closer === "end of file";
    const decls = [];
    while (!scanner.is(closer) && !scanner.is("end of file")) {
      const start = scanner.offset;
      const known = errors.length;
      try {
        const decl = this.parseDecl();
        if (!scanner.is("end of file")) this.endItem(closer);
        if (errors.length === known) decls.push(decl);
      } catch (error) {
        this.depth = depth;
        this.recover(error, start, isTop);
      }
      if (isTop && errors.length > known) this.skipped.push(this.source.text.slice(start, scanner.offset));
    }
    // A copy has no room for more, which would be most of the memory of a small struct.
    return decls.slice();
  }

  /**
   * Goes on at the next line that is indented no deeper than the declaration that failed. One that shares its
   * line with the struct around it leaves the choice to that struct.
   */
  private recover(error: unknown, start: number, isTop: boolean): void {
    const { text } = this.source;
    const before = text.slice(text.lastIndexOf("\n", start) + 1, start);
    if ((!isTop && before.trim() !== "") || this.errors.length >= MAX_PROBLEMS) throw error;
    const { position } = this.record(error);
    const indent = isTop ? 0 : before.length;
    const outer = indent > 0 ? `|[ \\t]{0,${indent - 1}}\\}` : "";
    const resumption = new RegExp(`\\n(?=[ \\t]{0,${indent}}[\\p{L}_$#"(\\[]${outer})`, "gu");
    resumption.lastIndex = Math.max(position.offset, this.scanner.offset - 1, start);
    this.scanner.resume(resumption.exec(text)?.index ?? text.length, ",");
  }

  private record(error: unknown): SyntaxProblem {
    if (!(error instanceof SyntaxFailure)) throw error;
    // What is still open at the end of the file is most likely what an earlier error skipped.
    if (this.errors.length === 0 || !this.scanner.is("end of file")) this.errors.push(error.problem);
    return error.problem;
  }
}
