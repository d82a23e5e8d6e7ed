import { ensure } from "./collections.ts";
import { toJson } from "./json.ts";
import { commonItems, type Match } from "./sequences.ts";
import { isAttributes, isBlank, isList, partsOf, UNKNOWN, type Value } from "./value.ts";

// Which element of a list became which. In a set, an element's place says nothing of that.

/** Two elements are one, changed, if they have this share of their traits in common. */
const ALIKE = 0.5;
/** A trait that more elements have suggests no partner, so that no element is compared with all the others. */
const MOST_HOLDERS = 12;

/** How much a field of this name says of which element it is in. */
export type Weighing = (name: string) => number;

/** A name counts for more than all else in a small element. */
const byName: Weighing = (name) => (/^(?:id|name|key)$/i.test(name) ? 6 : 1);

/** In the order of `after`. */
export function matchElements(before: readonly Value[], after: readonly Value[], weigh = byName): Match[] {
  const matches = commonItems(before.map(exactText), after.map(exactText));
  for (const match of [matchEqual, matchAlike]) {
    const [left, right] = [new Map(before.entries()), new Map(after.entries())];
    for (const [i, j] of matches) {
      left.delete(i);
      right.delete(j);
    }
    if (left.size > 0 && right.size > 0) for (const found of match(left, right, weigh)) matches.push(found);
  }
  return matches.sort((a, b) => a[1] - b[1]);
}

/** The elements of one side that have no partner yet, by their places. */
type Unmatched = ReadonlyMap<number, Value>;

/** Those that have moved, or that differ only by null against empty. */
function matchEqual(before: Unmatched, after: Unmatched): Match[] {
  const places = new Map<string, number[]>();
  for (const [i, element] of [...before].reverse()) ensure(places, looseText(element), () => []).push(i);
  return [...after].flatMap(([j, element]): Match[] => {
    const i = places.get(looseText(element))?.pop();
    return i === undefined ? [] : [[i, j]];
  });
}

/** The most alike are matched first. */
function matchAlike(before: Unmatched, after: Unmatched, weigh: Weighing): Match[] {
  const describe = (side: Unmatched) =>
    [...side].map(([place, element]) => ({ place, traits: traitsOf(element, weigh) }));
  const [left, right] = [describe(before), describe(after)];
  const onBothSides = (other: typeof left) => {
    const theirs = new Set(other.flatMap(({ traits }) => [...traits.keys()]));
    return (traits: Traits) => {
      const shared = [...traits.keys()].filter((trait) => theirs.has(trait)).sort();
      // Together they may single out an element, though each alone is common.
      return shared.length > 0 ? [...shared, shared.join("\n")] : [];
    };
  };
  const [cluesBefore, cluesAfter] = [onBothSides(right), onBothSides(left)];

  const holders = new Map<string, typeof left>();
  for (const element of left)
    for (const clue of cluesBefore(element.traits)) ensure(holders, clue, () => []).push(element);

  const candidates = right.flatMap(({ place, traits }, rank) => {
    const suggested = cluesAfter(traits).flatMap((clue) => {
      const found = holders.get(clue) ?? [];
      return found.length <= MOST_HOLDERS ? found : [];
    });
    return [...new Set([...left.slice(rank, rank + 1), ...suggested])]
      .map((other) => ({ i: other.place, j: place, score: likeness(other.traits, traits) }))
      .filter(({ score }) => score >= ALIKE)
      .sort((a, b) => b.score - a.score)
      .slice(0, MOST_HOLDERS);
  });

  const [takenBefore, takenAfter] = [new Set<number>(), new Set<number>()];
  return candidates
    .sort((a, b) => b.score - a.score)
    .flatMap(({ i, j }): Match[] => {
      if (takenBefore.has(i) || takenAfter.has(j)) return [];
      takenBefore.add(i);
      takenAfter.add(j);
      return [[i, j]];
    });
}

/** Each scalar in an element, with the names that lead to it, and its weight. */
type Traits = ReadonlyMap<string, number>;

/** A field's weight is shared among its scalars, so that a long list does not outweigh the other fields. */
function traitsOf(element: Value, weigh: Weighing): Traits {
  const traits = new Map<string, number>();
  for (const [step, part] of partsOf(element)) {
    const name = typeof step === "string" ? step : "";
    const scalars = scalarsOf(part, name);
    for (const scalar of scalars) traits.set(scalar, weigh(name) / scalars.length);
  }
  return traits;
}

function scalarsOf(value: Value, path: string): string[] {
  if (isBlank(value) || value === UNKNOWN || value === false) return [];
  if (!isList(value) && !isAttributes(value)) return [`${path}=${String(value)}`];
  return partsOf(value).flatMap(([step, part]) =>
    scalarsOf(part, typeof step === "string" ? `${path}.${step}` : path),
  );
}

/** From 0 to 1. */
function likeness(a: Traits, b: Traits): number {
  let [shared, total] = [0, 0];
  for (const [own, other] of [
    [a, b],
    [b, a],
  ] as const) {
    for (const [trait, weight] of own) {
      total += weight;
      if (other.has(trait)) shared += weight;
    }
  }
  return total === 0 ? 0 : shared / total;
}

const exactText = (value: Value) => textOf(value, () => false);
const looseText = (value: Value) => textOf(value, isBlank);

function textOf(value: Value, isLeftOut: (field: Value) => boolean): string {
  if (value === UNKNOWN) return "?";
  if (isList(value)) return `[${value.map((part) => textOf(part, isLeftOut)).join()}]`;
  if (!isAttributes(value)) return toJson(value);
  const fields = Object.entries(value).filter(([, field]) => !isLeftOut(field));
  return `{${fields
    .map(([name, field]) => toJson(name) + textOf(field, isLeftOut))
    .sort()
    .join()}}`;
}
