import { ExactNumber } from "./number.ts";

/** Stands for a value that a provider decides during apply. */
export const UNKNOWN: unique symbol = Symbol.for("pravo.unknown");

/** The one value type that crosses every port. Sets are lists, and maps are attributes. */
export type Value =
  null | boolean | string | number | ExactNumber | typeof UNKNOWN | readonly Value[] | Attributes;

export interface Attributes {
  readonly [name: string]: Value;
}

/** The way from a value to a part of it. Empty for the value itself. */
export type Path = readonly (string | number)[];

/** A value, with the parts of it that are secret. All that lies under a secret part is secret. */
export interface Marked<T extends Value = Value> {
  readonly value: T;
  readonly sensitive: readonly Path[];
  /**
   * Those of `sensitive` that are masked only because a secret was found in them, or in what they are made from.
   * That may be chance, so it must decide nothing but what is shown.
   */
  readonly echoes?: readonly Path[];
}

export type Marks = Omit<Marked, "value">;

export function isList(value: unknown): value is readonly Value[] {
  return Array.isArray(value);
}

export function isAttributes(value: unknown): value is Attributes {
  return typeof value === "object" && value !== null && !isList(value) && !(value instanceof ExactNumber);
}

/** The direct parts of a list or of attributes; none for a scalar. */
export function partsOf(value: Value): [step: string | number, part: Value][] {
  if (isList(value)) return [...value.entries()];
  return isAttributes(value) ? Object.entries(value) : [];
}

/** Null, or an empty string, list or struct. */
export function isBlank(value: Value): boolean {
  if (isList(value) || isAttributes(value)) return Object.keys(value).length === 0;
  return value === null || value === "";
}

/** A copy of `value` with each direct part replaced; a scalar comes back as it is. */
export function mapParts(value: Value, replace: (part: Value, step: string | number) => Value): Value {
  if (isList(value)) return value.map(replace);
  if (!isAttributes(value)) return value;
  // Spreading first keeps a key named __proto__ an ordinary one.
  const copy: Record<string, Value> = { ...value };
  for (const name in copy) copy[name] = replace(copy[name] as Value, name);
  return copy;
}

/** Undefined where there is no such part. Every part of an unknown is unknown. */
export function partOf(value: Value | undefined, step: string | number): Value | undefined {
  if (value === UNKNOWN) return UNKNOWN;
  if (typeof step === "number") return isList(value) ? value[step] : undefined;
  return isAttributes(value) && Object.hasOwn(value, step) ? value[step] : undefined;
}

export function valueAt(value: Value, path: Path): Value | undefined {
  return path.reduce<Value | undefined>(partOf, value);
}

export function isWhollyKnown(value: Value): boolean {
  if (value === UNKNOWN) return false;
  return (
    typeof value !== "object" ||
    value === null ||
    Object.values<Value>(value as Attributes).every(isWhollyKnown)
  );
}

/** Structural equality, in which an unknown equals an unknown and the order of a list counts. */
export function equal(a: Value | undefined, b: Value | undefined): boolean {
  if (a === b) return true;
  if (a instanceof ExactNumber) return b instanceof ExactNumber && a.text === b.text;
  if (isList(a)) return isList(b) && a.length === b.length && a.every((part, i) => equal(part, b[i]));
  if (!isAttributes(a) || !isAttributes(b)) return false;
  const names = Object.keys(a);
  return names.length === Object.keys(b).length && names.every((name) => equal(a[name], partOf(b, name)));
}

export function startsWith(path: Path, prefix: Path): boolean {
  return prefix.length <= path.length && prefix.every((step, i) => step === path[i]);
}
