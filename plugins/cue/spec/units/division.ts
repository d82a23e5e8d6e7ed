// A package as units: one for each name at its top, with every declaration of that name. Names are lexical, so a unit
// evaluates the same among the units that it names as in the whole package.

import { hash } from "node:crypto";
import { entryOf, type SpecRequest } from "../../../../kernel/index.ts";
import type { LoadedPackage, LoadedRoot } from "../../load/loader.ts";
import type { Decl, File } from "../../syntax/ast.ts";
import { labelName } from "../../syntax/labels.ts";
import type { Source } from "../../syntax/source.ts";
import { importedName } from "../import-paths.ts";
import { GROUP_FIELDS } from "../role.ts";
import { namesDeclaredBy } from "../slice.ts";
import { Users } from "./users.ts";
import { hasVolatileImports, redefinesTypes, usesIn, type Uses } from "./uses.ts";

export interface Unit {
  /** Of its declarations, with the files that they stand in. */
  print: string;
  readonly decls: Decl[];
}

/** The unit of the declarations that declare no name. */
export const NAMELESS = "";

const printOf = (text: string) => hash("sha256", text, "base64url").slice(0, 16);

/** False if a declaration could add to a field that it does not name, or speaks for all the resources. */
export const canBeDivided = ({ files }: LoadedPackage): boolean =>
  files.every(({ decls }) => decls.every(namesItsFields));

function namesItsFields(decl: Decl): boolean {
  if (decl.kind === "field") {
    const name = labelName(decl.label);
    return name !== undefined && !GROUP_FIELDS.includes(name);
  }
  const body = decl.kind === "comprehension" ? decl.body : decl.kind === "embedding" ? decl.expr : undefined;
  return !body || (body.kind === "struct" && body.decls.every(namesItsFields));
}

const unitsOf = (decl: Decl): string[] => {
  const names = namesDeclaredBy(decl);
  return names.length > 0 ? names : [NAMELESS];
};

/** Only the declarations that are asked about are looked into. */
export class Division {
  readonly units = new Map<string, Unit>();
  /** The print of all that bears on every unit. */
  readonly frame: string;
  readonly redefinesTypes: boolean;
  /** The names of the imported packages that may read the environment or call a provider. */
  readonly volatileImports: string[] = [];
  readonly #files = new Map<Source, File>();
  readonly #usesOf: (decl: Decl) => Uses;
  readonly #users: Users;

  constructor(
    readonly loaded: LoadedRoot,
    tags: SpecRequest["tags"],
  ) {
    const { main, digests, imports } = loaded;
    this.#usesOf = usesIn(main);
    this.#users = new Users(main.files, this.#namesIn);
    this.redefinesTypes = redefinesTypes(loaded);
    this.frame = printOf(JSON.stringify([Object.entries(tags).sort(), this.redefinesTypes]));
    const own = new Set(main.files.map(({ source }) => source.name));
    const others = printOf(JSON.stringify([...digests].filter(([name]) => !own.has(name))));
    const areImportsVolatile = hasVolatileImports(loaded);

    for (const file of main.files) {
      const { source, decls } = file;
      this.#files.set(source, file);
      for (const spec of file.imports) {
        const name = importedName(spec);
        this.#extend(name, source, imports.has(spec) ? spec.path + others : spec.path);
        if (imports.has(spec) && areImportsVolatile) this.volatileImports.push(name);
      }
      decls.forEach((decl, index) => {
        const text = source.text.slice(decl.offset, decls[index + 1]?.offset).trimEnd();
        for (const name of unitsOf(decl))
          this.#extend(name, source, text.includes("@embed(") ? text + others : text, decl);
      });
    }
  }

  isVolatile(name: string): boolean {
    return this.#declsOf(name).some((decl) => this.#usesOf(decl).isVolatile);
  }

  /** The names that a unit uses or shares a declaration with. Some may be no unit's. */
  needsOf(name: string): string[] {
    return this.#declsOf(name).flatMap((decl) => [...this.#namesIn(decl), ...unitsOf(decl)]);
  }

  filesOf(name: string): File[] {
    return this.#declsOf(name).map(({ source }) => entryOf(this.#files, source));
  }

  usersOf(name: string, isWanted: (uses: Uses) => boolean): string[] {
    return [...this.#users.of(name)].filter((decl) => isWanted(this.#usesOf(decl))).flatMap(unitsOf);
  }

  /** A file compiles only if each of its imports, aliases and `let`s is used. These units have those, and one use of each. */
  vouchersOf(file: File): string[] {
    const { decls, imports } = file;
    const inFile = new Users([file], this.#namesIn);
    const scoped = decls.flatMap((decl) =>
      decl.kind === "let" ? decl.name.name : ((decl.kind === "field" ? decl.alias?.name : undefined) ?? []),
    );
    const users = [...scoped, ...imports.map(importedName)].flatMap((name) => {
      const [first] = inFile.of(name);
      return first ? unitsOf(first) : [];
    });
    return [...scoped, ...users];
  }

  #declsOf(name: string): readonly Decl[] {
    return this.units.get(name)?.decls ?? [];
  }

  readonly #namesIn = (decl: Decl): string[] => {
    const { names, typesFrom } = this.#usesOf(decl);
    return [...names, ...typesFrom];
  };

  #extend(name: string, source: Source, text: string, decl?: Decl): void {
    const unit = this.units.get(name);
    const print = printOf(`${unit?.print ?? ""}\0${source.name}\0${text}`);
    if (!unit) return void this.units.set(name, { print, decls: decl ? [decl] : [] });
    unit.print = print;
    if (decl) unit.decls.push(decl);
  }
}
