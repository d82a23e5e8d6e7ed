import { ensure } from "./collections.ts";
import type { Diagnostic } from "./diagnostics.ts";
import { replaceAt } from "./planned.ts";
import { distinctPaths, leavesOf, secretsOf } from "./sensitivity.ts";
import { UNKNOWN, type Marked, type Value } from "./value.ts";

export const SENSITIVE = "(sensitive value)";

/** Shorter secrets are masked only where they are marked: in other text they would match by chance. */
const MIN_ECHO = 8;

export function mask({ value, sensitive }: Marked): Value {
  return replaceAt(value, sensitive, (part) => (part === null || part === UNKNOWN ? part : SENSITIVE));
}

/** Learns the secrets that pass through a run, and finds them again wherever they are echoed. */
export class Redactor {
  readonly #secrets = new Set<string>();
  /** By first characters, the lengths to try. A search then costs the text, and not the number of secrets. */
  readonly #lengths = new Map<string, Set<number>>();

  learn(marked: Marked): void {
    if (marked.sensitive.length === 0) return;
    for (const secret of secretsOf(marked)) this.learnText(secret);
  }

  learnText(secret: string): void {
    // Messages often quote a value, which escapes it.
    for (const form of [secret, secret.trim(), JSON.stringify(secret).slice(1, -1)]) {
      if (form.length < MIN_ECHO) continue;
      this.#secrets.add(form);
      ensure(this.#lengths, form.slice(0, MIN_ECHO), () => new Set()).add(form.length);
    }
  }

  text(text: string): string {
    if (this.#secrets.size === 0) return text;
    let clean = "";
    let copied = 0;
    for (let at = 0; at + MIN_ECHO <= text.length; at++) {
      for (const length of this.#lengths.get(text.slice(at, at + MIN_ECHO)) ?? []) {
        if (!this.#secrets.has(text.slice(at, at + length))) continue;
        if (at >= copied) clean += text.slice(copied, at) + SENSITIVE;
        copied = Math.max(copied, Math.min(at + length, text.length));
      }
    }
    return clean + text.slice(copied);
  }

  /** Also marks every string that holds a known secret. */
  markEchoes<T extends Marked>(marked: T): T {
    if (this.#secrets.size === 0) return marked;
    const echoes = leavesOf(marked.value).filter(({ text }) => this.text(text) !== text);
    return { ...marked, sensitive: distinctPaths([...marked.sensitive, ...echoes.map(({ path }) => path)]) };
  }

  /** For an error that nobody expected, whose stack will be printed. */
  error(error: unknown): unknown {
    if (!(error instanceof Error)) return this.text(String(error));
    const message = this.text(error.message);
    return message === error.message
      ? error
      : Object.assign(new Error(message), { stack: this.text(error.stack ?? "") });
  }

  diagnostic(diagnostic: Diagnostic): Diagnostic {
    const clean = (text?: string) => text && this.text(text);
    return {
      ...diagnostic,
      summary: this.text(diagnostic.summary),
      detail: clean(diagnostic.detail),
      next: clean(diagnostic.next),
      at: diagnostic.at?.map((position) => ({ ...position, source: clean(position.source) })),
    };
  }
}
