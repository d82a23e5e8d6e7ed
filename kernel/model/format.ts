import { parseJson } from "./json.ts";
import { isAttributes, isList, partOf, type Value } from "./value.ts";

/** The version of a stored format, unless it has one of its own. A reader refuses a higher one. */
export const FORMAT = 1;
/** Of records and plans. Their second version has rules that a reader of the first would break. */
export const RECORD_FORMAT = 2;
export const PLAN_FORMAT = 2;
/** Of a log entry that objects to a plan, and of a cache that holds one. A reader of the first would not heed it. */
export const OBJECTION_FORMAT = 2;
/** Of `meta.json` and of a claim, where either holds a rule that a reader of the first would overlook. */
export const RULED_FORMAT = 2;

export type Check = (value: Value | undefined) => boolean;

/** One check for each field of a stored `T`. */
export type Shape<T> = { readonly [Field in keyof T]-?: Check };

export const is = {
  string: (value) => typeof value === "string",
  integer: (value) => Number.isSafeInteger(value),
  time: (value) => typeof value === "string" && !Number.isNaN(Date.parse(value)),
  struct: isAttributes,
  strings: (value) => isList(value) && value.every((item) => typeof item === "string"),
  paths: (value) => isList(value) && value.every(isList),
  type: (value) => typeof value === "string" || isAttributes(value),
  anything: () => true,
} satisfies Record<string, Check>;

export const optional =
  (check: Check): Check =>
  (value) =>
    value === undefined || check(value);
export const nullable =
  (check: Check): Check =>
  (value) =>
    value === null || check(value);
export const listOf =
  (check: Check): Check =>
  (value) =>
    isList(value) && value.every(check);
export const oneOf =
  (...choices: Value[]): Check =>
  (value) =>
    value !== undefined && choices.includes(value);
export const shaped =
  <T>(shape: Shape<T>): Check =>
  (value) =>
    isAttributes(value) && misfit(shape, value) === undefined;

function misfit<T>(shape: Shape<T>, value: Value): string | undefined {
  for (const field in shape) if (!shape[field](partOf(value, field))) return field;
  return undefined;
}

export class FormatError extends Error {
  constructor(
    message: string,
    readonly isNewer = false,
  ) {
    super(message);
  }
}

/** Reads a stored document. The message of a `FormatError` completes a sentence about it, and quotes none of it. */
export function decode<T>(shape: Shape<T>, text: string, newest = FORMAT): T {
  const document = parse(text);
  const format = partOf(document, "format");
  if (typeof format === "number" && format > newest) {
    throw new FormatError(`has format ${format}, and this pravo reads up to ${newest}`, true);
  }
  // So far, each version only adds fields to the one before.
  const field = Number.isInteger(format) && Number(format) >= 1 ? misfit(shape, document) : "format";
  if (field !== undefined) throw new FormatError(`is damaged: its "${field}" is missing or malformed`);
  return document as T;
}

function parse(text: string): Value {
  try {
    return parseJson(text);
  } catch {
    throw new FormatError(
      text.trim() === "" ? "is damaged: it is empty" : "is damaged: it is cut short, or not JSON",
    );
  }
}
