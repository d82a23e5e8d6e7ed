import {
  formatPath,
  isAttributes,
  isList,
  mapParts,
  SENSITIVE,
  toJson,
  UNKNOWN,
  type Attributes,
  type Value,
} from "../../kernel/host.ts";

// Values are printed as CUE, so that they can be pasted into a spec.

const NOT_YET = "(known after apply)";
export const INDENT = "    ";

export function label(name: string): string {
  return `${formatPath([name])}:`;
}

export function inline(value: Value): string {
  if (value === UNKNOWN) return NOT_YET;
  if (value === SENSITIVE) return SENSITIVE;
  if (isList(value)) return `[${value.map(inline).join(", ")}]`;
  if (!isAttributes(value)) return toJson(value);
  return `{${Object.entries(value)
    .map(([name, part]) => `${label(name)} ${inline(part)}`)
    .join(", ")}}`;
}

/** `head` and `tail` go before the first line and after the last. */
export function valueLines(value: Value, head = "", tail = ""): string[] {
  const isFlat =
    isList(value) &&
    value.every((part) => !isList(part) && !isAttributes(part)) &&
    inline(value).length <= 80;
  const block = (open: string, lines: string[], close: string) =>
    lines.length === 0
      ? [head + open + close + tail]
      : [head + open, ...lines.map((line) => INDENT + line), close + tail];

  if (isAttributes(value)) return block("{", fieldLines(value), "}");
  if (isList(value) && !isFlat)
    return block(
      "[",
      value.flatMap((part) => valueLines(part, "", ",")),
      "]",
    );
  return [head + inline(value) + tail];
}

export function fieldLines(fields: Attributes): string[] {
  return Object.entries(fields).flatMap(([name, value]) => valueLines(value, `${label(name)} `));
}

/** For JSON that has no other place to say what is unknown. */
export function withUnknownsNamed(value: Value): Value {
  return value === UNKNOWN ? NOT_YET : mapParts(value, withUnknownsNamed);
}

/** Pads each column but the last to its widest cell. */
export function table(rows: readonly (readonly string[])[]): string[] {
  const widths: number[] = [];
  for (const row of rows)
    for (const [i, cell] of row.entries()) widths[i] = Math.max(widths[i] ?? 0, cell.length);
  return rows.map((row) =>
    row
      .map((cell, i) => cell.padEnd(widths[i] ?? 0))
      .join("  ")
      .trimEnd(),
  );
}
