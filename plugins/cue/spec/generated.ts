import type { Expr, File } from "../syntax/ast.ts";
import { parse, parseExpression } from "../syntax/parser.ts";
import { Source, type Position } from "../syntax/source.ts";

export function isUsers({ source }: Position): boolean {
  return !source.isGenerated;
}

export function generatedFile(name: string, text: string): File {
  return parse(new Source(name, text, { isGenerated: true })).file;
}

export function generatedExpr(name: string, text: string): Expr {
  return parseExpression(new Source(name, text, { isGenerated: true })).expr;
}
