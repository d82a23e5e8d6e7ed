import { ensure } from "./collections.ts";
import { equal, isAttributes, isList, isWhollyKnown, mapParts, partOf, partsOf, UNKNOWN } from "./value.ts";
import type { Marked, Path, Value } from "./value.ts";

/** A marked value as a plan holds it: null stands in for each unknown, so that it is plain JSON. */
export interface Planned<T extends Value = Value> extends Marked<T> {
  readonly unknown: readonly Path[];
}

export function toPlanned<T extends Value>({ value, sensitive, echoes }: Marked<T>): Planned<T> {
  const unknown: Path[] = [];
  function strip(part: Value, path: Path): Value {
    if (part !== UNKNOWN)
      return isWhollyKnown(part) ? part : mapParts(part, (inner, step) => strip(inner, [...path, step]));
    unknown.push(path);
    return null;
  }
  return { value: strip(value, []) as T, sensitive, echoes, unknown };
}

export function fromPlanned<T extends Value>({ value, sensitive, echoes, unknown }: Planned<T>): Marked<T> {
  return { value: replaceAt(value, unknown, () => UNKNOWN) as T, sensitive, echoes };
}

const NO_GROUPS = new Map<never, never>();

/** `paths` as seen from each direct part of a value. */
export function byFirstStep(paths: readonly Path[]): ReadonlyMap<string | number, Path[]> {
  if (paths.length === 0) return NO_GROUPS;
  const groups = new Map<string | number, Path[]>();
  for (const [step, ...rest] of paths) if (step !== undefined) ensure(groups, step, () => []).push(rest);
  return groups;
}

export function coversWhole(paths: readonly Path[]): boolean {
  return paths.some((path) => path.length === 0);
}

/** A copy of `value` with the parts at `paths` replaced. Paths that lead nowhere are ignored. */
export function replaceAt(value: Value, paths: readonly Path[], replace: (part: Value) => Value): Value {
  if (paths.length === 0) return value;
  if (coversWhole(paths)) return replace(value);
  const inner = byFirstStep(paths);
  return mapParts(value, (part, step) => replaceAt(part, inner.get(step) ?? [], replace));
}

/** Where `actual` departs from what was known in `shown`; undefined if it only fills in unknowns. */
export function departure(shown: Value, actual: Value | undefined): Path | undefined {
  if (shown === UNKNOWN || equal(shown, actual)) return undefined;
  if (isList(shown) && isList(actual)) {
    const inPlace = shown.length === actual.length ? departureOfParts(shown, actual) : [];
    return inPlace && !isSameSet(shown, actual) ? inPlace : undefined;
  }
  if (!isAttributes(shown) || !isAttributes(actual)) return [];
  const added = Object.keys(actual).find((name) => !Object.hasOwn(shown, name));
  return added === undefined ? departureOfParts(shown, actual) : [added];
}

function departureOfParts(shown: Value, actual: Value): Path | undefined {
  for (const [step, part] of partsOf(shown)) {
    const path = departure(part, partOf(actual, step));
    if (path) return [step, ...path];
  }
  return undefined;
}

/** Once known, the elements of a set may sort otherwise, or turn out to be the same one. */
function isSameSet(shown: readonly Value[], actual: readonly Value[]): boolean {
  if (isWhollyKnown(shown) || actual.length > shown.length) return false;
  return (
    shown.every((element) => actual.some((other) => !departure(element, other))) &&
    actual.every((other) => shown.some((element) => !departure(element, other)))
  );
}
