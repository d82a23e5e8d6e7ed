import { distance } from "fastest-levenshtein";

/** Nothing longer is a name that somebody typed. */
const LONGEST = 500;

/** Whether `typed` differs from `meant` by no more than slips of the fingers. */
export function isSlip(typed: string, meant: string): boolean {
  const edits = distance(typed, meant);
  if (typed.length > 3) return edits <= Math.max(2, typed.length / 3);
  // A swap of two letters counts as two edits.
  return edits <= typed.length / 2 || (edits === 2 && typed.length === 3 && isAnagram(typed, meant));
}

function isAnagram(one: string, other: string): boolean {
  const letters = (text: string) => text.split("").sort().join("");
  return letters(one) === letters(other);
}

/** The candidate that is fewest edits away, of those that are near enough to be worth saying. */
export function likeliest<T extends string>(
  typed: string,
  among: Iterable<T>,
  isNear = (candidate: T) => isSlip(typed, candidate),
): T | undefined {
  if (typed.length > LONGEST) return undefined;
  let [best, fewest]: [T | undefined, number] = [undefined, Math.max(4, typed.length / 2)];
  for (const candidate of among) {
    if (Math.abs(candidate.length - typed.length) > fewest) continue;
    const edits = distance(typed, candidate);
    const isBetter = edits < fewest || (edits === fewest && isAnagram(typed, candidate));
    if (isBetter && isNear(candidate)) [best, fewest] = [candidate, edits];
  }
  return best;
}

export function didYouMean(meant: string | undefined): string | undefined {
  return meant && `Did you mean ${meant}?`;
}

/** "Did you mean …?", if `name` is a slip for one of these names, or one word of it. */
export function suggest(name: string, among: Iterable<string>): string | undefined {
  const names = [...among];
  return didYouMean(likeliest(name, names) ?? names.find((other) => other.split(/[_-]/).includes(name)));
}
