import { extendPath } from "../runtime/paths.ts";

/** In the values of a scene, stands for one that a provider decides during apply. */
export const unknown: unique symbol = Symbol("unknown");

export function unknownsIn(value: unknown, path = ""): string[] {
  if (value === unknown) return [path];
  if (typeof value !== "object" || value === null) return [];
  const parts: [string | number, unknown][] = Array.isArray(value)
    ? [...value.entries()]
    : Object.entries(value);
  return parts.flatMap(([step, part]) => unknownsIn(part, extendPath(path, step)));
}

/** As JSON, with every digit of a BigInt, and null for an unknown. */
export function encode(value: unknown): string {
  if (value === unknown || value === undefined) return "null";
  if (typeof value === "bigint") return String(value);
  if (typeof value !== "object" || value === null) return JSON.stringify(value);
  if (Array.isArray(value)) return `[${value.map(encode).join()}]`;
  const fields = Object.entries(value).map(([name, part]) => `${JSON.stringify(name)}:${encode(part)}`);
  return `{${fields.join()}}`;
}
