import { dirname, extname, join, posix } from "node:path";
import { BuiltinError } from "../eval/builtin.ts";
import type { Data } from "../eval/data.ts";
import { decodeJson, decodeYaml } from "../stdlib/index.ts";
import { match } from "../stdlib/path/match.ts";
import { unix } from "../stdlib/path/system.ts";
import type { Attribute, File } from "../syntax/ast.ts";
import { walk } from "../syntax/walk.ts";
import { argumentsOf, inject } from "./attributes.ts";
import { attempt, refuse, type LoadProblem } from "./problem.ts";
import { isFolder, type Reader } from "./reader.ts";

const TYPE_BY_EXTENSION = new Map(
  Object.entries({ ".json": "json", ".yaml": "yaml", ".yml": "yaml", ".txt": "text" }),
);
const DECODERS = new Map(
  Object.entries({ json: decodeJson, yaml: decodeYaml, text: (text: string) => text }),
);

/** Fills the `@embed` fields of one package. Each refers to its data by a name that no user can declare. */
export class Embedder {
  readonly data: Record<string, Data> = {};
  readonly files = new Map<string, Buffer>();
  #count = 0;

  constructor(
    private readonly reader: Reader,
    private readonly isInModule: boolean,
  ) {}

  embedInto(file: File, path: string, problems: LoadProblem[]): void {
    if (!file.source.text.includes("@embed(")) return;
    const isEnabled = file.attributes.some(({ name, body }) => name === "extern" && body.includes("embed"));
    walk(file.decls, (node) => {
      if (node.kind !== "field") return true;
      for (const attribute of node.attributes.filter(({ name }) => name === "embed")) {
        const { source, offset } = attribute;
        const name = `__embed${this.#count++}`;
        const data = attempt(problems, () => {
          if (!isEnabled)
            refuse("@embed is not enabled in this file", attribute, "Put @extern(embed) on its first line.");
          return this.#load(attribute, dirname(path));
        });
        if (data !== undefined) this.data[name] = data;
        inject(
          node,
          data === undefined ? { kind: "bottom", source, offset } : { kind: "ident", source, offset, name },
        );
      }
      return true;
    });
  }

  #load(attribute: Attribute, folder: string): Data {
    if (!this.isInModule) refuse("@embed works only inside a module", attribute, 'Run "pravo init".');
    const { flags, options } = argumentsOf(attribute);
    const [file, glob] = [options.get("file"), options.get("glob")];
    const name = file ?? glob;
    if (!name || (file && glob)) refuse("@embed takes either file= or glob=", attribute);
    if (posix.isAbsolute(name) || name.includes("\\") || name.split("/").includes(".."))
      refuse(
        "@embed reads only from this file's folder and those under it, by a path with forward slashes",
        attribute,
      );
    if (posix.normalize(name) !== name) refuse(`write this path as ${posix.normalize(name)}`, attribute);

    const type = options.get("type") ?? TYPE_BY_EXTENSION.get(extname(name));
    const read = (relative: string) => this.#read(join(folder, relative), type, attribute);
    if (file) return read(file);
    const matches = explaining(attribute, "", () => this.#glob(folder, name));
    if (matches.length === 0 && !flags.includes("allowEmptyGlob"))
      refuse(`no file matches ${name}`, attribute, "Correct the pattern, or add allowEmptyGlob.");
    return new Map(matches.map((relative) => [relative, read(relative)]));
  }

  #glob(folder: string, pattern: string): string[] {
    let paths = [""];
    for (const step of pattern.split("/")) {
      const fits = (name: string) =>
        match(step, name, unix) && (!name.startsWith(".") || step.startsWith("."));
      paths = paths.flatMap((path) =>
        this.reader
          .list(join(folder, path))
          .filter(fits)
          .map((name) => posix.join(path, name)),
      );
    }
    return paths.filter((path) => !isFolder(join(folder, path)));
  }

  #read(path: string, type: string | undefined, attribute: Attribute): Data {
    const name = this.reader.nameOf(path);
    const bytes = this.reader.bytes(path, attribute);
    this.reader.record(name, bytes);
    this.files.set(name, bytes);
    if (type === "binary") return new Uint8Array(bytes);
    const decode =
      DECODERS.get(type ?? "") ??
      refuse(
        type
          ? `embedding files of type ${type} is unsupported`
          : `the extension of ${name} is not that of a supported type`,
        attribute,
        "Give it type=text, binary, json or yaml.",
      );
    const text = this.reader.decode(path, bytes, attribute);
    return explaining(attribute, `cannot embed ${name}: `, () => decode(text));
  }
}

function explaining<T>(attribute: Attribute, prefix: string, step: () => T): T {
  try {
    return step();
  } catch (error) {
    if (error instanceof BuiltinError) refuse(prefix + error.message, attribute);
    throw error;
  }
}
