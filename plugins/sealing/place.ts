import { existsSync, realpathSync } from "node:fs";
import { isAbsolute, resolve } from "node:path";
import type { SealContext } from "../../kernel/index.ts";

/** Where a state is. A folder may be reached through links, under many spellings. */
export class Place {
  /** For the trust file: a folder's absolute path differs from one checkout to the next. */
  readonly name: string;
  /** The location as the spec spells it, with no link followed. */
  readonly spelling: string;

  constructor(
    readonly location: string,
    { root, settings: { path } }: SealContext,
  ) {
    const isFolder = isAbsolute(location) && typeof path === "string";
    this.name = isFolder ? path : location;
    this.spelling = isFolder ? resolve(root, path) : location;
  }

  /** Whether the trust file of `root` means this place by `name`. */
  isCalled(name: string, root: string): boolean {
    const folder = resolve(root, name);
    if (name === this.location || folder === this.location || folder === this.spelling) return true;
    return existsSync(folder) && realpathSync.native(folder) === this.location;
  }
}
