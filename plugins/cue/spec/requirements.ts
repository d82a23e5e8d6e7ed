import type { ProviderRequirement } from "../../../kernel/index.ts";
import { splitImportPath } from "../load/import-path.ts";
import type { LoadedPackage, LoadedRoot } from "../load/loader.ts";
import type { Decl, File, Import } from "../syntax/ast.ts";
import { labelName } from "../syntax/labels.ts";
import { contains } from "../syntax/walk.ts";
import { discover, type Declared } from "./discovery.ts";
import { FixedField } from "./fixed.ts";
import { importedName, sourceOf } from "./import-paths.ts";
import { mistakeIn, type Mistake } from "./reporter.ts";
import { isMeta, type Node } from "./role.ts";
import { indexed, namesDeclaredBy, referencesIn } from "./slice.ts";

/** Every import of a provider, in any package of the root. */
export function providerImports({ packages }: LoadedRoot): { source: string; spec: Import }[] {
  return packages
    .flatMap(({ files }) => files.flatMap((file) => file.imports))
    .flatMap((spec) => {
      const source = sourceOf(splitImportPath(spec.path).path);
      return source === undefined ? [] : [{ source, spec }];
    });
}

const mentionsVersion = ({ files }: LoadedPackage) =>
  files.some(({ source }) => source.text.includes("$version"));

/** The top-level declarations under which a provider may have a `$version`. */
export function versionedDecls({ main, packages, imports }: LoadedRoot): Decl[] {
  const found = new Set<Decl>();
  /** What may pass a `$version` on to the fields that use it. */
  const templates = new Set<string>();
  const take = (decl: Decl) => {
    found.add(decl);
    for (const name of namesDeclaredBy(decl)) templates.add(name);
  };

  if (packages.some((other) => other !== main && mentionsVersion(other))) {
    for (const spec of main.files.flatMap((file) => file.imports))
      if (imports.has(spec)) templates.add(importedName(spec));
  }
  main.files.flatMap(mentioningVersion).filter(setsVersion).forEach(take);
  if (templates.size > 0) {
    const users = indexed(main.files, referencesIn);
    for (const template of templates) {
      // Every resource uses a `$` field, its provider, and takes no version from it.
      const heirs = users
        .get(template)
        ?.filter((user) => !isMeta(template) || namesDeclaredBy(user).some(isMeta));
      heirs?.forEach(take);
    }
  }
  return [...found];
}

function mentioningVersion({ source: { text }, decls }: File): Decl[] {
  let next = text.indexOf("$version");
  return decls.filter((_, index) => {
    const end = decls[index + 1]?.offset ?? text.length;
    if (next < 0 || next >= end) return false;
    next = text.indexOf("$version", end);
    return true;
  });
}

function setsVersion(decl: Decl): boolean {
  return contains(decl, (node) => node.kind === "field" && labelName(node.label) === "$version");
}

/** `root` holds at least the `versionedDecls`. */
export function requirementsOf(loaded: LoadedRoot, root: Node, mistakes: Mistake[]): ProviderRequirement[] {
  const sources = providerImports(loaded).map(({ source }) => source);
  const constraints = new Map(sources.sort().map((source) => [source, new Set<string>()]));
  for (const { node, hosted } of discover(root).declared) {
    if (hosted.tag.kind !== "provider") continue;
    const version = new FixedField(node.child("$version"), mistakes).text();
    if (version) constraints.get(hosted.tag.source)?.add(version);
  }
  return Array.from(constraints, ([source, versions]) => ({ source, constraints: [...versions].sort() }));
}

/** The requirements were read from a slice, which lacks a `$version` that is computed, embedded or deferred. */
export function missedVersions(
  declared: readonly Declared[],
  requirements: readonly ProviderRequirement[],
): Mistake[] {
  const mistakes: Mistake[] = [];
  for (const { node, hosted } of declared) {
    const { tag } = hosted;
    if (tag.kind !== "provider") continue;
    const version = new FixedField(node.child("$version"), mistakes).text();
    const known = requirements.find(({ source }) => source === tag.source)?.constraints;
    if (version === undefined || known?.includes(version)) continue;
    const message = "this $version cannot be read before the providers are installed";
    const next = 'Write it out, as in $version: "~> 1.0", on a provider that waits for no resource.';
    mistakes.push(mistakeIn(node, { path: ["$version"], message, next }));
  }
  return mistakes;
}
