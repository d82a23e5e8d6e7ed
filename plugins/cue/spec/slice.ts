import type { Package } from "../eval/package.ts";
import type { LoadedPackage } from "../load/loader.ts";
import type { Decl, Expr, File } from "../syntax/ast.ts";
import { labelName } from "../syntax/labels.ts";
import { walk } from "../syntax/walk.ts";
import { importedName } from "./import-paths.ts";

/** Stands for the fields that a declaration adds without naming them. */
const ANY = "*";

export interface Slice {
  readonly package: Package;
  /** Every top-level name that it may depend on. */
  readonly names: ReadonlySet<string>;
}

/**
 * A package with only the top-level declarations that the fields `wanted`, and the declarations `seeds`, may
 * depend on. It evaluates those as the whole package would, whatever is wrong with the rest and however large.
 */
export function slice(main: LoadedPackage, wanted: readonly string[], seeds: readonly Decl[]): Slice {
  const byName = new Declarations(main);
  const names = new Set([ANY, ...wanted]);
  const kept = new Set<Decl>();
  const keep = (decl: Decl) => {
    if (kept.has(decl)) return;
    kept.add(decl);
    for (const reference of referencesIn(decl)) names.add(reference);
    if (decl.kind === "field") names.add(labelName(decl.label) ?? ANY);
  };
  seeds.forEach(keep);
  for (const name of names) byName.of(name).forEach(keep);

  const files = main.files.map((file) => ({
    ...file,
    imports: file.imports.filter((spec) => names.has(importedName(spec))),
    decls: file.decls.filter((decl) => kept.has(decl)),
  }));
  return { package: { id: main.id, files, predeclared: main.predeclared, partial: true }, names };
}

/** Most slices want a few names, which a search finds sooner than an index of thousands is made. */
const SEARCHES = 12;

class Declarations {
  #searches = 0;
  #index: Map<string, Decl[]> | undefined;

  constructor(private readonly main: LoadedPackage) {}

  of(name: string): readonly Decl[] {
    if (++this.#searches > SEARCHES)
      return (this.#index ??= indexed(this.main.files, namesDeclaredBy)).get(name) ?? [];
    const declares = (decl: Decl) =>
      decl.kind === "field" && decl.label.kind === "ident" && !decl.alias
        ? decl.label.name === name
        : namesDeclaredBy(decl).includes(name);
    return this.main.files.flatMap(({ decls }) => decls.filter(declares));
  }
}

/** The top-level declarations, under each of the names that `namesOf` gives them. */
export function indexed(
  files: readonly File[],
  namesOf: (decl: Decl) => Iterable<string>,
): Map<string, Decl[]> {
  const index = new Map<string, Decl[]>();
  for (const decl of files.flatMap((file) => file.decls)) {
    for (const name of namesOf(decl)) if (!index.get(name)?.push(decl)) index.set(name, [decl]);
  }
  return index;
}

export function referencesIn(decl: Decl): Set<string> {
  const names = new Set<string>();
  walk([decl], (node) => {
    if (node.kind === "ident") names.add(node.name);
    return true;
  });
  return names;
}

/**
 * Computed labels are left out, since keeping them would keep most comprehensions over resources.
 */
export function namesDeclaredBy(decl: Decl): string[] {
  switch (decl.kind) {
    case "field": {
      const name = decl.label.kind === "pattern" ? ANY : labelName(decl.label);
      return [name, decl.alias?.name].filter((each) => each !== undefined);
    }
    case "let":
      return [decl.name.name];
    case "comprehension":
      return namesEmbeddedBy(decl.body);
    case "embedding":
      return namesEmbeddedBy(decl.expr);
    default:
      return [];
  }
}

function namesEmbeddedBy(expr: Expr): string[] {
  return expr.kind === "struct" ? expr.decls.flatMap(namesDeclaredBy) : [ANY];
}
