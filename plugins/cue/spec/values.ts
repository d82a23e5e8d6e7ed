import {
  byFirstStep,
  coversWhole,
  ExactNumber,
  isList,
  marksOf,
  parseNumber,
  secretPaths,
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
  if (!found.secrets) return { value, sensitive: NO_PATHS };
  const [sensitive, echoes] = [pathsOf("secret", data, []), pathsOf("echo", data, [])];
  return echoes.length > 0 ? { value, ...marksOf(sensitive, echoes) } : { value, sensitive };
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

function pathsOf(secrecy: cue.Secrecy, data: cue.HostData, path: Path): Path[] {
  if (data instanceof cue.Secret)
    return data.secrecy === secrecy ? [path] : pathsOf(secrecy, data.value, path);
  if (!cue.isList(data) && !cue.isStruct(data)) return [];
  return [...data.entries()].flatMap(([step, part]) => pathsOf(secrecy, part, [...path, step]));
}

export function toCue(marked: Marked): cue.HostData {
  return hiding(marked.value, secretPaths(marked), marked.echoes ?? NO_PATHS);
}

function hiding(value: Value, secret: readonly Path[], echoes: readonly Path[]): cue.HostData {
  if (secret.length + echoes.length === 0) return openly(value);
  if (coversWhole(secret)) return new cue.Secret(openly(value));
  if (coversWhole(echoes)) return new cue.Secret(hiding(value, secret, NO_PATHS), "echo");
  const [secretIn, echoesIn] = [byFirstStep(secret), byFirstStep(echoes)];
  return withParts(value, (part, step) =>
    hiding(part, secretIn.get(step) ?? NO_PATHS, echoesIn.get(step) ?? NO_PATHS),
  );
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
