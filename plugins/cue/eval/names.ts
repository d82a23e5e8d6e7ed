import type * as ast from "../syntax/ast.ts";
import type { Position } from "../syntax/source.ts";
import type { Expr } from "./expr.ts";
import { identifierLabel } from "./labels.ts";

/** Makes the expression for a use of a name, `up` environments below the one that declares it. */
export type Meaning = (up: number, at: Position) => Expr;

export type Alias = Position & { readonly kind: "ident" | "import"; readonly name: string };

/** Among this many declarations, looking for a name is quicker than making an index. */
const FEW = 12;

/** The identifier that a declaration binds, if it is a field. */
export const fieldName = (decl: ast.Decl): ast.Ident | undefined =>
  decl.kind === "field" && decl.label.kind === "ident" ? decl.label : undefined;

/** The names of one block. Each block has one environment at run time. */
export class Block {
  /** Whether anything has referred to one of its names. */
  isReferenced = false;
  /** All but the fields. */
  #meanings: Map<string, Meaning> | undefined;
  /** Imports, aliases and `let`s, which must be used. */
  #unused: Map<string, Alias> | undefined;
  #fields: Set<string | undefined> | undefined;

  constructor(
    readonly outer: Block | undefined,
    private readonly decls: readonly ast.Decl[] = [],
  ) {}

  declare(name: string, meaning: Meaning): void {
    if (name !== "_") (this.#meanings ??= new Map()).set(name, meaning);
  }

  /** False if another alias has the name. */
  declareAlias(alias: Alias, meaning: Meaning): boolean {
    if (this.hasAlias(alias.name) || alias.name === "_") return false;
    (this.#unused ??= new Map()).set(alias.name, alias);
    this.declare(alias.name, meaning);
    return true;
  }

  hasAlias(name: string): boolean {
    return this.#meanings?.has(name) === true;
  }

  hasField(name: string): boolean {
    const { decls } = this;
    if (decls.length > FEW)
      return (this.#fields ??= new Set(decls.map((decl) => fieldName(decl)?.name))).has(name);
    for (const decl of decls) if (fieldName(decl)?.name === name) return true;
    return false;
  }

  resolve(at: ast.Ident, packageId: string, up = 0): Expr | undefined {
    const { name } = at;
    const meaning = this.#meanings?.get(name);
    if (!meaning && !this.hasField(name)) return this.outer?.resolve(at, packageId, up + 1);
    this.isReferenced = true;
    if (!meaning) return { op: "field", at, up, label: identifierLabel(name, packageId) };
    this.#unused?.delete(name);
    return meaning(up, at);
  }

  unused(): Iterable<Alias> | undefined {
    return this.#unused?.values();
  }

  visible(): string[] {
    const fields = this.decls.flatMap((decl) => fieldName(decl)?.name ?? []);
    return [...new Set([...fields, ...(this.#meanings?.keys() ?? []), ...(this.outer?.visible() ?? [])])];
  }
}
