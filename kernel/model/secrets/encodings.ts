import { hash } from "node:crypto";

// The forms in which a secret comes back from a provider: encoded, digested or escaped.

/** Shorter pieces of base64 are in most text by chance. */
const SHORTEST_BASE64 = 3;

/** What any text has in it that holds `secret` in hex or base64, alone or as a part of something longer. */
export function encodingsOf(secret: string): string[] {
  const bytes = Buffer.from(secret);
  // Base64 takes three bytes at a time. The characters at the edges depend on the bytes next to them.
  const inner = [0, 1, 2].map((before) =>
    Buffer.concat([Buffer.alloc(before), bytes])
      .toString("base64")
      .slice(Math.ceil((before * 4) / 3), Math.floor(((before + bytes.length) * 4) / 3)),
  );
  const alone = bytes.toString("base64");
  const base64 = [alone, ...inner].flatMap((text) => [text, forUrls(text)]);
  const hex = bytes.toString("hex");
  return [hex, hex.toUpperCase(), ...base64.filter(({ length }) => length >= SHORTEST_BASE64)];
}

const forUrls = (base64: string) => base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");

/** They have no salt, so whoever sees one can try guesses against it. */
export function digestsOf(secret: string): string[] {
  return ["md5", "sha1", "sha256", "sha512"].flatMap((algorithm) => {
    const digest = hash(algorithm, secret, "buffer");
    return [digest.toString("hex"), digest.toString("base64").replaceAll("=", "")];
  });
}

/** Gzip in base64. What it holds cannot be seen from outside. */
export const isCompressed = (text: string) => text.startsWith("H4sI");

/** A text with its escapes undone. */
export interface Reading {
  readonly text: string;
  /** Where the character at this place starts in the text as it was given. */
  readonly origin: (place: number) => number;
}

interface Escaping {
  readonly pattern: RegExp;
  readonly undo: (escape: string) => string;
}

const LETTERS: Readonly<Record<string, string>> = {
  a: "\x07",
  b: "\b",
  f: "\f",
  n: "\n",
  r: "\r",
  t: "\t",
  v: "\v",
};
const NAMES: Readonly<Record<string, string>> = { amp: "&", apos: "'", gt: ">", lt: "<", quot: '"' };

const fromHex = (escapes: string) => Buffer.from(escapes.replace(/\\x|%/g, ""), "hex").toString();
const character = (code: number) => (code <= 0x10ffff ? String.fromCodePoint(code) : "");
/** One character in UTF-8, with `lead` before each byte. */
const utf8 = (lead: string) => `${lead}[\\da-fA-F]{2}(?:${lead}[89abAB][\\da-fA-F]){0,3}`;

/** As JSON, Go and most other languages quote a string. */
const BACKSLASHES: Escaping = {
  pattern: new RegExp(`${utf8("\\\\x")}|\\\\(?:u[\\da-fA-F]{4}|U[\\da-fA-F]{8}|[abfnrtv"'/\\\\])`, "g"),
  undo(escape) {
    const letter = escape.charAt(1);
    if (letter === "x") return fromHex(escape);
    return escape.length > 2 ? character(parseInt(escape.slice(2), 16)) : (LETTERS[letter] ?? letter);
  },
};
const URL_PATH: Escaping = { pattern: new RegExp(utf8("%"), "g"), undo: fromHex };
const URL_QUERY: Escaping = {
  pattern: new RegExp(`${utf8("%")}|\\+`, "g"),
  undo: (escape) => (escape === "+" ? " " : fromHex(escape)),
};
const XML: Escaping = {
  pattern: /&(?:amp|apos|gt|lt|quot|#\d{1,7}|#x[\da-fA-F]{1,6});/g,
  undo: (escape) => NAMES[escape.slice(1, -1)] ?? character(Number(`0${escape.slice(2, -1)}`)),
};
/** As a recorded command line has a quote between quotes. */
const SHELL: Escaping = { pattern: /'\\''/g, undo: () => "'" };
/** As PEM and MIME break base64 into lines. */
const WRAPPING: Escaping = { pattern: /\r?\n(?<=[\w+/]{60}\r?\n)/g, undo: () => "" };

const ESCAPINGS = [BACKSLASHES, URL_PATH, URL_QUERY, XML, SHELL, WRAPPING];
const MAY_ESCAPE = /[\\%+&\n]/;

/** A log line quotes a message, which quotes a document, which quotes a value. */
const DEEPEST = 3;

/** `text` itself, and what it says once its escapes are undone, layer by layer. */
export function readingsOf(text: string): Reading[] {
  const readings: Reading[] = [{ text, origin: (place) => place }];
  if (!MAY_ESCAPE.test(text)) return readings;
  const seen = new Set([text]);
  for (let depth = 0, from = 0; depth < DEEPEST; depth++) {
    const layer = readings.slice(from);
    from = readings.length;
    for (const outer of layer) {
      for (const escaping of ESCAPINGS) {
        const inner = unescaped(outer, escaping);
        if (!seen.has(inner.text)) readings.push(inner);
        seen.add(inner.text);
      }
    }
  }
  return readings;
}

function unescaped(outer: Reading, { pattern, undo }: Escaping): Reading {
  let places: number[] | undefined;
  function findPlaces(): number[] {
    const found: number[] = [];
    let copied = 0;
    for (const { 0: escape, index } of outer.text.matchAll(pattern)) {
      while (copied < index) found.push(copied++);
      for (let left = undo(escape).length; left > 0; left--) found.push(index);
      copied += escape.length;
    }
    while (copied < outer.text.length) found.push(copied++);
    return found;
  }
  return {
    text: outer.text.replace(pattern, undo),
    origin: (place) => outer.origin((places ??= findPlaces())[place] ?? outer.text.length),
  };
}
