import { SourceMap, type SourceMapPayload } from "node:module";
import { transformSync } from "oxc-transform";

export interface Compiled {
  readonly code: string;
  /** From a place in `code` to `line:column` in the source. All count from 1. */
  readonly locate: (line: number, column: number) => string;
}

/** The specifier by which a JSON module reaches the parser that keeps long integers. */
export const JSON_PARSER = "pravo:json";

/** Turns a file into a JavaScript module. Types are dropped, not checked. */
export async function compile(name: string, text: string): Promise<Compiled> {
  if (/\.[cm]?[jt]s$/i.test(name)) return compileScript(name, text);
  const literal = JSON.stringify(await dataOf(name, text));
  const code = `import { parseJson } from "${JSON_PARSER}"; export default parseJson(${literal});`;
  return { code, locate: () => "1:1" };
}

function compileScript(name: string, text: string): Compiled {
  const lang = /ts$/i.test(name) ? "ts" : "js";
  const { code, map, errors } = transformSync(name, text, { lang, sourceType: "module", sourcemap: true });
  const error = errors.find(({ severity }) => (severity as string) === "Error");
  if (error) {
    // Offsets count bytes.
    const lines = Buffer.from(text)
      .toString("utf8", 0, error.labels.at(-1)?.start ?? 0)
      .split("\n");
    throw new Error(`${error.message} (at ${name}:${lines.length}:${(lines.at(-1)?.length ?? 0) + 1})`);
  }

  let places: SourceMap | undefined;
  return {
    code,
    locate(line, column) {
      const entry = (places ??= new SourceMap(map as SourceMapPayload)).findEntry(line - 1, column - 1);
      return "originalLine" in entry ? `${entry.originalLine + 1}:${entry.originalColumn + 1}` : "1:1";
    },
  };
}

/** Any other file is JSON. One that `plan --out` wrote is given as `plan --json` would print it. */
async function dataOf(name: string, text: string): Promise<string> {
  let data: unknown;
  try {
    data = JSON.parse(text);
  } catch {
    // The parser's message would quote the file, which may hold a secret.
    throw new Error(`${name} is neither a module nor valid JSON`);
  }
  const isPlanFile = ["format", "digest", "plan", "progress"].every((field) => field in Object(data));
  if (!isPlanFile) return text;
  const { openPlanFile, planDocument, toJson } = await import("../../../kernel/host.ts");
  const { plan } = openPlanFile(name, text, () => Promise.resolve());
  return toJson(planDocument(plan, { showSensitive: true }));
}
