import { ExactNumber } from "./number.ts";
import { isAttributes, isList, isWhollyKnown, UNKNOWN, type Attributes, type Value } from "./value.ts";

/** The one order in which a set is kept. Equal elements merge, unless an unknown may yet tell them apart. */
export function canonicalSet(elements: readonly Value[]): Value[] {
  return elements
    .toSorted(compare)
    .filter(
      (element, i, all) => i === 0 || compare(element, all[i - 1] ?? null) !== 0 || !isWhollyKnown(element),
    );
}

/** True of every set. The order of such a list follows from its elements, and says nothing of its own. */
export function isInSetOrder(elements: readonly Value[]): boolean {
  return elements.every((element, i) => i === 0 || compare(elements[i - 1] ?? null, element) <= 0);
}

function compare(a: Value, b: Value): number {
  if (typeof a === "string" && typeof b === "string") return order(a, b);
  if (isNumber(a) && isNumber(b)) return order(Number(a), Number(b)) || compareDigits(String(a), String(b));
  if (isList(a) && isList(b)) return compareLists(a, b);
  if (isAttributes(a) && isAttributes(b)) return compareLists(flatten(a), flatten(b));
  return rank(a) - rank(b);
}

const order = <T extends string | number>(a: T, b: T) => (a < b ? -1 : Number(a > b));

const isNumber = (value: Value) => typeof value === "number" || value instanceof ExactNumber;

/** For numbers so close that they round to one double. */
const compareDigits = (a: string, b: string) => (a.startsWith("-") ? order(b, a) : order(a, b));

function compareLists(a: readonly Value[], b: readonly Value[]): number {
  for (let i = 0; i < a.length && i < b.length; i++) {
    const difference = compare(a[i] ?? null, b[i] ?? null);
    if (difference !== 0) return difference;
  }
  return a.length - b.length;
}

function flatten(attributes: Attributes): Value[] {
  return Object.keys(attributes)
    .sort()
    .flatMap((name) => [name, attributes[name] ?? null]);
}

function rank(value: Value): number {
  if (typeof value === "boolean") return Number(value);
  if (isNumber(value)) return 2;
  if (typeof value === "string") return 3;
  if (value === null) return 6;
  if (value === UNKNOWN) return 7;
  return isList(value) ? 4 : 5;
}
