import { parse } from "lossless-json";
import { isAscending } from "./collections.ts";
import { ExactNumber, parseNumber } from "./number.ts";
import type { Value } from "./value.ts";

/** A double keeps any 15 digits. Text with no longer number can use the native parser, which is far faster. */
const LONG_NUMBER = /(?:^|[:,[])\s*-?(?:[\d.]{16,}|[\d.]+[eE][+-]?\d+)\s*(?:[,\]}]|$)/;

const NEEDS_NO_ESCAPE = /^[ !#-[\]-~]*$/;

export const hasLongNumber = (text: string): boolean => LONG_NUMBER.test(text);

/** Like `JSON.parse`, but no number is rounded. */
export function parseJson(text: string, isLong = hasLongNumber(text)): Value {
  return (isLong ? parse(text, null, parseNumber) : JSON.parse(text)) as Value;
}

export interface JsonStyle {
  readonly indent?: boolean;
  /** Sorted keys make equal data give equal text, as a digest needs. */
  readonly sorted?: boolean;
}

/** Like `JSON.stringify`, but an `ExactNumber` is written with every digit. An unknown is a bug here. */
export function toJson(data: unknown, { indent = false, sorted = false }: JsonStyle = {}): string {
  if (!sorted && isPlain(data)) return JSON.stringify(data ?? null, null, indent ? 2 : 0);
  return write(data, indent ? "\n" : "", sorted);
}

/** A part that many digests have in common, written once. It is for sorted JSON on one line. */
export class Written {
  readonly text: string;

  constructor(data: unknown) {
    this.text = toJson(data, { sorted: true });
  }
}

/** `margin` starts each line at this depth, and is empty for text on one line. */
function write(item: unknown, margin: string, sorted: boolean): string {
  if (typeof item === "string") return quote(item);
  if (typeof item === "symbol") throw new TypeError("an unknown value cannot be written as JSON");
  if (typeof item !== "object" || item === null) return JSON.stringify(item ?? null);
  if (item instanceof Written || item instanceof ExactNumber) return item.text;

  const inner = margin && `${margin}  `;
  let parts = "";
  if (Array.isArray(item)) {
    for (const element of item) parts += (parts && ",") + inner + write(element, inner, sorted);
    return `[${parts}${parts && margin}]`;
  }
  const fields = item as Record<string, unknown>;
  const colon = margin ? ": " : ":";
  for (const name of sorted ? sortedNames(fields) : Object.keys(fields)) {
    const field = fields[name];
    if (field !== undefined)
      parts += (parts && ",") + inner + quote(name) + colon + write(field, inner, sorted);
  }
  return `{${parts}${parts && margin}}`;
}

/** Every plan digests every resource, and `sort` is slow even on a list that is in order. */
function sortedNames(fields: object): string[] {
  const names = Object.keys(fields);
  return isAscending(names) ? names : names.sort();
}

function quote(text: string): string {
  return NEEDS_NO_ESCAPE.test(text) ? `"${text}"` : JSON.stringify(text);
}

/** Whether the native encoder, which is several times faster, would get it right. */
function isPlain(data: unknown): boolean {
  if (typeof data !== "object" || data === null) return typeof data !== "symbol";
  return !(data instanceof ExactNumber) && Object.values(data).every(isPlain);
}
