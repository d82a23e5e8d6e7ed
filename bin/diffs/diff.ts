import {
  byFirstStep,
  commonItems,
  coversWhole,
  equal,
  inOrder,
  interleave,
  isAttributes,
  isBlank,
  isInSetOrder,
  isList,
  mask,
  matchElements,
  partOf,
  SENSITIVE,
  sortedSet,
  UNKNOWN,
  type Attributes,
  type Marked,
  type Match,
  type Path,
  type Value,
} from "../../kernel/host.ts";
import { readEmbedded, type Embedded } from "./embedded.ts";
import { identifierAmong, identityWeight } from "./identity.ts";

/** The difference between two values, with secrets already masked. */
export type Diff = {
  readonly change: "add" | "remove" | "update" | "same";
  readonly forcesReplacement: boolean;
} & (Leaf | Struct | { readonly kind: "list"; readonly elements: readonly ElementDiff[] });

interface Leaf {
  readonly kind: "leaf";
  readonly before: Value;
  readonly after: Value;
  /** A clearer way to show a string that changes. */
  readonly inside?: Inside;
}

interface Struct {
  readonly kind: "struct";
  readonly fields: readonly (readonly [name: string, diff: Diff])[];
  /** The unchanged fields that tell a reader which object this is. */
  readonly identity: readonly string[];
}

export type ElementDiff = Diff & {
  /** Its place afterwards or, if it is removed, before. */
  readonly index: number;
  /** Set if it has passed other elements, in a list whose order counts. */
  readonly movedFrom?: number;
};

export type Inside =
  | { readonly format: Embedded["format"]; readonly document: Diff }
  | { readonly format: "text"; readonly lines: readonly LineDiff[]; readonly isLayoutOnly: boolean };

export interface LineDiff {
  readonly change: "add" | "remove" | "same";
  readonly text: string;
}

/**
 * Where null and empty count as the same: nowhere in a document; in the fields of an element, which providers
 * fill in either way; and not yet in what has no list around it.
 */
type Setting = "document" | "exact" | "attribute" | "element";

const NOTHING: Marked = { value: null, sensitive: [] };
const LANDMARKS = ["id", "name"];

/** Null counts as absent. `forcing` holds the paths that force a replacement. */
export function diff(before: Marked = NOTHING, after: Marked = NOTHING, forcing: readonly Path[] = []): Diff {
  const found = compare(before, after, forcing, "attribute");
  // A change must show some cause, however slight.
  return found.change === "same" ? compare(before, after, forcing, "exact") : found;
}

function compare(before: Marked, after: Marked, forcing: readonly Path[], setting: Setting): Diff {
  const change = changeOf(before.value, after.value);
  // What is secret on one side is hidden on both.
  const sensitive = [...before.sensitive, ...after.sensitive];
  const leaf = (change: Diff["change"]): Diff & Leaf => ({
    change,
    forcesReplacement: change !== "same" && forcing.length > 0,
    kind: "leaf",
    before: mask({ value: before.value, sensitive }),
    after: mask({ value: after.value, sensitive }),
  });
  if (change === "same" || coversWhole(sensitive)) return leaf(change);

  const parts = compareParts(before, after, forcing, setting);
  if (!parts) return { ...leaf(change), inside: insideOf(before.value, after.value) };
  if (change !== "update" || hasChanges(parts))
    return { change, forcesReplacement: coversWhole(forcing), ...parts };
  return coversWhole(forcing) ? compare(before, after, forcing, "exact") : leaf("same");
}

function changeOf(before: Value, after: Value): Diff["change"] {
  if (equal(before, after)) return "same";
  if (before === null) return "add";
  return after === null ? "remove" : "update";
}

type Parts = Struct | { readonly kind: "list"; readonly elements: ElementDiff[] };

/** Undefined unless the sides that are there are of one kind, and one of them has parts. */
function compareParts(
  before: Marked,
  after: Marked,
  forcing: readonly Path[],
  setting: Setting,
): Parts | undefined {
  const forcingIn = byFirstStep(forcing);
  const [was, is] = [partsIn(before), partsIn(after)];
  const isEmpty = (side: object) => Object.keys(side).length === 0;

  const structs = [before.value ?? {}, after.value ?? {}] as const;
  if (isAttributes(structs[0]) && isAttributes(structs[1]) && !(isEmpty(structs[0]) && isEmpty(structs[1]))) {
    const isKept = before.value !== null && after.value !== null;
    const fields = namesIn(structs[0], structs[1]).map((name) => {
      const [a, b, forced = []] = [was(name), is(name), forcingIn.get(name)];
      const isMoot =
        setting === "element" && isKept && forced.length === 0 && isBlank(a.value) && isBlank(b.value);
      return [name, compare(isMoot ? b : a, b, forced, setting)] as const;
    });
    const identity = unchangedIn(fields).flatMap(([name]) => (LANDMARKS.includes(name) ? name : []));
    return { kind: "struct", fields, identity };
  }

  const [from, to] = [before.value ?? [], after.value ?? []];
  if (!isList(from) || !isList(to) || from.length + to.length === 0) return undefined;
  const matches = withPlacesKept(
    matchElements(from, to, identityWeight),
    (i) => [was(i), is(i)],
    from.length,
    to.length,
  );
  const anchors = inOrder(matches);
  const stays = new Set(anchors.map(([i]) => i));
  const isOrdered = stays.size < matches.length && (setting === "document" || !isSet(from, to));
  const identify = identifierAmong(to);

  const elements = interleave([from.length, to.length], matches, anchors).map(([i, j]): ElementDiff => {
    const index = j ?? i ?? 0;
    const inner = setting === "attribute" ? "element" : setting;
    const element = compareElements(
      i === undefined ? undefined : was(i),
      j === undefined ? undefined : is(j),
    );
    const movedFrom = isOrdered && i !== undefined && j !== undefined && !stays.has(i) ? i : undefined;
    return element.kind === "struct"
      ? { ...element, identity: identify(unchangedIn(element.fields)), index, movedFrom }
      : { ...element, index, movedFrom };

    function compareElements(a?: Marked, b?: Marked): Diff {
      const found = compare(a ?? NOTHING, b ?? NOTHING, forcingIn.get(index) ?? [], inner);
      // An element that is null still takes a place.
      return a && b ? found : { ...found, change: a ? "remove" : "add" };
    }
  });
  return { kind: "list", elements };
}

const namesIn = (a: Attributes, b: Attributes) => sortedSet([...Object.keys(a), ...Object.keys(b)]);

const isSet = (...sides: (readonly Value[])[]) => sides.every(isInSetOrder);

function hasChanges(parts: Parts): boolean {
  return parts.kind === "struct"
    ? parts.fields.some(([, field]) => field.change !== "same")
    : parts.elements.some(({ change, movedFrom }) => change !== "same" || movedFrom !== undefined);
}

function unchangedIn(fields: Struct["fields"]): (readonly [string, Value])[] {
  return fields.flatMap(([name, field]) =>
    field.kind === "leaf" && field.change === "same" && field.after !== SENSITIVE
      ? [[name, field.after]]
      : [],
  );
}

function partsIn({ value, sensitive }: Marked): (step: string | number) => Marked {
  const inner = byFirstStep(sensitive);
  return (step) => ({ value: partOf(value, step) ?? null, sensitive: inner.get(step) ?? [] });
}

/**
 * Also matches the elements that have no partner and share a place, where likeness has nothing to go by: the one
 * block of its kind, secrets, unknowns, and texts that have lines or a document in them.
 */
function withPlacesKept(
  matches: Match[],
  sidesAt: (place: number) => [Marked, Marked],
  ...lengths: [before: number, after: number]
): Match[] {
  const [takenBefore, takenAfter] = [new Set(matches.map(([i]) => i)), new Set(matches.map(([, j]) => j))];
  const isOpaque = ({ value, sensitive }: Marked) =>
    sensitive.length > 0 || value === UNKNOWN || (typeof value === "string" && /^\s*[[{]|\n./.test(value));
  for (let place = 0; place < Math.min(...lengths); place++) {
    if (takenBefore.has(place) || takenAfter.has(place)) continue;
    if (Math.max(...lengths) === 1 || sidesAt(place).some(isOpaque)) matches.push([place, place]);
  }
  return matches.sort((a, b) => a[1] - b[1]);
}

/** Undefined unless each side is a string or absent, and there is a document or a second line in one. */
function insideOf(before: Value, after: Value): Inside | undefined {
  if (!isTextOrAbsent(before) || !isTextOrAbsent(after)) return undefined;
  const [was, is] = [before, after].map((text) => (text ? readEmbedded(text) : undefined));
  const open = (side?: Embedded): Marked => ({ value: side?.value ?? null, sensitive: [] });
  const asDocument = ({ format }: Embedded) => ({
    format,
    document: compare(open(was), open(is), [], "document"),
  });

  const isAlike = was !== undefined && was.format === is?.format && was.remainder === is.remainder;
  const isLayoutOnly = isAlike && equal(was.value, is.value);
  if (isAlike && !isLayoutOnly) return asDocument(was);
  // YAML that comes or goes as a whole is clearest as it is written.
  const only = before === null ? is : after === null ? was : undefined;
  if (only?.format === "json") return asDocument(only);

  const hasLines = [before, after].some((text) => text?.trimEnd().includes("\n"));
  return hasLines || isLayoutOnly
    ? { format: "text", lines: compareLines(before, after), isLayoutOnly }
    : undefined;
}

const isTextOrAbsent = (value: Value): value is string | null => value === null || typeof value === "string";

function compareLines(before: string | null, after: string | null): LineDiff[] {
  const [from, to] = [before?.split("\n") ?? [], after?.split("\n") ?? []];
  return interleave([from.length, to.length], commonItems(from, to)).map(([i, j]) =>
    j === undefined
      ? { change: "remove", text: from[i ?? 0] ?? "" }
      : { change: i === undefined ? "add" : "same", text: to[j] ?? "" },
  );
}
