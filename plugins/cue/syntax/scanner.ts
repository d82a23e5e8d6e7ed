import { fail } from "./problem.ts";
import type { Position, Source } from "./source.ts";

const PAIRS = ["==", "!=", "<=", ">=", "=~", "!~", "&&", "||", "<-"] as const;
const SINGLES = [
  ...(["(", ")", "[", "]", "{", "}", ",", ":", ".", "?", "=", "~"] as const),
  ...(["+", "-", "*", "/", "&", "|", "!", "<", ">"] as const),
];

/** Keywords are identifiers, since every one of them may also be a label. */
export type Token =
  | (typeof PAIRS)[number]
  | (typeof SINGLES)[number]
  | "..."
  | "_|_"
  | "identifier"
  | "number"
  | "string"
  | "attribute"
  /** A line ending that stands for a comma. */
  | "newline"
  | "end of file";

const PAIR_TOKENS = new Map<string, Token>(PAIRS.map((pair) => [pair, pair]));
const SINGLE_TOKENS = new Map<number, Token>(SINGLES.map((single) => [single.charCodeAt(0), single]));
const ENDS_VALUE = new Set<Token>([
  ")",
  "]",
  "}",
  "?",
  "...",
  "_|_",
  "identifier",
  "number",
  "string",
  "attribute",
]);

const IDENTIFIER = /(?:_?#(?!\p{Nd})|[\p{L}_$])[\p{L}\p{Nd}_$]*|_?#/uy;
const NUMBER =
  /0[xX][\da-fA-F_]*|0b[01_]*|0o[0-7_]*|0(?![\d_.eE])|[\d_]*(?:\.(?!\.)[\d_]*)?(?:[KMGTP]i?|[eE][+-]?[\d_]*)?/y;
const STRING_START = /#*["']/y;
const CONTINUATION = /\s*[,:]/y;
const ATTRIBUTE_START = /@[\p{L}\p{Nd}_$#]*\(/uy;
const ATTRIBUTE_PART = /[()[\]{}]|\/\/.*|(#*)("""|'''|"|')/g;
const CLOSERS: Readonly<Record<string, string>> = { "(": ")", "[": "]", "{": "}" };

const isDigit = (code: number) => code >= 48 && code <= 57;
const isAsciiLetter = (code: number) => (code | 32) >= 97 && (code | 32) <= 122;
const isAsciiWord = (code: number) => isAsciiLetter(code) || isDigit(code) || code === 95 || code === 36;

/**
 * Stands on one token, and is that token's position. A string token is only its opening quote: the parser
 * reads on from there, because a string may hold expressions.
 */
export class Scanner implements Position {
  readonly source: Source;
  token: Token = ",";
  offset = 0;
  end = 0;

  constructor(source: Source) {
    this.source = source;
  }

  get text(): string {
    return this.source.text.slice(this.offset, this.end);
  }

  is(token: Token): boolean {
    return this.token === token;
  }

  isWord(word: string): boolean {
    return this.token === "identifier" && this.end - this.offset === word.length && this.text === word;
  }

  /** Moves on from `offset`, as if `previous` had just ended there. */
  resume(offset: number, previous: Token): void {
    this.token = previous;
    this.end = offset;
    this.next();
  }

  /** A scanner on the next token. */
  peek(): Scanner {
    const ahead = new Scanner(this.source);
    ahead.resume(this.end, this.token);
    return ahead;
  }

  next(): void {
    const { text } = this.source;
    let at = this.end;
    for (; at < text.length; at++) {
      const code = text.charCodeAt(at);
      if (code === 32 || code === 9 || code === 13) continue;
      const isComment = code === 47 && text.charCodeAt(at + 1) === 47;
      if (code !== 10 && !isComment) {
        this.offset = at;
        this.token = this.#scan(code);
        return;
      }
      if (ENDS_VALUE.has(this.token)) {
        if (!this.#matches(CONTINUATION, at)) {
          this.#standAt(at, "newline");
          return;
        }
        at = this.end - 2;
      } else if (isComment) {
        at = text.indexOf("\n", at);
        if (at < 0) break;
      }
    }
    this.#standAt(text.length, "end of file");
  }

  #standAt(offset: number, token: Token): void {
    this.offset = this.end = offset;
    this.token = token;
  }

  #matches(pattern: RegExp, at = this.offset): boolean {
    pattern.lastIndex = at;
    if (!pattern.test(this.source.text)) return false;
    this.end = pattern.lastIndex;
    return true;
  }

  #scan(code: number): Token {
    const { text } = this.source;
    const at = this.offset;
    // `$a`, `#A` and `_a` too, so that most files never need the costly pattern.
    if (
      isAsciiLetter(code) ||
      code === 36 ||
      ((code === 35 || code === 95) && isAsciiLetter(text.charCodeAt(at + 1)))
    ) {
      this.end = at + 1;
      while (isAsciiWord(text.charCodeAt(this.end))) this.end++;
      if (text.charCodeAt(this.end) > 127) this.#matches(IDENTIFIER);
      return "identifier";
    }
    if (isDigit(code) || (code === 46 && isDigit(text.charCodeAt(at + 1)))) {
      this.#matches(NUMBER);
      return "number";
    }
    const single = SINGLE_TOKENS.get(code);
    if (single) {
      const token = this.#longest(single);
      this.end = at + token.length;
      return token;
    }
    if (this.#matches(STRING_START)) return "string";
    if (text.startsWith("_|_", at)) {
      this.end = at + 3;
      return "_|_";
    }
    if (this.#matches(IDENTIFIER)) return "identifier";
    if (code === 64) return this.#attribute();
    return fail(this, illegalCharacter(text.codePointAt(at) ?? code));
  }

  #longest(single: Token): Token {
    const { text } = this.source;
    if (single === ".") return text.startsWith("...", this.offset) ? "..." : ".";
    if (!"=!<>&|".includes(single)) return single;
    return PAIR_TOKENS.get(text.slice(this.offset, this.offset + 2)) ?? single;
  }

  #attribute(): Token {
    if (!this.#matches(ATTRIBUTE_START)) fail(this, "an attribute is written @name(...)");
    const { text } = this.source;
    const expected = [")"];
    while (expected.length > 0) {
      ATTRIBUTE_PART.lastIndex = this.end;
      const [part, hashes = "", quote] = ATTRIBUTE_PART.exec(text) ?? fail(this, "attribute is not closed");
      this.end = ATTRIBUTE_PART.lastIndex;
      const closer = CLOSERS[part];
      if (quote) this.#skipString(quote, hashes);
      else if (closer) expected.push(closer);
      else if (!part.startsWith("//") && expected.pop() !== part)
        fail(this, `unexpected '${part}' in attribute`);
    }
    return "attribute";
  }

  #skipString(quote: string, hashes: string): void {
    const { text } = this.source;
    while (!text.startsWith(quote + hashes, this.end)) {
      const isCut = this.end >= text.length || (quote.length === 1 && text[this.end] === "\n");
      if (isCut) fail(this, "string in attribute is not terminated");
      this.end += text.startsWith(`\\${hashes}`, this.end) ? hashes.length + 2 : 1;
    }
    this.end += quote.length + hashes.length;
  }
}

function illegalCharacter(code: number): string {
  const character = String.fromCodePoint(code);
  const name = `U+${code.toString(16).toUpperCase().padStart(4, "0")}`;
  if (/[“”‘’]/.test(character)) return `illegal character ${name} ${character}: CUE needs straight quotes`;
  if (/[\p{C}\p{Z}]/u.test(character)) return `illegal invisible character ${name}`;
  if (/\p{M}/u.test(character)) return `illegal combining mark ${name}: put this label in double quotes`;
  return `illegal character ${name} '${character}'`;
}
