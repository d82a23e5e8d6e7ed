// A package as units: one for each name at its top, with every declaration of that name. Names are lexical, so a unit
// evaluates the same among the units that it names as in the whole package.

import { entryOf, printOf, type SpecRequest, type Unrecorded } from "../../../../kernel/index.ts";
import { fieldName } from "../../eval/names.ts";
import type { LoadedPackage, LoadedRoot } from "../../load/loader.ts";
import { tagsTakenBy } from "../../load/tags.ts";
import type { Decl, File } from "../../syntax/ast.ts";
import { labelName } from "../../syntax/labels.ts";
import type { Source } from "../../syntax/source.ts";
import { importedName } from "../import-paths.ts";
import { GROUP_FIELDS } from "../role.ts";
import { namesDeclaredBy } from "../slice.ts";
import { Users } from "./users.ts";
import { hasVolatileImports, redefinesTypes, usesIn, type Uses } from "./uses.ts";

export interface Unit {
  /** Of its declarations, with the files that they stand in and the tags that they take. */
  print: string;
  readonly texts: string[];
  readonly decls: Decl[];
}

/** The unit of the declarations that declare no name. */
export const NAMELESS = "";

/** False if a declaration could add to a field that it does not name, or speaks for all the resources. */
export const canBeDivided = ({ files }: LoadedPackage): boolean =>
  files.every(({ decls }) => decls.every(namesItsFields));

function namesItsFields(decl: Decl): boolean {
  if (decl.kind === "field") {
    const name = labelName(decl.label);
    return name !== undefined && !GROUP_FIELDS.includes(name);
  }
  const body = bodyOf(decl);
  return !body || (body.kind === "struct" && body.decls.every(namesItsFields));
}

const bodyOf = (decl: Decl) =>
  decl.kind === "comprehension" ? decl.body : decl.kind === "embedding" ? decl.expr : undefined;

const aliasOf = (decl: Decl) => (decl.kind === "field" ? decl.alias?.name : undefined);

const unitsOf = (decl: Decl): string[] => {
  const names = namesDeclaredBy(decl);
  return names.length > 0 ? names : [NAMELESS];
};

/** Of the files that are imported or embedded. One of a parent folder may be in the root's own package as well. */
function printOfOthers({ main, packages, digests }: LoadedRoot): string {
  const namesOf = (each: LoadedPackage) => [
    each.id,
    ...each.embedded.keys(),
    ...(each === main ? [] : each.files.map(({ source }) => source.name)),
  ];
  return printOf(JSON.stringify(packages.flatMap(namesOf).map((name) => [name, digests.get(name)])));
}

/** Only the declarations that are asked about are looked into. */
export class Division {
  readonly units = new Map<string, Unit>();
  readonly redefinesTypes: boolean;
  /** The names of the imported packages that may read the environment or call a provider. */
  readonly volatileImports: string[] = [];
  readonly #files = new Map<Source, File>();
  readonly #usesOf: (decl: Decl) => Uses;
  readonly #users: Users;

  constructor(
    readonly loaded: LoadedRoot,
    private readonly tags: SpecRequest["tags"],
  ) {
    const { main, imports } = loaded;
    this.#usesOf = usesIn(main);
    this.#users = new Users(main.files, this.#namesIn);
    this.redefinesTypes = redefinesTypes(loaded);
    const others = printOfOthers(loaded);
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
        const embeds = text.includes("@embed(") ? others : "";
        const takes = text.includes("@tag(") ? JSON.stringify(tagsTakenBy(decl, tags)) : "";
        for (const name of unitsOf(decl)) this.#extend(name, source, text + embeds + takes, decl);
      });
    }
  }

  isVolatile(name: string): boolean {
    return this.#declsOf(name).some((decl) => this.#usesOf(decl).isVolatile);
  }

  /** Whether one of the secrets could be guessed from its print. */
  givesAway(name: string, secrets: Unrecorded): boolean {
    const { texts = [], decls = [] } = this.units.get(name) ?? {};
    const tagged = texts.some((text) => text.includes("@tag(")) ? decls : [];
    return (
      texts.some((text) => secrets.areIn(text)) ||
      tagged.flatMap((decl) => tagsTakenBy(decl, this.tags)).some(([, value]) => secrets.areMadeOf(value))
    );
  }

  /** Whether the name means the field of that name, in every file. */
  isPlainField(name: string): boolean {
    const decls = this.#declsOf(name);
    const fields = decls.flatMap((decl) => fieldName(decl)?.name ?? []);
    const hides = (decl: Decl) => decl.kind === "let" || aliasOf(decl) === name;
    return fields.includes(name) && !decls.some(hides);
  }

  /** The other names under which the field of this name is used. */
  aliasesOf(name: string): string[] {
    const among = (decl: Decl): string[] => {
      if (decl.kind === "field") return decl.alias && labelName(decl.label) === name ? [decl.alias.name] : [];
      const body = bodyOf(decl);
      return body?.kind === "struct" ? body.decls.flatMap(among) : [];
    };
    return this.#declsOf(name).flatMap(among);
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
    const scoped = decls.flatMap((decl) => (decl.kind === "let" ? decl.name.name : (aliasOf(decl) ?? [])));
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
    if (!unit) return void this.units.set(name, { print, texts: [text], decls: decl ? [decl] : [] });
    unit.print = print;
    unit.texts.push(text);
    if (decl) unit.decls.push(decl);
  }
}
