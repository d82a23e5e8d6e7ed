import type { Attribute, Attributes, Path, Type, Value } from "pravo";
import type { Document, Mistake } from "./document.js";
import { misfits, objectOf, optional } from "./types.js";

// What each section of the file may hold: as a TypeScript type, and as the schema that checks it.

export interface Sections {
  settings: {
    state?: Attributes;
    refresh?: string;
    lease?: string;
    policies?: string[];
    crypto?: string;
    plugins?: Record<string, Attributes>;
  };
  providers: Record<string, { source: string; version?: string; config?: Attributes }>;
  resources: Record<string, Entry>;
  data: Record<string, Entry>;
  outputs: Record<string, { value: Value; sensitive?: boolean }>;
}

export interface Entry {
  type: string;
  provider?: string;
  config?: Attributes;
  depends_on?: string[];
  from?: string;
  import?: string;
  lifecycle?: {
    prevent_destroy?: boolean;
    create_before_destroy?: boolean;
    ignore_changes?: string[];
    always_plan?: boolean;
    refresh?: string;
  };
}

const required = (type: Type): Attribute => ({ type, required: true });
const mapOf = (element: Type): Type => ({ kind: "map", element });

const [text, flag] = [optional("string"), optional("bool")];
const texts = optional({ kind: "list", element: "string" });
const mapping = optional(mapOf("dynamic"));
const typed = { type: required("string"), provider: text, config: mapping, depends_on: texts };
const lifecycle = objectOf({
  prevent_destroy: flag,
  create_before_destroy: flag,
  ignore_changes: texts,
  always_plan: flag,
  refresh: text,
});

const SECTIONS: Record<keyof Sections, Type> = {
  settings: objectOf({
    state: mapping,
    refresh: text,
    lease: text,
    policies: texts,
    crypto: text,
    plugins: optional(mapOf(mapOf("dynamic"))),
  }),
  providers: mapOf(objectOf({ source: required("string"), version: text, config: mapping })),
  resources: mapOf(objectOf({ ...typed, from: text, import: text, lifecycle: optional(lifecycle) })),
  data: mapOf(objectOf(typed)),
  outputs: mapOf(objectOf({ value: required("dynamic"), sensitive: flag })),
};

/** Refuses an unknown section. A misspelt `settings` would select the wrong state. */
export function checkSectionNames(document: Document): void {
  const names = objectOf(
    Object.fromEntries(Object.keys(SECTIONS).map((name) => [name, optional("dynamic")])),
  );
  const { lib, value, file } = document;
  if (!lib.isAttributes(value))
    document.refuse([{ path: [], summary: `${file} holds no sections`, next: 'Start with "providers:".' }]);
  document.refuse(misfits(lib, value, names, []));
}

/** Checks these sections and no others, so that a mistake in a resource does not hide the settings. */
export function readSections<Name extends keyof Sections>(
  document: Document,
  ...names: Name[]
): Pick<Sections, Name> {
  const { lib } = document;
  const sections = names.map((name) => [name, lib.valueAt(document.value, [name]) ?? {}] as const);
  document.refuse(
    sections.flatMap(([name, section]) => [
      ...document.mistakes.filter(({ path }) => path[0] === name),
      ...misfits(lib, section, SECTIONS[name], [name]),
      ...notPlain(document, section, [name]),
    ]),
  );
  return Object.fromEntries(sections) as unknown as Pick<Sections, Name>;
}

/** Only a config and an output's value may hold a reference or a null. */
function notPlain(document: Document, value: Value, path: Path): Mistake[] {
  const { lib } = document;
  if (path[0] !== "settings" && (path[2] === "config" || path[2] === "value")) return [];
  if (value === null)
    return [{ path, summary: `${path.at(-1) ?? ""} is empty`, next: "Give it a value, or remove it." }];
  if (typeof value === "string" && value.includes("${"))
    return [{ path, summary: "a reference cannot stand here", next: "Write the value out." }];
  if (!Array.isArray(value) && !lib.isAttributes(value)) return [];
  return Object.entries<Value>(value).flatMap(([key, part]) =>
    notPlain(document, part, [...path, Array.isArray(value) ? Number(key) : key]),
  );
}

/** In milliseconds. */
export function durationAt(document: Document, path: Path, mistakes: Mistake[]): number | undefined {
  const text = document.lib.valueAt(document.value, path);
  if (typeof text !== "string") return undefined;
  const duration = document.lib.parseDuration(text);
  if (duration === undefined)
    mistakes.push({
      path,
      summary: `${text} is not a duration`,
      next: "Write one such as 90s, 1h30m or 7d.",
    });
  return duration;
}
