import { existsSync, realpathSync } from "node:fs";
import { basename, dirname, join, resolve, sep } from "node:path";
import { PravoError, type Attributes } from "../../kernel/index.ts";

const DEFAULT_PATH = "pravo.state";

const refuse = (problem: string) =>
  new PravoError("invalid-spec", {
    summary: `$settings.state.path ${problem}`,
    next: `Name a folder that holds nothing else, such as "${DEFAULT_PATH}".`,
  });

/** The real path of the state's folder, which need not exist yet. */
export function stateFolder({ path = DEFAULT_PATH }: Attributes, root: string): string {
  if (typeof path !== "string") throw refuse("must be a string");
  const folder = canonical(resolve(root, path));
  // Every file under the folder is taken for an object, and hidden from git.
  if (join(canonical(root), sep).startsWith(join(folder, sep))) {
    throw refuse(`is ${JSON.stringify(path)}, a folder that holds the spec itself`);
  }
  return folder;
}

/** With every link followed, so that policies and pins see one name for one place. */
function canonical(folder: string): string {
  if (existsSync(folder)) return realpathSync.native(folder);
  const parent = dirname(folder);
  return parent === folder ? folder : join(canonical(parent), basename(folder));
}
