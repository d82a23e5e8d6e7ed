import { ensure, sortedSet } from "./collections.ts";
import { toJson } from "./json.ts";
import { byFirstStep, coversWhole, toPlanned } from "./planned.ts";
import { mask } from "./redactor.ts";
import { equal, isAttributes, isList, partOf, partsOf, type Marked, type Path, type Value } from "./value.ts";

/** The difference between two values, with secrets already masked. */
export type Diff = {
  readonly change: "add" | "remove" | "update" | "same";
  readonly forcesReplacement: boolean;
} & (
  | { readonly kind: "leaf"; readonly before: Value; readonly after: Value }
  | { readonly kind: "struct"; readonly fields: readonly (readonly [name: string, diff: Diff])[] }
  | { readonly kind: "list"; readonly elements: readonly Diff[] }
);

const NOTHING: Marked = { value: null, sensitive: [] };

/** Null counts as absent. `forcing` holds the paths that force a replacement. */
export function diff(before: Marked = NOTHING, after: Marked = NOTHING, forcing: readonly Path[] = []): Diff {
  const change = changeOf(before.value, after.value);
  // What is secret on one side is hidden on both.
  const sensitive = [...before.sensitive, ...after.sensitive];
  const opens = change !== "same" && !coversWhole(sensitive) && (hasParts(before) || hasParts(after));
  return (
    (opens ? diffOfParts(change, before, after, forcing) : undefined) ?? {
      change,
      forcesReplacement: change !== "same" && forcing.length > 0,
      kind: "leaf",
      before: mask({ value: before.value, sensitive }),
      after: mask({ value: after.value, sensitive }),
    }
  );
}

const hasParts = ({ value }: Marked) =>
  (isList(value) || isAttributes(value)) && Object.keys(value).length > 0;

/** Undefined unless the sides that are there are of one kind. */
function diffOfParts(
  change: Diff["change"],
  before: Marked,
  after: Marked,
  forcing: readonly Path[],
): Diff | undefined {
  const forcesReplacement = coversWhole(forcing);
  const forcingIn = byFirstStep(forcing);
  const [was, is] = [partsIn(before), partsIn(after)];

  const structs = [before.value ?? {}, after.value ?? {}] as const;
  if (isAttributes(structs[0]) && isAttributes(structs[1])) {
    const names = sortedSet([...Object.keys(structs[0]), ...Object.keys(structs[1])]);
    const fields = names.map((name) => [name, diff(was(name), is(name), forcingIn.get(name))] as const);
    return { change, forcesReplacement, kind: "struct", fields };
  }
  const [from, to] = [before.value ?? [], after.value ?? []];
  if (!isList(from) || !isList(to)) return undefined;
  const elements = align(from, to).map(([i, j]) => diff(was(i), is(j), forcingIn.get(j ?? i ?? 0)));
  return { change, forcesReplacement, kind: "list", elements };
}

function changeOf(before: Value, after: Value): Diff["change"] {
  if (equal(before, after)) return "same";
  if (before === null) return "add";
  return after === null ? "remove" : "update";
}

function partsIn({ value, sensitive }: Marked): (step: string | number | undefined) => Marked {
  const inner = byFirstStep(sensitive);
  return (step) =>
    step === undefined ? NOTHING : { value: partOf(value, step) ?? null, sensitive: inner.get(step) ?? [] };
}

type Pair = readonly [before: number | undefined, after: number | undefined];

/** Pairs equal elements that keep their order, and then what lies between them. */
function align(before: readonly Value[], after: readonly Value[]): Pair[] {
  const textOf = (value: Value) => toJson(toPlanned({ value, sensitive: [] }), { sorted: true });
  const places = new Map<string, number[]>();
  for (const [i, element] of [...before.entries()].reverse())
    ensure(places, textOf(element), () => []).push(i);

  const pairs: Pair[] = [];
  let [i, j] = [0, 0];
  const pairUpTo = (endBefore: number, endAfter: number) => {
    const alike = mostAlike(before, after, [i, endBefore], [j, endAfter]);
    if (alike) {
      pairUpTo(...alike);
      pairs.push([i++, j++]);
      pairUpTo(endBefore, endAfter);
    }
    while (i < endBefore || j < endAfter)
      pairs.push([i < endBefore ? i++ : undefined, j < endAfter ? j++ : undefined]);
  };
  for (const [index, element] of after.entries()) {
    const candidates = places.get(textOf(element)) ?? [];
    let match = candidates.pop();
    while (match !== undefined && match < i) match = candidates.pop();
    if (match === undefined) continue;
    pairUpTo(match, index);
    pairs.push([i++, j++]);
  }
  pairUpTo(before.length, after.length);
  return pairs;
}

type Span = readonly [start: number, end: number];

/** Longer runs of changed elements are paired by position, since every pair would be compared. */
const MOST_COMPARED = 400;

/** The two structs that share the most fields. In a set, position says nothing of which element became which. */
function mostAlike(
  before: readonly Value[],
  after: readonly Value[],
  [i0, i1]: Span,
  [j0, j1]: Span,
): [number, number] | undefined {
  if ((i1 - i0) * (j1 - j0) > MOST_COMPARED) return undefined;
  let best: { shared: number; pair?: [number, number] } = { shared: 0 };
  for (let i = i0; i < i1; i++) {
    const element = before[i];
    const fields = isAttributes(element) ? partsOf(element) : [];
    for (let j = j0; j < j1; j++) {
      const shared = fields.filter(
        ([name, part]) => part !== null && equal(part, partOf(after[j], name)),
      ).length;
      if (shared > best.shared) best = { shared, pair: [i, j] };
    }
  }
  return best.pair;
}
