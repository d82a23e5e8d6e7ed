import type { Decl, File } from "../../syntax/ast.ts";
import { indexed } from "../slice.ts";

/** Most edits reach a few names, which searches of the text find sooner than an index of thousands is made. */
const SEARCHES = 64;

/** Finds the top-level declarations that use a name. */
export class Users {
  #searches = 0;
  #index: Map<string, Decl[]> | undefined;

  constructor(
    private readonly files: readonly File[],
    private readonly namesIn: (decl: Decl) => readonly string[],
  ) {}

  /** In order. */
  of(name: string): Iterable<Decl> {
    if (++this.#searches <= SEARCHES) return this.#search(name);
    return (this.#index ??= indexed(this.files, (decl) => new Set(this.namesIn(decl)))).get(name) ?? [];
  }

  *#search(name: string): Iterable<Decl> {
    for (const { source, decls } of this.files) {
      for (let [at, index] = [source.text.indexOf(name), 0]; at >= 0;) {
        while ((decls[index + 1]?.offset ?? Infinity) <= at) index++;
        const [decl, next] = [decls[index], decls[++index]];
        if (decl && this.namesIn(decl).includes(name)) yield decl;
        at = next ? source.text.indexOf(name, next.offset) : -1;
      }
    }
  }
}
