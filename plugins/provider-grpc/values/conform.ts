import {
  canonicalSet,
  count,
  ExactNumber,
  holdsOneObject,
  isAttributes,
  isList,
  isSet,
  isWhollyKnown,
  mapParts,
  parseNumber,
  typeOfObject,
  UNKNOWN,
  type Attribute,
  type Attributes,
  type Block,
  type Diagnostic,
  type Nested,
  type Path,
  type Type,
  type Value,
} from "../../../kernel/index.ts";
import { absent, mapRecord, own } from "./types.ts";

export const MAX_DEPTH = 200;

const DECIMAL = /^[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[+-]?\d{1,4})?$/i;

/**
 * Turns what a spec sets into the object that a provider expects: every attribute present, and each of the
 * declared type. The mistakes never quote a value, since it may be a secret.
 */
export function conform(block: Block, config: Attributes): { value: Attributes; mistakes: Diagnostic[] } {
  const mistakes: Diagnostic[] = [];

  function refuse(path: Path, summary: string): Value {
    mistakes.push({ summary, path });
    return UNKNOWN;
  }

  const mismatch = (path: Path, wanted: string, found: Value) =>
    refuse(path, `expected ${wanted}, found ${describe(found)}`);

  function convert(type: Type, value: Value, path: Path): Value {
    if (value === null || value === UNKNOWN) return value;
    if (path.length > MAX_DEPTH) return refuse(path.slice(0, 1), `nested more than ${MAX_DEPTH} levels deep`);
    if (type === "dynamic") {
      if (typeof value === "string") return value.normalize();
      return mapParts(value, (part, step) => convert(type, part, [...path, step]));
    }
    if (typeof type === "string") return scalar(type, value) ?? mismatch(path, `a ${type}`, value);

    switch (type.kind) {
      case "nested":
        if (holdsOneObject(type)) return object(type.attributes, value, path, attribute);
        return counted(type, collection(type, typeOfObject(type), value, path), path);
      case "object":
        return object(type.attributes, value, path, convert);
      case "tuple":
        if (!isList(value) || value.length !== type.elements.length)
          return mismatch(path, `a list of ${count(type.elements.length, "element")}`, value);
        return type.elements.map((element, i) => convert(element, value[i] ?? null, [...path, i]));
      default:
        return collection(type, type.element, value, path);
    }
  }

  function collection(type: Exclude<Type, string>, element: Type, value: Value, path: Path): Value {
    const isBlock = type.kind === "nested" && type.isBlock;
    const each = (part: Value, step: string | number) =>
      isBlock && part === null
        ? mismatch([...path, step], "a struct", part)
        : convert(element, part, [...path, step]);

    if ((type.kind === "nested" ? type.nesting : type.kind) === "map") {
      if (!isAttributes(value)) return mismatch(path, "a struct", value);
      return Object.fromEntries(
        Object.entries(value).map(([key, part]) => [key.normalize(), each(part, key)]),
      );
    }
    if (!isList(value)) return mismatch(path, "a list", value);
    return isSet(type) ? canonicalSet(value.map(each)) : value.map(each);
  }

  function counted({ minItems = 0, maxItems = Infinity, nesting }: Nested, value: Value, path: Path): Value {
    if (!isList(value)) return value;
    const mayShrink = nesting === "set" && !isWhollyKnown(value);
    if (value.length < minItems)
      return refuse(path, `expected at least ${count(minItems, "element")}, found ${value.length}`);
    if (value.length > maxItems && !mayShrink)
      return refuse(path, `expected at most ${count(maxItems, "element")}, found ${value.length}`);
    return value;
  }

  function object<T>(
    declared: Readonly<Record<string, T>>,
    value: Value,
    path: Path,
    each: (declaration: T, part: Value, path: Path) => Value,
  ): Value {
    if (!isAttributes(value)) return mismatch(path, "a struct", value);
    for (const name of Object.keys(value))
      if (!Object.hasOwn(declared, name)) refuse([...path, name], "the provider declares no such attribute");
    return mapRecord(declared, (declaration, name) =>
      each(declaration, own(value, name) ?? null, [...path, name]),
    );
  }

  function attribute({ type, required, optional }: Attribute, value: Value, path: Path): Value {
    if (value === null) return required ? refuse(path, "a value is required") : absent(type);
    if (!required && !optional) return refuse(path, "the provider computes this, so a spec cannot set it");
    return convert(type, value, path);
  }

  return { value: convert(typeOfObject(block), config, []) as Attributes, mistakes };
}

/** Terraform's conversions, which providers rely on: some declare a flag or a number as a string. */
function scalar(type: "string" | "number" | "bool", value: Value): Value | undefined {
  const isNumber = typeof value === "number" || value instanceof ExactNumber;
  switch (type) {
    case "string":
      if (typeof value === "string") return value.normalize();
      return isNumber || typeof value === "boolean" ? String(value) : undefined;
    case "number":
      if (isNumber) return value;
      return typeof value === "string" && DECIMAL.test(value) ? parseNumber(value) : undefined;
    case "bool":
      if (typeof value === "boolean") return value;
      return value === "true" || value === "false" ? value === "true" : undefined;
  }
}

function describe(value: Value): string {
  if (value === null) return "null";
  if (isList(value)) return `a list of ${count(value.length, "element")}`;
  if (isAttributes(value)) return "a struct";
  if (typeof value === "boolean") return "a bool";
  return typeof value === "string" ? "a string" : "a number";
}
