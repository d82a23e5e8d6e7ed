import { join } from "node:path";
import { labelName } from "../syntax/labels.ts";
import { parse, parsePreamble } from "../syntax/parser.ts";
import type { Source } from "../syntax/source.ts";
import { isCueFile } from "./file-names.ts";
import { fromSyntax, LoadFailure, type LoadProblem } from "./problem.ts";
import { isFolder, type Reader } from "./reader.ts";
import type { Tags } from "./tags.ts";

export interface PackageFile {
  readonly path: string;
  readonly source: Source;
  /** Undefined if it has no package clause. That keeps it out of every package, as `_` does. */
  readonly package: string | undefined;
  /** What in its name makes `cue` pass it over. */
  readonly flaw: string | undefined;
}

const FLAWS: [RegExp, string][] = [
  [/^\./, "starts with a dot"],
  [/^_/, "starts with _"],
  [/_test\.cue$/, "ends in _test.cue"],
  [/_tool\.cue$/, "ends in _tool.cue"],
  [/(?<!\.cue)$/, "does not end in .cue, in lower case"],
];

/** The CUE files of a folder, but for those that an attribute excludes and the scripts of `cue cmd`. */
export function filesIn(folder: string, reader: Reader, tags: Tags, isDependency: boolean): PackageFile[] {
  return reader.list(folder).flatMap((name) => {
    const path = join(folder, name);
    const flaw = FLAWS.find(([pattern]) => pattern.test(name))?.[1];
    if (!isCueFile(name) || (flaw && isDependency) || isFolder(path)) return [];
    const source = reader.source(path);
    if (name.endsWith("_tool.cue") && isScript(source)) return [];
    const { file, errors } = parsePreamble(source);
    if (!tags.admits(file, isDependency)) return [];
    // Nobody can tell which package such a file is part of, and leaving it out could destroy its resources.
    if (errors[0] && !file.package) throw new LoadFailure(fromSyntax(errors[0]));
    return [{ path, source, package: file.package?.name, flaw }];
  });
}

function isScript(source: Source): boolean {
  const { imports, decls } = parse(source).file;
  return (
    imports.some(({ path }) => /^tool(?:\/|$)/.test(path)) ||
    decls.some((decl) => decl.kind === "field" && labelName(decl.label) === "command")
  );
}

/** The package that `cue` loads it with, if any. */
export function packageOf(file: PackageFile): string | undefined {
  return file.flaw || file.package === "_" ? undefined : file.package;
}

/**
 * The problem with a file that `cue` would drop from the package `name` without a word, and its resources with it.
 * Outside the root, a folder may hold other packages.
 */
export function omission(file: PackageFile, name: string, isInRoot: boolean): LoadProblem | undefined {
  const isElsewhere = !isInRoot && file.package !== undefined && file.package !== name;
  if (isElsewhere || packageOf(file) === name) return undefined;
  const [cause, remedy] = file.flaw
    ? [`its name ${file.flaw}`, "Rename it"]
    : [
        file.package ? `it says "package ${file.package}"` : "it has no package clause",
        `Start it with "package ${name}"`,
      ];
  return {
    message: `${file.source.name} is left out of the package ${name}, since ${cause}`,
    positions: [{ source: file.source, offset: 0 }],
    next: `${remedy}. If it is no part of the spec, make "@ignore()" its first line.`,
  };
}
