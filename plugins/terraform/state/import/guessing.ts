import {
  attributeOf,
  ensure,
  isComputedOnly,
  isNested,
  isSet,
  leavesOf,
  typeOfObject,
  typeOfPart,
  type Path,
  type Type,
} from "../../../../kernel/host.ts";
import { blockOf, type ModuleStep } from "../addresses.ts";
import {
  choose,
  cut,
  isBoundary,
  MAX_HOLDERS,
  PLACEHOLDER_IDS,
  WORD_CHARACTER,
  type Holder,
  type Place,
  type Reader,
} from "./holders.ts";

/** Values of up to this length, such as `1` and `80`, turn up everywhere. */
const TINY = 2;
/** From this length on, a made-up value does not stand inside a longer word by chance. */
const UNMISTAKABLE = 6;
/** Longer values are looked for only as wholes. */
const MAX_PIECE = 256;
const PREFIX = 3;
const DIGITS = /^\d+$/;
/** What `json.Unmarshal` and an interpolation turn into each other. */
const INTEGER = /^(?:0|-?[1-9]\d*)$/;

/** Finds the source of a value that is too short or too plain to prove it, among the dependencies that the state lists. */
export class Guesser {
  /** By text, then by block. */
  readonly #holders = new Map<string, Map<string, Holder[]>>();
  /** By first characters, the lengths to try. */
  readonly #lengths = new Map<string, Set<number>>();

  add(holder: Holder): void {
    const { entry, text } = holder;
    if (!WORD_CHARACTER.test(text) || PLACEHOLDER_IDS.has(text) || !isResult(holder)) return;
    // The older SDK stores zero for what it never set.
    if (holder.isNumber && (!INTEGER.test(text) || (text === "0" && !isMadeUp(holder)))) return;
    const byBlock = ensure(this.#holders, text, () => new Map<string, Holder[]>());
    const holders = ensure(byBlock, blockOf(entry.instance.address), () => []);
    if (holders.length <= MAX_HOLDERS) holders.push({ ...holder, isGuess: true });
    if (text.length <= MAX_PIECE)
      ensure(this.#lengths, text.slice(0, PREFIX), () => new Set()).add(text.length);
  }

  whole(text: string, isNumber: boolean, reader: Reader, place: Place): Holder | undefined {
    if (isNumber && !INTEGER.test(text)) return undefined;
    return this.#find(text, isNumber, reader, place, (holder, isUnexplained) => {
      if (isMadeUp(holder) || lastWord(holder.path) === lastWord(place.path)) return true;
      return isUnexplained && !(isNumber && text.length <= TINY);
    });
  }

  within(text: string, reader: Reader, place: Place): (string | Holder)[] {
    if (!reader.dependencies?.size) return [text];
    const settings = leavesOf(reader.entry?.slot.settings ?? null).map((leaf) => leaf.text);
    const repeats = new Map<string, boolean>();
    const isRepeated = (word: string) =>
      ensure(repeats, word, () => text.split(new RegExp(`(?<!\\d)${word}(?!\\d)`), 3).length > 2);

    return cut(text, (at) => {
      for (const word of this.#wordsAt(text, at)) {
        const end = at + word.length;
        const [before, after] = [text.slice(Math.max(0, at - 2), at), text.slice(end, end + 2)];
        if (DIGITS.test(word) && (/\d$/.test(before) || /^\d/.test(after))) continue;
        // As the 1 of us-east-1.
        if (settings.some((setting) => standsIn(text, at, word, setting))) continue;
        const isWord = isBoundary(text, at) && isBoundary(text, end);
        // As in a date, a version or an IP address.
        const isAmongNumbers = DIGITS.test(word) && (/\d[-.:/]$/.test(before) || /^[-.:/]\d/.test(after));

        const holder = this.#find(word, false, reader, place, (each, isUnexplained) => {
          const isDrawn = isMadeUp(each) && !each.isInput;
          if (isDrawn && word.length >= UNMISTAKABLE) return true;
          if (!isWord) return isDrawn && isUnexplained && (word.length > TINY || DIGITS.test(word));
          if (isAmongNumbers && word.length <= TINY) return isUnexplained && !isRepeated(word);
          return isDrawn || isUnexplained;
        });
        if (holder) return holder;
      }
      return undefined;
    });
  }

  /** The longest first. */
  #wordsAt(text: string, at: number): string[] {
    const lengths: number[] = [];
    for (let size = 1; size <= PREFIX && at + size <= text.length; size++)
      lengths.push(...(this.#lengths.get(text.slice(at, at + size)) ?? []));
    return lengths
      .sort((a, b) => b - a)
      .map((length) => text.slice(at, at + length))
      .filter((word) => this.#holders.has(word));
  }

  #find(
    text: string,
    isNumber: boolean,
    reader: Reader,
    place: Place,
    isLikely: (holder: Holder, isUnexplained: boolean) => boolean,
  ): Holder | undefined {
    const { entry, dependencies, unexplained } = reader;
    const byBlock = this.#holders.get(text);
    if (!entry || !dependencies || !byBlock) return undefined;
    const own = entry.instance.address;
    const blocks = [...(byBlock.size < dependencies.size ? byBlock.keys() : dependencies)];
    const likely = blocks.flatMap((block) => {
      const holders = (dependencies.has(block) && byBlock.get(block)) || [];
      const isUnexplained = unexplained?.has(block) === true;
      return (holders.length > MAX_HOLDERS ? [] : holders).filter((holder) => {
        const { key, module } = holder.entry.instance.address;
        const isOtherKey = key !== undefined && own.key !== undefined && key !== own.key;
        // A value that was read from a secret would be marked as one.
        if ((holder.isSecret && !place.isSecret) || !areTogether(module, own.module)) return false;
        return !(isOtherKey && text.length <= TINY && !isUnexplained) && isLikely(holder, isUnexplained);
      });
    });
    const alike = likely.filter((holder) => holder.isNumber === isNumber);
    // Of a template's `default_version` and `latest_version`, people read the second.
    return choose((alike.length > 0 ? alike : likely).reverse(), text, reader);
  }
}

/** Only its provider can have set it, and a reference can reach it. */
function isResult({ entry, path }: Holder): boolean {
  let type: Type | undefined = typeOfObject(entry.schema);
  let isComputed = path[0] === "id" && path.length === 1;
  for (const step of path) {
    if (isSet(type)) return false;
    if (isNested(type) && isComputedOnly(attributeOf(type, step))) isComputed = true;
    type = typeOfPart(type, step);
  }
  return isComputed;
}

/** An id, or the text of a resource that exists only to give some. */
function isMadeUp({ entry, text, isNumber }: Holder): boolean {
  return text === entry.object.attributes.id || (entry.schema.isRecordOnly === true && !isNumber);
}

const lastWord = (path: Path) =>
  path
    .findLast((step) => typeof step === "string")
    ?.split("_")
    .at(-1);

/** One instance of a module does not read inside another. */
function areTogether(a: readonly ModuleStep[], b: readonly ModuleStep[]): boolean {
  const apart = a.findIndex(({ name, key }, i) => name !== b[i]?.name || key !== b[i].key);
  return apart < 0 || a[apart]?.name !== b[apart]?.name;
}

function standsIn(text: string, at: number, word: string, outer: string): boolean {
  const offset = outer.lastIndexOf(word);
  return offset >= 0 && offset <= at && text.startsWith(outer, at - offset);
}
