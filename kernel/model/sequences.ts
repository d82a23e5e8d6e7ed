import { ensure } from "./collections.ts";

/** An item's place on each side. */
export type Match = readonly [before: number, after: number];
/** As a match, but an item that is removed or added has one place only. */
export type Pair = readonly [before: number | undefined, after: number | undefined];

/** An item that is there more often is tried in this many places, which keeps the cost near linear. */
const MOST_PLACES = 16;

/** The equal items that keep their order: a longest common subsequence, unless some item is very frequent. */
export function commonItems(before: readonly string[], after: readonly string[]): Match[] {
  const shorter = Math.min(before.length, after.length);
  let [head, tail] = [0, 0];
  while (head < shorter && before[head] === after[head]) head++;
  while (head + tail < shorter && before.at(-1 - tail) === after.at(-1 - tail)) tail++;

  const places = new Map<string, { all: number[]; met: number }>();
  for (let i = head; i < before.length - tail; i++)
    ensure(places, before[i] as string, () => ({ all: [], met: 0 })).all.push(i);

  const run = new Run();
  for (let j = 0; j < head; j++) run.offer([j, j]);
  for (let j = head; j < after.length - tail; j++) {
    const found = places.get(after[j] as string);
    if (!found) continue;
    const first = Math.max(0, Math.min(found.met++ - MOST_PLACES / 2, found.all.length - MOST_PLACES));
    // Last place first, so that no run takes this item twice.
    for (const i of found.all.slice(first, first + MOST_PLACES).reverse()) run.offer([i, j]);
  }
  for (let left = tail; left > 0; left--) run.offer([before.length - left, after.length - left]);
  return run.longest();
}

/** The most of `matches`, which are in the order of the later side, that are in order on the earlier side too. */
export function inOrder(matches: readonly Match[]): Match[] {
  const run = new Run();
  for (const match of matches) run.offer(match);
  return run.longest();
}

/**
 * Every item once, in the order of the later side. What is removed comes right after the last of `anchors`
 * that it followed.
 */
export function interleave(
  [lengthBefore, lengthAfter]: readonly [number, number],
  matches: readonly Match[],
  anchors = matches,
): Pair[] {
  const isKept = new Uint8Array(lengthBefore);
  const origins = new Array<number | undefined>(lengthAfter);
  for (const [i, j] of matches) [isKept[i], origins[j]] = [1, i];

  const pairs: Pair[] = [];
  let [i, j] = [0, 0];
  for (const [nextBefore, nextAfter] of [...anchors, [lengthBefore, lengthAfter] as const]) {
    for (; i < nextBefore; i++) if (!isKept[i]) pairs.push([i, undefined]);
    for (; j <= nextAfter && j < lengthAfter; j++) pairs.push([origins[j], j]);
  }
  return pairs;
}

interface Link {
  readonly match: Match;
  readonly previous: Link | undefined;
}

/** Finds the longest run of the matches offered whose earlier places rise. */
class Run {
  /** For each length, the run of that length which ends earliest. */
  readonly #ends: Link[] = [];

  offer(match: Match): void {
    const ends = this.#ends;
    let [low, high] = [0, ends.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((ends[middle] as Link).match[0] < match[0]) low = middle + 1;
      else high = middle;
    }
    if (ends[low]?.match[0] !== match[0]) ends[low] = { match, previous: ends[low - 1] };
  }

  longest(): Match[] {
    const matches: Match[] = [];
    for (let link = this.#ends.at(-1); link; link = link.previous) matches.push(link.match);
    return matches.reverse();
  }
}
