import { readFileSync } from "node:fs";
import { OWN_MODULE } from "../../../policies/runtime/protocol.ts";
import type { Files } from "../messages.ts";
import { compile, JSON_PARSER, type Compiled } from "./compile.ts";
import type { Isolate, Module } from "./engine.ts";
import type { ImportableFiles } from "./importable-files.ts";

const built = (path: string) => new URL(`../../../policies/${path}.js`, import.meta.url).href;

const RUNTIME = built("runtime/main");
const PACKAGES = new Map([
  ["pravo/policy", built("api/index")],
  ["pravo/policy/test", built("api/test")],
  ["pravo/policies", built("ready/index")],
  [JSON_PARSER, built("runtime/json")],
]);

const OWN_PLACE = new RegExp(`${OWN_MODULE}(\\d+):(\\d+):(\\d+)`, "g");

/** Compiles a module and all that it imports into one isolate. No other code can get there. */
export class Linker {
  /** Ours by URL, and the policy's by path. */
  readonly #builtIn = new Map<string, Module>();
  readonly #own = new Map<string, Module>();
  readonly #imports = new Map<Module, Map<string, Module>>();
  readonly #compiled: (Compiled & { readonly path: string; readonly text: string })[] = [];

  constructor(
    private readonly isolate: Isolate,
    private readonly importable: ImportableFiles,
  ) {}

  get files(): Files {
    return Object.fromEntries(this.#compiled.map(({ path, text }) => [path, text]));
  }

  /** `program` runs the entry, then hands its exports to `runtime`, which must be evaluated first. */
  async link(): Promise<{ runtime: Module; program: Module }> {
    const runtime = this.#builtInModule(RUNTIME);
    const entry = await this.#ownModule(this.importable.source.entry);
    const code = 'import { adopt } from "runtime"; import * as all from "entry"; adopt(all);';
    const [program, imports] = this.#add(code, "pravo:program");
    imports.set("runtime", runtime).set("entry", entry);

    const context = this.isolate.createContextSync();
    // isolated-vm crashes on evaluating a module that was instantiated only as another's import.
    for (const root of [runtime, program]) {
      root.instantiateSync(context, (specifier, referrer) => {
        const module = this.#imports.get(referrer)?.get(specifier);
        if (!module) throw new Error(`cannot import "${specifier}"`);
        return module;
      });
    }
    return { runtime, program };
  }

  /** Rewrites each place in the compiled code that `text` names as the place in its source. */
  locate(text: string, escape = (place: string) => place): string {
    return text.replace(OWN_PLACE, (place, index: string, line: string, column: string) => {
      const module = this.#compiled[Number(index)];
      return module
        ? escape(`${this.importable.nameOf(module.path)}:${module.locate(+line, +column)}`)
        : place;
    });
  }

  #add(code: string, filename: string): [Module, Map<string, Module>] {
    const module = this.isolate.compileModuleSync(code, { filename });
    const imports = new Map<string, Module>();
    this.#imports.set(module, imports);
    return [module, imports];
  }

  #builtInModule(url: string): Module {
    const known = this.#builtIn.get(url);
    if (known) return known;
    const [module, imports] = this.#add(readFileSync(new URL(url), "utf8"), "pravo:library");
    this.#builtIn.set(url, module);
    for (const specifier of module.dependencySpecifiers) {
      imports.set(specifier, this.#builtInModule(PACKAGES.get(specifier) ?? new URL(specifier, url).href));
    }
    return module;
  }

  async #ownModule(path: string): Promise<Module> {
    const known = this.#own.get(path);
    if (known) return known;
    const text = this.importable.read(path);
    const compiled = await compile(this.importable.nameOf(path), text);
    const index = this.#compiled.push({ ...compiled, path, text }) - 1;
    const [module, imports] = this.#add(compiled.code, OWN_MODULE + String(index));
    this.#own.set(path, module);
    for (const specifier of module.dependencySpecifiers) {
      const url = PACKAGES.get(specifier);
      const imported = url
        ? this.#builtInModule(url)
        : await this.#ownModule(this.importable.resolve(specifier, path));
      imports.set(specifier, imported);
    }
    return module;
  }
}
