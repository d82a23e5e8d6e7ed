import { WriteStream } from "node:tty";
import picocolors from "picocolors";
import { toJson } from "../../kernel/host.ts";

export type Tone = "green" | "red" | "yellow" | "cyan" | "bold" | "dim";

/** One line of output. Its text is only ever text: a screen escapes whatever a terminal would act on. */
export type Line = string | { readonly text: string; readonly tone: Tone };

export const toned = (tone: Tone, text: string): Line => ({ text, tone });

export const textOf = (line: Line) => (typeof line === "string" ? line : line.text);

/** Control characters, those that reorder or break a line, and those that pass for a space or for nothing. */
const ACTIVE = /[\p{Cc}\u00a0\u00ad\u200b\u200e\u200f\u2028-\u202e\u2060-\u2069\ufeff]/gu;
const NAMED: Readonly<Record<string, string>> = { "\n": "\\n", "\r": "\\r", "\t": "\\t" };

export function inert(text: string): string {
  return text.replace(
    ACTIVE,
    (character) => NAMED[character] ?? `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

/** An output stream and, on a terminal, a footer that is redrawn in place. */
export class Screen {
  readonly isLive: boolean;
  readonly #colors: ReturnType<typeof picocolors.createColors>;
  #footerHeight = 0;

  constructor(
    private readonly stream: NodeJS.WriteStream,
    allowColor: boolean,
  ) {
    // A pipe's isTTY is undefined, which picocolors would take as leave to guess from CI and FORCE_COLOR.
    this.isLive = stream instanceof WriteStream && process.env.TERM !== "dumb";
    this.#colors = picocolors.createColors(allowColor && this.isLive && !process.env.NO_COLOR);
  }

  print(lines: readonly Line[]): void {
    this.write(lines.map((line) => `${this.#paint(line)}\n`).join(""));
  }

  printJson(document: unknown): void {
    this.write(`${toJson(document, { indent: true }).split("\n").map(inert).join("\n")}\n`);
  }

  /** For text that is already safe, or that the user asked to have raw. */
  write(text: string): void {
    const eraseFooter = this.#footerHeight > 0 ? `\x1b[${this.#footerHeight}A\x1b[J` : "";
    this.#footerHeight = 0;
    if (eraseFooter + text !== "") this.stream.write(eraseFooter + text);
  }

  /** Stays until the next write. Wrapping is off meanwhile, so that each line takes one row. */
  footer(lines: readonly Line[]): void {
    const rows = lines.slice(0, Math.max(1, (this.stream.rows || 24) - 1));
    const drawn = rows.map((line) => `\x1b[2K\x1b[?7l${this.#paint(line)}\x1b[?7h\n`).join("");
    // The cursor and its line are left as they are, since a provider's credential helper may be asking there.
    if (drawn && rows.length === this.#footerHeight)
      this.stream.write(`\x1b7\x1b[${rows.length}A\r${drawn}\x1b8`);
    else this.write(drawn);
    this.#footerHeight = rows.length;
  }

  #paint(line: Line): string {
    return typeof line === "string" ? inert(line) : this.#colors[line.tone](inert(line.text));
  }
}
