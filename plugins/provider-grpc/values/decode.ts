import { Decoder, ExtData } from "@msgpack/msgpack";
import {
  canonicalSet,
  ExactNumber,
  formatPath,
  holdsOneObject,
  parseJson,
  parseNumber,
  PravoError,
  typeOfObject,
  UNKNOWN,
  type Diagnostic,
  type Path,
  type Type,
  type Value,
} from "../../../kernel/index.ts";
import { absent, isDynamicBlock, mapRecord, own, typeFromWire, type WireType } from "./types.ts";

/** A value alone does not say whether it is a list, a set or a tuple, so its type is kept beside it. */
export type DynamicType = readonly [path: Path, type: WireType];

export interface Decoded {
  readonly value: Value;
  readonly dynamicTypes: readonly DynamicType[];
}

export interface Encoded {
  readonly msgpack: Uint8Array;
  readonly json?: Uint8Array;
}

/** Hears of each malformed part, which is then left out, so that the rest of an object is not lost with it. */
export type Salvage = (fault: Diagnostic) => void;

/** The decoder refuses the key `__proto__`, so that key passes through it as text that UTF-8 cannot hold. */
const PROTO = "\ud800";

const text = (bytes: Uint8Array, start = 0, length = bytes.length) =>
  Buffer.from(bytes.buffer, bytes.byteOffset + start, length).toString();

const decoder = new Decoder({
  useBigInt64: true,
  // Its own decoding of a long string drops a leading byte-order mark.
  rawStrings: true,
  keyDecoder: {
    canBeCached: (length) => length === "__proto__".length,
    decode: (bytes, start, length) => text(bytes, start, length).replace("__proto__", PROTO),
  },
});

/** What a provider sent, with sets in order, null blocks empty and write-only attributes null. */
export function decode(root: Type, encoded: Encoded | null, salvage?: Salvage): Decoded {
  const path: (string | number)[] = [];
  const dynamicTypes: [(string | number)[], WireType][] = [];

  function read(type: Type, raw: unknown): Value {
    if (raw === null || raw === undefined) return absent(type);
    if (raw instanceof ExtData) return UNKNOWN;
    if (type === "string") return string(raw).normalize();
    if (type === "number") return number(raw);
    if (type === "bool") return typeof raw === "boolean" ? raw : malformed("a bool");
    if (type === "dynamic") return dynamic(raw);

    switch (type.kind) {
      case "nested": {
        if (isDynamicBlock(type)) return dynamic(raw);
        if (!holdsOneObject(type)) return collection(type.nesting, typeOfObject(type), raw);
        const fields = record(raw);
        return mapRecord(type.attributes, (part, name) =>
          part.writeOnly ? null : readPart(part.type, name, own(fields, name)),
        );
      }
      case "object": {
        const fields = record(raw);
        return mapRecord(type.attributes, (part, name) => readPart(part, name, own(fields, name)));
      }
      case "tuple":
        return type.elements.map((element, i) => readPart(element, i, list(raw)[i]));
      default:
        return collection(type.kind, type.element, raw);
    }
  }

  function readPart(type: Type, step: string | number, raw: unknown): Value {
    path.push(step);
    const value = salvage ? readOrOmit(type, () => raw, salvage) : read(type, raw);
    path.pop();
    return value;
  }

  function readOrOmit(type: Type, raw: () => unknown, report: Salvage): Value {
    const noted = dynamicTypes.length;
    try {
      return read(type, raw());
    } catch (error) {
      dynamicTypes.length = noted;
      const said = error instanceof PravoError ? error.diagnostics[0] : undefined;
      report(said ?? fault("a well-formed value"));
      return absent(type);
    }
  }

  function collection(kind: string, element: Type, raw: unknown): Value {
    if (kind === "map") {
      const fields = record(raw);
      const keys = Object.keys(fields).sort();
      return Object.fromEntries(keys.map((key) => [key, readPart(element, key, fields[key])]));
    }
    const noted = dynamicTypes.length;
    const elements = list(raw).map((part, i) => readPart(element, i, part));
    if (kind === "list") return elements;

    const set = canonicalSet(elements);
    for (const [at] of dynamicTypes.slice(noted))
      at[path.length] = set.indexOf(elements[Number(at[path.length])] ?? null);
    return set;
  }

  function dynamic(raw: unknown): Value {
    const [type, value] = Array.isArray(raw)
      ? [JSON.parse(string(raw[0])) as WireType, raw[1] as unknown]
      : [record(raw).type as WireType, record(raw).value];
    dynamicTypes.push([[...path], type]);
    return read(typeFromWire(type), value);
  }

  function string(raw: unknown): string {
    if (raw instanceof Uint8Array) return text(raw);
    return typeof raw === "string" ? raw : malformed("a string");
  }

  function number(raw: unknown): Value {
    if (raw instanceof ExactNumber || Number.isSafeInteger(raw)) return raw as Value;
    if (typeof raw === "bigint") return parseNumber(String(raw));
    if (typeof raw !== "number") return parseNumber(string(raw));
    if (!Number.isFinite(raw)) return malformed("a finite number");
    return parseNumber(String(Number.isInteger(raw) ? BigInt(raw) : raw));
  }

  const list = (raw: unknown): readonly unknown[] => (Array.isArray(raw) ? raw : malformed("a list"));

  function record(raw: unknown): Readonly<Record<string, unknown>> {
    if (Object.getPrototypeOf(raw) !== Object.prototype) return malformed("an object");
    const fields = raw as Record<string, unknown>;
    if (!(PROTO in fields)) return fields;
    const { [PROTO]: escaped, ...others } = fields;
    return { ...others, ["__proto__"]: escaped };
  }

  function fault(wanted: string): Diagnostic {
    return {
      summary: `the provider sent something other than ${wanted} for ${formatPath(path) || "an object"}`,
      next: "This is a bug in the provider. Report it to its authors.",
    };
  }

  function malformed(wanted: string): never {
    throw new PravoError("failed", fault(wanted));
  }

  const value = salvage ? readOrOmit(root, () => parse(encoded), salvage) : read(root, parse(encoded));
  return { value, dynamicTypes };
}

function parse(encoded: Encoded | null): unknown {
  if (encoded?.msgpack.length) return decoder.decode(encoded.msgpack);
  return encoded?.json?.length ? parseJson(text(encoded.json)) : null;
}
