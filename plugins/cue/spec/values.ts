import {
  ExactNumber,
  isList,
  parseNumber,
  UNKNOWN,
  type Marked,
  type Path,
  type Value,
} from "../../../kernel/index.ts";
import * as cue from "../eval/data.ts";
import { Decimal } from "../eval/decimal.ts";

const NO_PATHS: readonly Path[] = [];

/** Bytes become base64, as in `cue export`. */
export function fromCue(data: cue.HostData): Marked {
  const found = { secrets: false };
  const value = convert(data, found);
  return { value, sensitive: found.secrets ? secretPaths(data, []) : NO_PATHS };
}

function convert(data: cue.HostData, found: { secrets: boolean }): Value {
  if (data === null || typeof data === "string" || typeof data === "boolean") return data;
  if (data === cue.UNKNOWN) return UNKNOWN;
  if (typeof data === "bigint")
    return Number.isSafeInteger(Number(data)) ? Number(data) : parseNumber(String(data));
  if (cue.isStruct(data)) {
    let attributes: Record<string, Value> = {};
    for (const [name, field] of data) {
      // Assigning to this one name would set the prototype.
      if (name === "__proto__") attributes = { ...attributes, [name]: convert(field, found) };
      else attributes[name] = convert(field, found);
    }
    return attributes;
  }
  if (cue.isList(data)) return data.map((element) => convert(element, found));
  if (data instanceof Decimal) return parseNumber(`${data.coefficient}e${data.exponent}`);
  if (data instanceof Uint8Array) return Buffer.from(data).toString("base64");
  found.secrets = true;
  return convert(data.value, found);
}

function secretPaths(data: cue.HostData, path: Path): Path[] {
  if (data instanceof cue.Secret) return [path];
  if (!cue.isList(data) && !cue.isStruct(data)) return [];
  return [...data.entries()].flatMap(([step, part]) => secretPaths(part, [...path, step]));
}

export function toCue({ value, sensitive }: Marked): cue.HostData {
  if (sensitive.length === 0) return openly(value);
  if (sensitive.some((path) => path.length === 0)) return new cue.Secret(openly(value));
  const below = new Map<unknown, Path[]>();
  for (const [step, ...rest] of sensitive) if (!below.get(step)?.push(rest)) below.set(step, [rest]);
  return withParts(value, (part, step) => toCue({ value: part, sensitive: below.get(step) ?? NO_PATHS }));
}

const openly = (value: Value): cue.HostData => withParts(value, openly);

function withParts(
  value: Value,
  convert: (part: Value, step: string | number) => cue.HostData,
): cue.HostData {
  if (value === UNKNOWN) return cue.UNKNOWN;
  if (typeof value === "number" && Number.isSafeInteger(value)) return BigInt(value);
  if (typeof value === "number" || value instanceof ExactNumber) {
    const text = String(value);
    return /^-?\d+$/.test(text) ? BigInt(text) : Decimal.parse(text);
  }
  if (value === null || typeof value !== "object") return value;
  if (isList(value)) return value.map(convert);
  const fields = new Map<string, cue.HostData>();
  for (const name in value) fields.set(name, convert(value[name] ?? null, name));
  return fields;
}

export function unwrapped(data: cue.HostData): Exclude<cue.HostData, cue.Secret> {
  return data instanceof cue.Secret ? unwrapped(data.value) : data;
}
