// What a declaration takes from outside itself, by its syntax alone. A name counts though an inner one may hide it.

import { ensure, entryOf } from "../../../../kernel/index.ts";
import { splitImportPath } from "../../load/import-path.ts";
import type { LoadedPackage, LoadedRoot } from "../../load/loader.ts";
import type { Decl, Import } from "../../syntax/ast.ts";
import { labelName } from "../../syntax/labels.ts";
import { walk } from "../../syntax/walk.ts";
import { importedName, PRAVO, sourceOf } from "../import-paths.ts";
import { DEFINITIONS } from "../role.ts";

export interface Uses {
  readonly names: readonly string[];
  /** The names from which it only takes a type, as in `$aws.#Resource`. */
  readonly typesFrom: readonly string[];
  /** It may read the environment, or call a provider's function. */
  readonly isVolatile: boolean;
}

const TYPES: readonly unknown[] = Object.values(DEFINITIONS);
const REDEFINITION = new RegExp(String.raw`(?:${TYPES.join("|")})\s*[?!]?\s*:`);

/** All that pravo's own packages offer but variables and functions. */
const CONSTANTS: readonly unknown[] = ["#Provider", "#Settings", "#S3State", "#Output", "#Check"];

/** Gives what any declaration of a package uses. */
export function usesIn({ files }: LoadedPackage): (decl: Decl) => Uses {
  const isHost = (spec: Import) => {
    const { path } = splitImportPath(spec.path);
    return path === PRAVO || sourceOf(path) !== undefined;
  };
  const hosts = new Map(
    files.map(({ source, imports }) => [source, imports.filter(isHost).map(importedName)]),
  );
  const found = new Map<Decl, Uses>();
  return (decl) => ensure(found, decl, () => usesOf(decl, entryOf(hosts, decl.source)));
}

/** `hosts` are the names of pravo's own packages. */
function usesOf(decl: Decl, hosts: readonly string[]): Uses {
  const uses = { names: [] as string[], typesFrom: [] as string[], isVolatile: false };
  walk([decl], (node) => {
    if (node.kind === "ident") {
      uses.names.push(node.name);
      uses.isVolatile ||= hosts.includes(node.name);
    }
    if (node.kind !== "selector" || node.target.kind !== "ident") return true;
    const label = labelName(node.label);
    const list = TYPES.includes(label) ? uses.typesFrom : CONSTANTS.includes(label) ? uses.names : undefined;
    list?.push(node.target.name);
    return !list;
  });
  return uses;
}

export function hasVolatileImports({ main, packages }: LoadedRoot): boolean {
  const usesOfAll = (each: LoadedPackage) => each.files.flatMap(({ decls }) => decls).map(usesIn(each));
  return packages.some((each) => each !== main && usesOfAll(each).some(({ isVolatile }) => isVolatile));
}

/** Whether the types of a provider may be other than its package has them. */
export const redefinesTypes = ({ packages }: LoadedRoot): boolean =>
  packages.some(({ files }) => files.some(({ source }) => REDEFINITION.test(source.text)));
