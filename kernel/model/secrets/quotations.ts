import { DISTINCTIVE, Finder, TELLING, type Span } from "./finder.ts";

/** In a longer secret, which is a document, words are not secret one by one. */
const LONGEST_PHRASE = 256;
const WORD = /[\p{L}\p{N}]{4,}/gu;
/** A longer secret is cut into pieces that do not overlap. Any quotation twice as long as a piece holds one. */
const LONGEST_CUT_FINELY = 8192;

/** Finds where a message quotes secrets: however short they are, in another case, or only in part. */
export class Quotations {
  readonly #known = new Set<string>();
  readonly #wholes = new Finder({ ignoresCase: true });
  readonly #parts = new Finder();

  constructor(secrets: Iterable<string> = []) {
    for (const secret of secrets) this.add(secret);
  }

  add(secret: string): void {
    if (this.#known.has(secret)) return;
    this.#known.add(secret);
    this.#wholes.addSecret(secret, { asWord: secret.trim().length < TELLING });

    const step = secret.length > LONGEST_CUT_FINELY ? DISTINCTIVE : 1;
    for (let at = 0; at + DISTINCTIVE <= secret.length; at += step)
      this.#parts.add(secret.slice(at, at + DISTINCTIVE));
    // A parser quotes what it has read, or what it has left.
    for (let length = TELLING; length < Math.min(DISTINCTIVE, secret.length); length++) {
      for (const end of [secret.slice(0, length), secret.slice(-length)])
        if (end.trim().length >= TELLING) this.#parts.add(end, { asWord: true });
    }
    if (secret.length <= LONGEST_PHRASE)
      for (const word of secret.match(WORD) ?? []) this.#parts.add(word, { asWord: true });
  }

  spansIn(text: string): Span[] {
    return [...this.#wholes.spansIn(text), ...this.#parts.spansIn(text)];
  }
}
