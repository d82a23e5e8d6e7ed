import { diff, formatPath, partsOf, SENSITIVE, toJson, UNKNOWN } from "../../../kernel/index.ts";
import type { Diff, Path, Value } from "../../../kernel/index.ts";
import type { Row, Shown } from "../documents.ts";

/** Every value that reaches a page passes through here, and comes from a `Diff`, which is masked. */
export function rowsOf(part: Diff, path: Path = [], forced = false): Row[] {
  const forcesReplacement = part.change !== "same" && (forced || part.forcesReplacement);
  if (part.kind === "struct")
    return part.fields.flatMap(([name, field]) => rowsOf(field, [...path, name], forcesReplacement));
  if (part.kind === "list")
    return part.elements.flatMap((element, i) => rowsOf(element, [...path, i], forcesReplacement));

  const { change: edit, before, after } = part;
  if (edit === "same") return unchanged(after, path);
  const row = { path: formatPath(path), edit, forcesReplacement };
  const lines = linesOf(before, after);
  return [
    lines
      ? { ...row, before: null, after: null, lines }
      : { ...row, before: show(before), after: show(after) },
  ];
}

function unchanged(value: Value, path: Path): Row[] {
  const parts = partsOf(value);
  if (parts.length > 0) return parts.flatMap(([step, part]) => unchanged(part, [...path, step]));
  if (value === null) return [];
  return [
    { path: formatPath(path), edit: "same", before: null, after: show(value), forcesReplacement: false },
  ];
}

function show(value: Value): Shown | null {
  if (value === null) return null;
  if (value === UNKNOWN) return { kind: "unknown", text: "known after apply" };
  if (value === SENSITIVE) return { kind: "sensitive", text: "sensitive value" };
  if (typeof value === "string") return { kind: "string", text: value };
  return { kind: "literal", text: literal(value) };
}

/** A list or struct is a leaf only when it is empty, or when the other side is of another kind. */
function literal(value: Value): string {
  if (value === UNKNOWN) return "(known after apply)";
  const parts = partsOf(value);
  if (parts.length === 0) return toJson(value);
  if (Array.isArray(value)) return `[${parts.map(([, part]) => literal(part)).join(", ")}]`;
  return `{${parts.map(([name, part]) => `${formatPath([name])}: ${literal(part)}`).join(", ")}}`;
}

/** Only for text that changes into other text, one of them of several lines. */
function linesOf(before: Value, after: Value): Row["lines"] {
  if (typeof before !== "string" || typeof after !== "string") return undefined;
  if (!before.trimEnd().includes("\n") && !after.trimEnd().includes("\n")) return undefined;
  const split = (text: string) => ({ value: text.split("\n"), sensitive: [] });
  const lines = diff(split(before), split(after));
  return (lines.kind === "list" ? lines.elements : []).flatMap((line) => {
    if (line.kind !== "leaf") return [];
    const as = (edit: "add" | "remove" | "same", text: Value) =>
      typeof text === "string" ? [{ edit, text }] : [];
    return line.change === "same"
      ? as("same", line.after)
      : [...as("remove", line.before), ...as("add", line.after)];
  });
}
