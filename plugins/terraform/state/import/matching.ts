import {
  attributeOf,
  ensure,
  ExactNumber,
  leavesOf,
  partOf,
  startsWith,
  valueAt,
  type Attributes,
  type Value,
  type Workspace,
} from "../../../../kernel/host.ts";
import { Guesser } from "./guessing.ts";
import {
  choose,
  cut,
  isBoundary,
  isDistinctive,
  MAX_HOLDERS,
  PLACEHOLDER_IDS,
  type Holder,
  type Place,
  type Reader,
} from "./holders.ts";
import type { Entry } from "./objects.ts";

const MIN_LENGTH = 4;

/** Finds the attribute that a value came from. */
export class Matcher {
  readonly #strings = new Map<string, Holder[]>();
  readonly #numbers = new Map<string, Holder[]>();
  /** By first characters, the lengths to try, so that a search costs the text and not the estate. */
  readonly #lengths = new Map<string, Set<number>>();
  readonly #guesser = new Guesser();

  add(entry: Entry, config: Attributes, redactor: Workspace["redactor"]): void {
    const { attributes, sensitive } = entry.object;
    const inputs = new Set(
      leavesOf(config).flatMap(({ path, text }) => (typeof valueAt(config, path) === "string" ? text : [])),
    );
    const settings = new Set(leavesOf(entry.slot.settings).map(({ text }) => text));
    for (const { path, text } of leavesOf(attributes)) {
      if (settings.has(text)) continue;
      const [name = ""] = path;
      const isSecret = sensitive.some((secret) => startsWith(path, secret)) || redactor.text(text) !== text;
      const isSet = partOf(config, name) !== undefined;
      const isNumber = typeof valueAt(attributes, path) !== "string";
      const holder = { entry, path, text, isNumber, isSecret, isInput: inputs.has(text) && !isNumber };
      this.#guesser.add(holder);

      const isTelling =
        name === "id" ? !PLACEHOLDER_IDS.has(text) : isSecret || isNumber || isDistinctive(text);
      const isOwn = !isSet && name !== "tags_all" && attributeOf(entry.schema, name)?.computed;
      if (text.length < MIN_LENGTH || !isTelling || path.length > 1 || !(isOwn || isSecret)) continue;

      const holders = ensure(isNumber ? this.#numbers : this.#strings, text, () => []);
      // Copies of a secret must not crowd out the resource that made it.
      if (holders.length < (isSet ? MAX_HOLDERS / 2 : MAX_HOLDERS + 1))
        holders.push({ ...holder, isInput: isSet || holder.isInput });
      if (!isNumber) ensure(this.#lengths, text.slice(0, MIN_LENGTH), () => new Set()).add(text.length);
    }
  }

  /** The one attribute that equals `value`. */
  whole(value: Value, reader: Reader, place: Place): Holder | undefined {
    const isNumber = typeof value === "number" || value instanceof ExactNumber;
    if (!isNumber && typeof value !== "string") return undefined;
    const text = String(value);
    return (
      choose((isNumber ? this.#numbers : this.#strings).get(text), text, reader) ??
      this.#guesser.whole(text, isNumber, reader, place)
    );
  }

  /** `text`, cut where parts of it are another's attribute. */
  within(text: string, reader: Reader, place: Place): (string | Holder)[] {
    return cut(text, (at) => this.#wordAt(text, at, reader)).flatMap((piece) =>
      typeof piece === "string" ? this.#guesser.within(piece, reader, place) : piece,
    );
  }

  #wordAt(text: string, at: number, reader: Reader): Holder | undefined {
    const lengths = this.#lengths.get(text.slice(at, at + MIN_LENGTH));
    if (!lengths || !isBoundary(text, at)) return undefined;
    for (const length of [...lengths].sort((a, b) => b - a)) {
      const word = text.slice(at, at + length);
      if (word.length < length || !isBoundary(text, at + length)) continue;
      const holder = choose(this.#strings.get(word), word, reader);
      if (holder && (isDistinctive(word) || (reader.entry && !holder.isInput && length > MIN_LENGTH)))
        return holder;
    }
    return undefined;
  }
}
