import { matchElements } from "./pairing.ts";
import { byFirstStep, coversWhole } from "./planned.ts";
import type { Block, Type } from "./schema.ts";
import { isSet, typeOfObject, typeOfPart } from "./types.ts";
import { isAttributes, isList, mapParts, partOf } from "./value.ts";
import type { Attributes, Path, Value } from "./value.ts";
import { essence, isAlike } from "./differences.ts";

/** `base`, changed as `before` was changed to give `after`. Wherever else `base` differs, it still does. */
export function merge(schema: Block, base: Attributes, before: Attributes, after: Attributes): Attributes {
  return before === after ? base : mergeFields(typeOfObject(schema), base, before, after);
}

function mergeValue(type: Type | undefined, base: Value, before: Value, after: Value): Value {
  if (isAlike(before, after, type)) return base;
  if (isAlike(base, before, type)) return after;

  const sides = [base, before, after];
  if (sides.every((side) => side === null || isAttributes(side)))
    return mergeFields(type, fieldsOf(base), fieldsOf(before), fieldsOf(after));
  if (sides.every((side) => side === null || isList(side)))
    return mergeElements(type, elementsOf(base), elementsOf(before), elementsOf(after));
  return after;
}

const fieldsOf = (value: Value): Attributes => (isAttributes(value) ? value : {});
const elementsOf = (value: Value): readonly Value[] => (isList(value) ? value : []);

function mergeFields(type: Type | undefined, ...sides: [Attributes, Attributes, Attributes]): Attributes {
  const fields = [...new Set(sides.flatMap(Object.keys))].flatMap((name): [string, Value][] => {
    const [mine, was, is] = sides.map((side): Value | undefined => partOf(side, name));
    if (is === undefined && was !== undefined) return [];
    const merged = mergeValue(typeOfPart(type, name), mine ?? null, was ?? null, is ?? null);
    return mine === undefined && was !== undefined && merged === null ? [] : [[name, merged]];
  });
  return Object.fromEntries(fields);
}

function mergeElements(
  type: Type | undefined,
  base: readonly Value[],
  before: readonly Value[],
  after: readonly Value[],
): Value[] {
  if (!isSet(type) && base.length === before.length && before.length === after.length)
    return base.map((mine, i) => mergeValue(typeOfPart(type, i), mine, before[i] ?? null, after[i] ?? null));

  const elementType = typeOfPart(type, 0);
  const essenceOf = (element: Value) => essence(element, elementType);
  const [inBefore, inAfter] = [new Set(before.map(essenceOf)), new Set(after.map(essenceOf))];
  const left = before.filter((element) => !inAfter.has(essenceOf(element)));
  const came = after.filter((element) => !inBefore.has(essenceOf(element)));
  const untouched = base.filter((mine) => inBefore.has(essenceOf(mine)) && inAfter.has(essenceOf(mine)));
  const own = base.filter((mine) => !inBefore.has(essenceOf(mine)) && !inAfter.has(essenceOf(mine)));

  // One element may have been changed on both sides, as a rule that gains an address from each.
  const inBase = new Set(base.map(essenceOf));
  const contested = left.filter((element) => !inBase.has(essenceOf(element)));
  const successors = new Map(matchElements(contested, came));
  const [merged, superseded] = [[...came], new Set<number>()];
  for (const [mine, was] of matchElements(own, contested)) {
    const is = successors.get(was);
    if (is === undefined) continue;
    merged[is] = mergeValue(elementType, own[mine] ?? null, contested[was] ?? null, came[is] ?? null);
    superseded.add(mine);
  }
  return [...untouched, ...own.filter((_, i) => !superseded.has(i)), ...withoutStrays(merged, base, before)];
}

/**
 * A provider may gather the items of like elements, as it does the addresses of rules for one port. So an
 * element that is new may hold items that only `before` had, and that must stay out of `base`.
 */
function withoutStrays(
  elements: readonly Value[],
  base: readonly Value[],
  before: readonly Value[],
): Value[] {
  const itemsIn = (side: readonly Value[]) =>
    side
      .filter(isAttributes)
      .flatMap((element) =>
        Object.entries(element).flatMap(([name, part]) => elementsOf(part).map(itemKey(element, name))),
      );
  const known = new Set(itemsIn(base));
  const strays = new Set(itemsIn(before).filter((item) => !known.has(item)));

  return elements.flatMap((element): Value[] => {
    if (!isAttributes(element) || !itemsIn([element]).some((item) => strays.has(item))) return [element];
    const rest = mapParts(element, (part, name) => {
      const keyOf = itemKey(element, name);
      return isList(part) ? part.filter((item) => !strays.has(keyOf(item))) : part;
    });
    return itemsIn([rest]).length > 0 ? [rest] : [];
  });
}

/** Names an item of one of an element's lists, together with the plain values of that element. */
function itemKey(element: Attributes, name: string | number): (item: Value) => string {
  const plain = essence(
    mapParts(element, (part) => (isList(part) ? null : part)),
    undefined,
  );
  return (item) => `${plain} ${name} ${essence(item, undefined)}`;
}

/** `target`, with what `source` has at these paths, or lacks. None of them may lead into a set. */
export function withParts(target: Attributes, source: Attributes, paths: readonly Path[]): Attributes {
  return withPartsOf(target, source, paths) as Attributes;
}

function withPartsOf(target: Value | undefined, source: Value | undefined, paths: readonly Path[]) {
  if (paths.length === 0) return target;
  if (coversWhole(paths)) return source;
  const inner = byFirstStep(paths);
  const partAt = (step: string | number): Value | undefined =>
    withPartsOf(partOf(target, step), partOf(source, step), inner.get(step) ?? []);

  if (isList(target)) return target.map((element, i) => partAt(i) ?? element);
  if (!isAttributes(target) && (target ?? null) !== null) return target;
  const names = new Set([...Object.keys(target ?? {}), ...inner.keys()]);
  const fields = [...names].map((name) => [name, partAt(name)] as const);
  return Object.fromEntries(fields.filter(([, part]) => part !== undefined)) as Attributes;
}
