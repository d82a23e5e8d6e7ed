import { mapParts, type Value } from "../../kernel/host.ts";
import type { LineDiff } from "./diff.ts";

// How much of a value people are shown, unless they ask for it whole. Every cut says how much it leaves out.

/** In characters: the longest string that is shown whole, and what is kept at each end of a cut. */
const LONGEST = 2000;
const MARGIN = 100;
/** The most that one attribute may take. */
const ROOM = { rows: 1000, characters: 32_000 };
/** How many unchanged items are shown on each side of a change. */
const CONTEXT = 2;

/** `value`, with the middle of each very long string left out. */
export function shortened(value: Value): Value {
  return typeof value === "string" ? excerpt(value) : mapParts(value, shortened);
}

/** As `shortened`, but of two strings it keeps the part in which they differ. */
export function shortenedPair(before: Value, after: Value): [Value, Value] {
  return typeof before === "string" && typeof after === "string"
    ? excerpts(before, after)
    : [shortened(before), shortened(after)];
}

export const excerpt = (text: string) => (text.length > LONGEST ? cut(text, 4 * MARGIN, MARGIN) : text);

function excerpts(before: string, after: string): [string, string] {
  const shorter = Math.min(before.length, after.length);
  let [head, tail] = [0, 0];
  while (head < shorter && before[head] === after[head]) head++;
  while (head + tail < shorter && before.at(-1 - tail) === after.at(-1 - tail)) tail++;

  const context = (text: string, start: number, end: number) =>
    text.length > 3 * MARGIN ? cut(text, start, end) : text;
  const around = (text: string) =>
    context(text.slice(0, head), MARGIN / 4, MARGIN / 2) +
    excerpt(text.slice(head, text.length - tail)) +
    context(text.slice(text.length - tail), MARGIN / 2, MARGIN / 4);
  return [around(before), around(after)];
}

/** Keeps so many characters at the start and at the end, and no half of one. */
function cut(text: string, start: number, end: number): string {
  const head = text.slice(0, start).replace(/[\ud800-\udbff]$/, "");
  const tail = text.slice(-end).replace(/^[\udc00-\udfff]/, "");
  return `${head}…(${text.length - head.length - tail.length} characters not shown)…${tail}`;
}

/** Each long line is shortened around where it differs from the line that takes its place. */
export function shortenedLines(lines: readonly LineDiff[]): LineDiff[] {
  const result = lines.map((line) =>
    line.text.length > LONGEST ? { ...line, text: excerpt(line.text) } : line,
  );
  for (let start = 0, added = 0; start < lines.length; start = Math.max(start + 1, added)) {
    for (added = start; lines[added]?.change === "remove";) added++;
    for (let i = start, j = added; i < added && lines[j]?.change === "add"; i++, j++) {
      const [before, after] = excerpts(lines[i]?.text ?? "", lines[j]?.text ?? "");
      [result[i], result[j]] = [
        { change: "remove", text: before },
        { change: "add", text: after },
      ];
    }
  }
  return result;
}

/** How many of the rows of one attribute there is room for. */
export function roomFor<T>(rows: readonly T[], sizeOf: (row: T) => number): number {
  let [room, used] = [0, 0];
  for (const row of rows.slice(0, ROOM.rows)) {
    if (used > ROOM.characters) break;
    used += sizeOf(row);
    room++;
  }
  return room;
}

/** `items`, with a count in place of each run of those that are unchanged and not `near` a change. */
export function inContext<T extends object>(
  items: readonly T[],
  isChanged: (item: T) => boolean,
  near = CONTEXT,
): (T | number)[] {
  const shown: (T | number)[] = [];
  for (const [i, item] of items.entries()) {
    const last = shown.at(-1);
    if (items.slice(Math.max(0, i - near), i + near + 1).some(isChanged)) shown.push(item);
    else if (typeof last === "number") shown[shown.length - 1] = last + 1;
    else shown.push(1);
  }
  return shown;
}
