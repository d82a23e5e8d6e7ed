import { readFileSync, realpathSync, statSync } from "node:fs";
import { isAbsolute, join, posix, relative, sep } from "node:path";
import type { Source } from "../messages.ts";

const MAX_FILE_MB = 32;

/** The files that one policy may import: those under its folder, or those that were pushed with it. */
export class ImportableFiles {
  constructor(readonly source: Source) {}

  nameOf(path: string): string {
    return this.source.prefix + path;
  }

  has(path: string): boolean {
    if ("files" in this.source) return Object.hasOwn(this.source.files, path);
    try {
      return statSync(join(this.source.folder, path)).isFile();
    } catch {
      return false;
    }
  }

  /** Line ends are made alike, so that a checkout on Windows holds the same policy as one elsewhere. */
  read(path: string): string {
    if ("files" in this.source) return this.source.files[path] ?? "";
    const file = realpathSync(join(this.source.folder, path));
    const way = relative(realpathSync(this.source.folder), file);
    if (way.startsWith(`..${sep}`) || isAbsolute(way)) {
      throw new Error(`${this.nameOf(path)} is a link that leaves the policy folder`);
    }
    const stats = statSync(file);
    if (!stats.isFile() || stats.size > MAX_FILE_MB * 2 ** 20) {
      throw new Error(`${this.nameOf(path)} is not a regular file of at most ${MAX_FILE_MB} MB`);
    }
    const bytes = readFileSync(file);
    try {
      return new TextDecoder("utf-8", { fatal: true }).decode(bytes).replaceAll("\r\n", "\n");
    } catch {
      throw new Error(`${this.nameOf(path)} is not saved as UTF-8`);
    }
  }

  /** Takes the spellings that TypeScript does: the file's own name, `.js` for `.ts`, or no extension. */
  resolve(specifier: string, importer: string): string {
    const refuse = (why: string) => new Error(`${this.nameOf(importer)} imports "${specifier}", ${why}`);
    if (!/^\.\.?(\/|$)/.test(specifier)) {
      throw refuse("and a policy can import only pravo/policy, pravo/policies and the files of its folder");
    }
    const path = posix.join(posix.dirname(importer), specifier);
    if (path.split("/")[0] === "..") throw refuse("which is outside the policy folder");

    const suffixed = [".ts", ".js", "/index.ts", "/index.js"].map((suffix) => posix.normalize(path + suffix));
    const found = [path, path.replace(/js$/, "ts"), ...suffixed].find((candidate) => this.has(candidate));
    if (found === undefined) throw refuse("which does not exist");
    return found;
  }
}
