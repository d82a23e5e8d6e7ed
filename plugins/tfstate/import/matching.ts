import {
  attributeOf,
  ensure,
  ExactNumber,
  leavesOf,
  partOf,
  startsWith,
  valueAt,
} from "../../../kernel/index.ts";
import type { Attributes, Path, Value, Workspace } from "../../../kernel/index.ts";
import { blockOf, formatModule } from "../addresses.ts";
import type { Entry } from "./objects.ts";

/** An attribute that others may have read. */
export interface Holder {
  readonly entry: Entry;
  readonly path: Path;
  readonly text: string;
  /** It is a secret somewhere in the state. */
  readonly isSecret: boolean;
  /** The spec sets it, or it is an id that repeats what the spec sets. Others may have the same by chance. */
  readonly isInput: boolean;
}

/** Who looks for a value: a resource, or with neither field an output. */
export interface Reader {
  readonly entry?: Entry;
  /** The blocks that the state says it depends on. */
  readonly dependencies?: ReadonlySet<string>;
}

const MIN_LENGTH = 4;
const MIN_DISTINCTIVE = 8;
/** What is held more often than this says nothing of where it came from. */
const MAX_HOLDERS = 24;
const PLACEHOLDER_IDS = new Set(["none", "default", "true", "false", "null"]);
const TIMESTAMP = /^\d{4}-\d\d-\d\dT/;
const WORD_CHARACTER = /[\p{L}\p{N}]/u;

const isDistinctive = (text: string) => text.length >= MIN_DISTINCTIVE && /[^A-Za-z ]/.test(text);

/** Finds the attribute that a value came from. */
export class Matcher {
  readonly #strings = new Map<string, Holder[]>();
  readonly #numbers = new Map<string, Holder[]>();
  /** By first characters, the lengths to try, so that a search costs the text and not the estate. */
  readonly #lengths = new Map<string, Set<number>>();

  add(entry: Entry, config: Attributes, redactor: Workspace["redactor"]): void {
    const { attributes, sensitive } = entry.object;
    const inputs = new Set(leavesOf(config).map(({ text }) => text));
    const settings = new Set(leavesOf(entry.slot.settings).map(({ text }) => text));
    for (const { path, text } of leavesOf(attributes)) {
      const [name = ""] = path;
      const isSecret = sensitive.some((secret) => startsWith(path, secret)) || redactor.text(text) !== text;
      const isSet = partOf(config, name) !== undefined;
      const isNumber = typeof valueAt(attributes, path) !== "string";
      const isTelling =
        name === "id" ? !PLACEHOLDER_IDS.has(text) : isSecret || isNumber || isDistinctive(text);
      const isOwn =
        path.length === 1 && !isSet && name !== "tags_all" && attributeOf(entry.schema, name)?.computed;
      if (text.length < MIN_LENGTH || !isTelling || settings.has(text)) continue;
      if (!isOwn && !(isSecret && path.length === 1)) continue;

      const holders = ensure(isNumber ? this.#numbers : this.#strings, text, () => []);
      const isInput = isSet || (inputs.has(text) && !isNumber);
      // Copies of a secret must not crowd out the resource that made it.
      if (holders.length < (isSet ? MAX_HOLDERS / 2 : MAX_HOLDERS + 1))
        holders.push({ entry, path, text, isSecret, isInput });
      if (!isNumber) ensure(this.#lengths, text.slice(0, MIN_LENGTH), () => new Set()).add(text.length);
    }
  }

  /** The one attribute that equals `value`. */
  whole(value: Value, reader: Reader): Holder | undefined {
    if (typeof value === "string") return choose(this.#strings.get(value), value, reader);
    const isNumber = typeof value === "number" || value instanceof ExactNumber;
    return isNumber ? choose(this.#numbers.get(String(value)), String(value), reader) : undefined;
  }

  /** `text`, cut where whole words of it are another's attribute. */
  within(text: string, reader: Reader): (string | Holder)[] {
    const isBoundary = (at: number) =>
      !WORD_CHARACTER.test(text.charAt(at - 1)) || !WORD_CHARACTER.test(text.charAt(at));
    const pieces: (string | Holder)[] = [];
    let copied = 0;
    for (let at = 0; at < text.length; at++) {
      const lengths = this.#lengths.get(text.slice(at, at + MIN_LENGTH));
      if (at < copied || !lengths || !isBoundary(at)) continue;
      for (const length of [...lengths].sort((a, b) => b - a)) {
        const word = text.slice(at, at + length);
        const holder = word.length === length && isBoundary(at + length) && this.whole(word, reader);
        if (!holder || !(isDistinctive(word) || (reader.entry && !holder.isInput && length > MIN_LENGTH)))
          continue;
        pieces.push(text.slice(copied, at), holder);
        copied = at + length;
        break;
      }
    }
    return [...pieces, text.slice(copied)].filter((piece) => piece !== "");
  }
}

function choose(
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
