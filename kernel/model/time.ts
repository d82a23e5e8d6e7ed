/** An instant as it is stored and shown: RFC 3339 in UTC, so that text order is time order. */
export type Timestamp = string;

let latest = { second: NaN, text: "" };

/** Formatting a date is slow, and every read and write is dated, so the text of the second is kept. */
export function timestamp(milliseconds: number): Timestamp {
  const second = Math.floor(milliseconds / 1000) * 1000;
  if (second !== latest.second) latest = { second, text: new Date(second).toISOString().slice(0, -4) };
  return `${latest.text}${String(Math.floor(milliseconds - second)).padStart(3, "0")}Z`;
}
