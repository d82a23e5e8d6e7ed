import type { Address } from "../address.ts";
import { ensure } from "../collections.ts";
import type { Diagnostic } from "../diagnostics.ts";
import { DISTINCTIVE, Finder, TELLING, type Span } from "./finder.ts";
import { replaceAt } from "../planned.ts";
import { Quotations } from "./quotations.ts";
import { joined, openLeavesOf, secretPaths, secretsAndMingled, secretsOf } from "./sensitivity.ts";
import { UNKNOWN, type Marked, type Value } from "../value.ts";

export const SENSITIVE = "(sensitive value)";

export function mask({ value, sensitive }: Marked): Value {
  return replaceAt(value, sensitive, (part) => (part === null || part === UNKNOWN ? part : SENSITIVE));
}

/**
 * Learns the secrets that pass through a run, and finds them again wherever they are echoed. A short one would
 * match by chance, so it is sought only in what is said by or about those that were told it.
 */
export class Redactor {
  /** In the order learnt. Many runs search nothing, so each search first takes in those that are new. */
  readonly #secrets: string[] = [];
  readonly #known = new Set<string>();
  readonly #long = { finder: new Finder(), taken: 0 };
  /** Without those that only share a set with a secret, which would hide the like of them in every resource. */
  readonly #certain = { known: new Set<string>(), pending: [] as string[], finder: new Finder() };
  readonly #all = { quotations: new Quotations(), taken: 0 };
  readonly #lines = { finder: new Finder(), taken: 0 };
  readonly #words = { finder: new Finder(), taken: 0 };
  readonly #byOwner = new Map<Address, Set<string>>();
  readonly #echoes = new Set<string>();
  readonly #fromEnvironment = new Set<string>();

  get knowsSecrets(): boolean {
    return this.#secrets.length > 0;
  }

  /** `owner` is the resource, data source or provider whose value it is. */
  learn(marked: Marked, owner?: Address): void {
    if (marked.sensitive.length === 0) return;
    const { secrets, mingled } = secretsAndMingled({ value: marked.value, sensitive: secretPaths(marked) });
    for (const secret of secrets) this.#addCertain(secret);
    for (const text of mingled) this.#add(text);
    for (const echo of secretsOf({ ...marked, sensitive: marked.echoes ?? [] })) this.#echoes.add(echo);
    if (owner !== undefined) this.assign(owner, secretsOf(marked));
  }

  learnFromEnvironment(secret: string): void {
    this.#addCertain(secret);
    this.#fromEnvironment.add(secret);
  }

  /** Has `texts` masked in what is said about `owner`, and nowhere else. */
  assign(owner: Address, texts: readonly string[]): void {
    for (const text of texts) ensure(this.#byOwner, owner, () => new Set()).add(text);
  }

  secretsOf(owners: readonly Address[]): string[] {
    return owners.flatMap((owner) => [...(this.#byOwner.get(owner) ?? [])]);
  }

  /** The secrets that `texts` were put together from: those of the environment, and of what was read. */
  ingredientsOf(texts: readonly string[], reads: readonly Address[]): string[] {
    if (texts.length === 0) return [];
    return [...this.#fromEnvironment, ...this.secretsOf(reads)].filter(
      (secret) => secret.length >= TELLING && texts.some((text) => text.includes(secret)),
    );
  }

  /** True if `text` is a secret, or has a long one in it. */
  isBetrayedBy(text: string): boolean {
    return (text.length >= TELLING && this.#certain.known.has(text)) || this.#certainFinder().isIn(text);
  }

  text(text: string): string {
    return masked(text, this.#finder());
  }

  /** For a command line or a reason. A short secret counts as a tag's value, or as a word from the environment. */
  typed(text: string): string {
    const words = new Finder();
    const values = Array.from(text.matchAll(/=(\S+)/g), ([, value = ""]) => value);
    for (const secret of [...this.#fromEnvironment, ...values.filter((value) => this.#known.has(value))])
      if (secret.length >= TELLING) words.add(secret, { asWord: true });
    return masked(text, this.#finder(), words);
  }

  /** For a value on its own, such as a tag's. */
  setting(text: string): string {
    return this.#known.has(text) ? SENSITIVE : this.text(text);
  }

  /** For a provider's log, any line of which may quote any secret. */
  logLine(text: string): string {
    const all = this.#all;
    for (const secret of this.#secrets.slice(all.taken)) all.quotations.add(secret);
    all.taken = this.#secrets.length;
    return masked(text, all.quotations);
  }

  /** For a line that a command prints. A secret of several lines is sought line by line, and a short one as a word. */
  outputLine(text: string): string {
    const lines = this.#lines;
    for (const line of this.#secrets.slice(lines.taken).flatMap((secret) => secret.split(/[\r\n]+/))) {
      const { length } = line.trim();
      if (length >= TELLING) lines.finder.addSecret(line, { asWord: length < DISTINCTIVE });
    }
    lines.taken = this.#secrets.length;
    return masked(text, lines.finder);
  }

  /** Also marks every string that holds a long secret. */
  markEchoes<T extends Marked>(marked: T): T {
    const finder = this.#certainFinder();
    if (finder.isEmpty) return marked;
    const echoes = openLeavesOf(marked).flatMap(({ path, text }) => (finder.isIn(text) ? [path] : []));
    return echoes.length > 0 ? joined(marked, { sensitive: echoes, echoes }) : marked;
  }

  /** For an error that nobody expected, whose stack will be printed. */
  error(error: unknown): unknown {
    if (!(error instanceof Error)) return this.text(String(error));
    const message = this.text(error.message);
    return message === error.message
      ? error
      : Object.assign(new Error(message), { stack: this.text(error.stack ?? "") });
  }

  /** `owners` are those whose secrets its author was told, and may quote in any form. */
  diagnostic(diagnostic: Diagnostic, owners: readonly Address[] = []): Diagnostic {
    const quotations = new Quotations(this.secretsOf(owners));
    const clean = (text: string) => masked(text, this.#finder(), quotations);
    const { summary, detail, next, at } = diagnostic;
    return {
      ...diagnostic,
      ...(diagnostic.path && {
        path: diagnostic.path.map((step) => (typeof step === "string" ? this.text(step) : step)),
      }),
      summary: clean(summary),
      detail: detail && clean(detail),
      next: next && this.text(next),
      at: at?.map((position) => ({ ...position, source: position.source && this.text(position.source) })),
    };
  }

  /**
   * For what policies say, which see all values in clear. It is prose with whole values in it, so a short one counts
   * as a word, and the shortest only where it belongs to the resource that is spoken of.
   */
  opinions(said: readonly Diagnostic[]): Diagnostic[] {
    if (said.length === 0) return [];
    const words = this.#words;
    if (words.taken < this.#known.size + this.#echoes.size) {
      const texts = [...this.#secrets.filter(({ length }) => length < DISTINCTIVE), ...this.#echoes];
      for (const text of texts) if (text.length >= TELLING) words.finder.add(text, { asWord: true });
      words.taken = this.#known.size + this.#echoes.size;
    }
    return said.map((opinion) => {
      const own = new Finder();
      for (const text of this.secretsOf(opinion.address ? [opinion.address] : []))
        own.add(text, { asWord: text.length < TELLING });
      return { ...opinion, summary: masked(opinion.summary, this.#finder(), words.finder, own) };
    });
  }

  #add(secret: string): void {
    if (!this.#known.has(secret)) this.#secrets.push(secret);
    this.#known.add(secret);
  }

  #addCertain(secret: string): void {
    this.#add(secret);
    if (!this.#certain.known.has(secret)) this.#certain.pending.push(secret);
    this.#certain.known.add(secret);
  }

  #certainFinder(): Finder {
    const { pending, finder } = this.#certain;
    for (const secret of pending.splice(0)) finder.addSecret(secret, { shortest: DISTINCTIVE });
    return finder;
  }

  #finder(): Finder {
    const long = this.#long;
    for (; long.taken < this.#secrets.length; long.taken++)
      long.finder.addSecret(this.#secrets[long.taken] ?? "", { shortest: DISTINCTIVE });
    return long.finder;
  }
}

/** What is masked already stays as it is, though a secret may be one of the mask's words. */
function masked(text: string, ...searches: { spansIn(text: string): Span[] }[]): string {
  const pieces = text.split(SENSITIVE).map((piece) => {
    const spans = searches.flatMap((search) => search.spansIn(piece)).sort(([a], [b]) => a - b);
    let [clean, copied] = ["", 0];
    for (const [i, [start, end]] of spans.entries()) {
      if (i === 0 || start > copied) clean += piece.slice(copied, start) + SENSITIVE;
      copied = Math.max(copied, end);
    }
    return clean + piece.slice(copied);
  });
  return pieces.join(SENSITIVE);
}
