import { ensure } from "../collections.ts";
import { encodingsOf, readingsOf } from "./encodings.ts";

/** Text of this length is not met by chance. */
export const DISTINCTIVE = 8;
/** A secret that is shorter than this is a part of too many words and numbers. */
export const TELLING = 3;

export type Span = readonly [start: number, end: number];

const IN_WORD = /[\p{L}\p{N}]/u;

/** A hash of the last eight characters: the shift has dropped all before them. */
const rolled = (hash: number, code: number) => ((hash << 4) + code) & 0x3fffffff;

function hashOfStart(text: string, length: number): number {
  let hash = 0;
  for (let at = 0; at < length; at++) hash = rolled(hash, text.charCodeAt(at));
  return hash;
}

/** Finds many texts in another, escaped or not. A search costs that text, and not the number of those sought. */
export class Finder {
  /** Whether each counts only where it stands as a word of its own. */
  readonly #sought = new Map<string, boolean>();
  /** By a hash of the first characters, the lengths to try. */
  readonly #lengths = new Map<number, Set<number>>();
  readonly #shortLengths = new Set<number>();

  constructor(private readonly options: { readonly ignoresCase?: boolean } = {}) {}

  get isEmpty(): boolean {
    return this.#sought.size === 0;
  }

  add(text: string, { asWord = false } = {}): void {
    if (text === "") return;
    const sought = this.#folded(text);
    this.#sought.set(sought, asWord && this.#sought.get(sought) !== false);
    if (sought.length < DISTINCTIVE) this.#shortLengths.add(sought.length);
    else ensure(this.#lengths, hashOfStart(sought, DISTINCTIVE), () => new Set()).add(sought.length);
  }

  /** Also without the space around it, composed as providers keep text, and in its encodings. */
  addSecret(secret: string, options: { asWord?: boolean; shortest?: number } = {}): void {
    for (const form of new Set([secret, secret.trim(), secret.normalize()])) {
      if (form.length < (options.shortest ?? 1)) continue;
      for (const text of [form, ...encodingsOf(form)]) this.add(text, options);
    }
  }

  isIn(text: string): boolean {
    return !this.isEmpty && readingsOf(text).some((reading) => !this.#search(reading.text).next().done);
  }

  /** They may overlap, and come in no order. */
  spansIn(text: string): Span[] {
    if (this.isEmpty) return [];
    return readingsOf(text).flatMap(({ text, origin }) =>
      Array.from(this.#search(text), ([start, end]): Span => [origin(start), origin(end)]),
    );
  }

  *#search(given: string): Generator<Span> {
    const text = this.#folded(given);
    const isAt = (start: number, end: number) => {
      const asWord = end <= text.length ? this.#sought.get(text.slice(start, end)) : undefined;
      return asWord ? !IN_WORD.test(text.charAt(start - 1) + text.charAt(end)) : asWord === false;
    };
    let hash = hashOfStart(text, DISTINCTIVE - 1);
    for (let at = 0; at < text.length; at++) {
      if (this.#shortLengths.size > 0)
        for (const length of this.#shortLengths) if (isAt(at, at + length)) yield [at, at + length];
      if (at + DISTINCTIVE > text.length) continue;
      const lengths = this.#lengths.get((hash = rolled(hash, text.charCodeAt(at + DISTINCTIVE - 1))));
      if (lengths) for (const length of lengths) if (isAt(at, at + length)) yield [at, at + length];
    }
  }

  /** Every character keeps its place, and does not depend on its neighbours as a final sigma does. */
  #folded(text: string): string {
    return this.options.ignoresCase ? text.replaceAll("İ", "i").toLowerCase().replaceAll("ς", "σ") : text;
  }
}
