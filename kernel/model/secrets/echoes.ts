import { digestsOf, isCompressed } from "./encodings.ts";
import { DISTINCTIVE, Finder, TELLING } from "./finder.ts";
import { markedOf, type Resource } from "../record.ts";
import type { Block } from "../schema.ts";
import {
  marksOf,
  openLeavesOf,
  outsideSets,
  secretPaths,
  secretsAndMingled,
  secretsIn,
  secretsOf,
} from "./sensitivity.ts";
import { attributeOf, isComputedOnly, typeOfObject } from "../types.ts";
import { equal, isAttributes, partOf, partsOf } from "../value.ts";
import type { Attributes, Marked, Path } from "../value.ts";

// A provider does not say which of the values that it computes hold a secret, so they are searched.

/** Secrets that are not in the object itself, and that its values may hold all the same. */
export interface Suspects {
  /** They count however short they are. */
  readonly own?: readonly string[];
  /** Those that it had. They count in what it computed, and not in what the spec now gives in clear. */
  readonly former?: readonly string[];
  /** Those of what a data source reads, or of what altered a neighbour. One of a character or two counts only as a word. */
  readonly near?: readonly string[];
  /** Those of its provider. They reach every object, so only the long ones count. */
  readonly far?: readonly string[];
  /** What its provider's settings give in clear, such as a region, is no suspect. */
  readonly clear?: ReadonlySet<string>;
}

/** Marks a provider's answer. `given` is what the provider was told: the spec's values, or the recorded ones. */
export function markAnswer(
  schema: Block,
  value: Attributes,
  given: Marked<Attributes>,
  suspects: Suspects = {},
): Marked<Attributes> {
  const secret = secretsIn(schema, value, secretPaths(given));
  const handedOn = secretsIn(schema, value, given.echoes ?? []);
  const sensitive = [...secret, ...handedOn];
  const held = [{ value, sensitive }, given].map(secretsAndMingled);
  const own = [...held.flatMap(({ secrets }) => secrets), ...(suspects.own ?? [])];
  // A port of 0 beside a secret must not hide every id with a 0 in it, nor a range the same range in another rule.
  const mingled = held.flatMap(({ mingled }) => mingled).filter(({ length }) => length >= TELLING);
  const former = [...mingled, ...(suspects.former ?? [])];
  const { near = [], far = [] } = suspects;
  if (sensitive.length + own.length + former.length + near.length + far.length === 0)
    return { value, sensitive };

  const holds = searchFor(
    { own: [...new Set(own)], former, near, far },
    writtenIn(schema, given, suspects.clear),
  );
  const found = openLeavesOf({ value, sensitive }).flatMap((leaf) =>
    holds(leaf) ? [outsideSets(typeOfObject(schema), leaf.path)] : [],
  );
  return { value, ...marksOf(secret, [...handedOn, ...found, ...mergedMaps(value, sensitive)]) };
}

/** Marks what a provider now says of a recorded object. */
export function markFound(
  schema: Block,
  value: Attributes,
  recorded: Resource,
  suspects?: Suspects,
): Marked<Attributes> {
  return markAnswer(schema, value, markedOf(recorded), suspects);
}

/** Tells a text that came from the spec in clear, or is a copy of one. A short secret is in that by chance. */
function writtenIn(
  schema: Block,
  given: Marked<Attributes>,
  clear?: ReadonlySet<string>,
): (path: Path, text: string) => boolean {
  const leaves = openLeavesOf(given).filter(
    ({ path: [name = ""] }) => name !== "id" && !isComputedOnly(attributeOf(schema, name)),
  );
  const keyOf = ([name]: Path, text: string) => `${name} ${text}`;
  const places = new Set(leaves.map(({ path, text }) => keyOf(path, text)));
  const [texts, secrets] = [new Set(leaves.map(({ text }) => text)), new Set(secretsOf(given))];
  return (path, text) =>
    places.has(keyOf(path, text)) || ((texts.has(text) || clear?.has(text) === true) && !secrets.has(text));
}

const LIKE_DIGEST = /[\w+/]{22}/;

function searchFor(
  { own, former, near, far }: Required<Omit<Suspects, "clear">>,
  isWritten: ReturnType<typeof writtenIn>,
) {
  const lazily = (fill: (finder: Finder) => void, ignoresCase = true) => {
    let finder: Finder | undefined;
    return (text: string) => {
      if (!finder) fill((finder = new Finder({ ignoresCase })));
      return finder.isIn(text);
    };
  };
  const holdsLong = lazily((finder) => {
    for (const secret of [...own, ...far]) finder.addSecret(secret, { shortest: DISTINCTIVE });
  }, false);
  const holdsAny = lazily((finder) => {
    for (const secret of [...own, ...former]) finder.addSecret(secret);
    for (const secret of near) finder.addSecret(secret, { asWord: secret.length < TELLING });
  });
  const holdsDigest = lazily((finder) => {
    for (const digest of [...own, ...former, ...near].flatMap(digestsOf)) finder.add(digest);
  });

  return ({ path, text }: { path: Path; text: string }) => {
    if (holdsLong(text)) return true;
    if (isWritten(path, text)) return false;
    if (isCompressed(text)) return own.length + near.length > 0;
    return holdsAny(text) || (LIKE_DIGEST.test(text) && holdsDigest(text));
  };
}

/** The keys of a map that is hidden as a whole are secret too, and a computed map may repeat them. */
function mergedMaps(value: Attributes, sensitive: readonly Path[]): Path[] {
  const hidden = sensitive.flatMap(([name = "", ...rest]) => {
    const map = partOf(value, name);
    return rest.length === 0 && isAttributes(map) ? partsOf(map) : [];
  });
  return partsOf(hidden.length > 0 ? value : null).flatMap(([name, map]) =>
    hidden.some(([key, part]) => part !== null && equal(part, partOf(map, key))) ? [[name]] : [],
  );
}
