import type { Path } from "../../../../kernel/host.ts";
import { blockOf, formatModule } from "../addresses.ts";
import type { Entry } from "./objects.ts";

/** An attribute that others may have read. */
export interface Holder {
  readonly entry: Entry;
  readonly path: Path;
  readonly text: string;
  readonly isNumber: boolean;
  /** It is a secret somewhere in the state. */
  readonly isSecret: boolean;
  /** The spec sets it, or it is an id that repeats what the spec sets. Others may have the same by chance. */
  readonly isInput: boolean;
  /** Its value alone is too little to go by, so only a listed dependency speaks for it. */
  readonly isGuess?: true;
}

/** Who looks for a value: a resource, or with no field an output. */
export interface Reader {
  readonly entry?: Entry;
  /** The blocks that the state says it depends on. */
  readonly dependencies?: ReadonlySet<string>;
  /** Those among them that none of its likelier references accounts for. */
  readonly unexplained?: ReadonlySet<string>;
}

/** Where in the reader a value stands. */
export interface Place {
  readonly path: Path;
  readonly isSecret: boolean;
}

/** What is held more often than this says nothing of where it came from. */
export const MAX_HOLDERS = 24;
export const PLACEHOLDER_IDS: ReadonlySet<string> = new Set(["none", "default", "true", "false", "null"]);
export const WORD_CHARACTER = /[\p{L}\p{N}]/u;

const MIN_DISTINCTIVE = 8;
const TIMESTAMP = /^\d{4}-\d\d-\d\dT/;

export const isDistinctive = (text: string) => text.length >= MIN_DISTINCTIVE && /[^A-Za-z ]/.test(text);

export const isBoundary = (text: string, at: number) =>
  !WORD_CHARACTER.test(text.charAt(at - 1)) || !WORD_CHARACTER.test(text.charAt(at));

/** `text`, with each holder that `find` gives for a position in the place of its text. */
export function cut(text: string, find: (at: number) => Holder | undefined): (string | Holder)[] {
  const pieces: (string | Holder)[] = [];
  let copied = 0;
  for (let at = 0; at < text.length; at++) {
    const holder = at < copied ? undefined : find(at);
    if (!holder) continue;
    pieces.push(text.slice(copied, at), holder);
    copied = at + holder.text.length;
  }
  return [...pieces, text.slice(copied)].filter((piece) => piece !== "");
}

/** The likeliest of the holders of `text`, unless several resources are as likely. */
export function choose(
  holders: readonly Holder[] = [],
  text: string,
  { entry, dependencies }: Reader,
): Holder | undefined {
  if (holders.length === 0 || holders.length > MAX_HOLDERS) return undefined;
  const others = holders.filter((holder) => holder.entry !== entry);
  const declared = others.filter((holder) => dependencies?.has(blockOf(holder.entry.instance.address)));
  // With no dependency to vouch for it, only a value that a provider made up is beyond chance.
  const unvouched = others.filter(({ isInput, isSecret, path }) =>
    entry
      ? !isInput &&
        (isSecret || path[0] === "id" || path[0] === "arn") &&
        isDistinctive(text) &&
        !TIMESTAMP.test(text)
      : true,
  );

  const address = entry?.instance.address;
  const preferences: ((holder: Holder) => boolean)[] = [
    ({ isInput }) => !isInput,
    ({ path }) => path[0] === "id",
    (holder) => formatModule(holder.entry.instance.address.module) === formatModule(address?.module ?? []),
    (holder) => holder.entry.instance.address.key === address?.key,
  ];
  const best = preferences.reduce(
    (left, prefers, i) =>
      left.some(prefers) && (i < 2 || declared.length > 0) ? left.filter(prefers) : left,
    declared.length > 0 ? declared : unvouched,
  );
  const [first] = best;
  // Equal secrets of an output are as good as each other, and better than none.
  return (!entry && first?.isSecret) || best.every((holder) => holder.entry === first?.entry)
    ? first
    : undefined;
}
