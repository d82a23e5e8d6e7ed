import { Encoder, ExtData } from "@msgpack/msgpack";
import {
  ExactNumber,
  holdsOneObject,
  isAttributes,
  isList,
  isNested,
  typeOfPart,
  UNKNOWN,
  type Path,
  type Type,
  type Value,
} from "../../../kernel/index.ts";
import { MAX_DEPTH } from "./conform.ts";
import { absent, inferType, isDynamicBlock, mapRecord, own, typeFromWire, type WireType } from "./types.ts";

/** The type that a provider gave to this dynamic value, if it is one that came from the provider. */
export type TypeRecall = (path: Path, value: Value) => WireType | undefined;

const encoder = new Encoder({ maxDepth: 2 * MAX_DEPTH });
const UNKNOWN_ON_WIRE = new ExtData(0, Uint8Array.of(0));

/** The msgpack form of a value of this type. Attributes that the type lacks are left out. */
export function encode(root: Type, whole: Value, recall?: TypeRecall): Uint8Array {
  const path: (string | number)[] = [];

  function write(type: Type, value: Value): unknown {
    if (value === null) return null;
    if (value === UNKNOWN) return UNKNOWN_ON_WIRE;
    if (type === "dynamic" || (isNested(type) && isDynamicBlock(type))) {
      const actual = recall?.(path, value) ?? inferType(value);
      return [Buffer.from(JSON.stringify(actual)), write(typeFromWire(actual), value)];
    }
    // As a double, 0.1 would reach the provider as 0.1000000000000000055…; decimal text is exact.
    if (typeof value === "number") return (value | 0) === value ? value : String(value);
    if (value instanceof ExactNumber) return value.text;
    if (isList(value)) return value.map((part, i) => writePart(type, i, part));
    if (!isAttributes(value)) return value;

    const isObject =
      typeof type === "object" && (type.kind === "object" || (isNested(type) && holdsOneObject(type)));
    const names: Readonly<Record<string, unknown>> = isObject ? type.attributes : value;
    return mapRecord(names, (_, name) => writePart(type, name, own(value, name)));
  }

  function writePart(parent: Type, step: string | number, part: Value | undefined): unknown {
    const type = typeOfPart(parent, step) ?? "dynamic";
    path.push(step);
    const written = write(type, part ?? absent(type));
    path.pop();
    return written;
  }

  return encoder.encode(write(root, whole));
}
