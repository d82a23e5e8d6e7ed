import { sortedSet } from "../../model/collections.ts";
import { toJson } from "../../model/json.ts";
import { formatPath } from "../../model/path.ts";
import { byFirstStep, coversWhole } from "../../model/planned.ts";
import { mask } from "../../model/secrets/redactor.ts";
import {
  equal,
  isAttributes,
  isList,
  isWhollyKnown,
  partOf,
  UNKNOWN,
  type Marked,
  type Path,
  type Value,
} from "../../model/value.ts";

const LONGEST_VALUE = 200;
const NOTHING: Marked = { value: null, sensitive: [] };

/** One line for each part of a value that is not what the plan showed. What is secret on one side is hidden on both. */
export function valueLines(shown = NOTHING, now = NOTHING, path: Path = []): string[] {
  if (equal(shown.value, now.value)) return [];
  const sensitive = [...shown.sensitive, ...now.sensitive];
  const lines = coversWhole(sensitive)
    ? []
    : pairsOf(shown, now).flatMap(([step, ...sides]) => valueLines(...sides, [...path, step]));
  if (lines.length > 0) return lines;

  const name = formatPath(path) || "value";
  const was = mask({ ...shown, sensitive });
  const is = mask({ ...now, sensitive });
  if (equal(was, is)) return [`${name} differs, and is sensitive`];
  return [`${name} is ${brief(was)} in the plan, and ${brief(is)} now`];
}

/** The parts of the two that answer to each other. Null counts as empty. */
function pairsOf(shown: Marked, now: Marked): [step: Path[number], Marked, Marked][] {
  const secrets = byFirstStep([...shown.sensitive, ...now.sensitive]);
  const part = ({ value }: Marked, step: Path[number]): Marked => ({
    value: partOf(value, step) ?? null,
    sensitive: secrets.get(step) ?? [],
  });
  const [a, b] = [shown.value ?? {}, now.value ?? {}];
  if (isAttributes(a) && isAttributes(b))
    return sortedSet([...Object.keys(a), ...Object.keys(b)]).map((name) => [
      name,
      part(shown, name),
      part(now, name),
    ]);

  const [from, to] = [shown.value ?? [], now.value ?? []];
  if (!isList(from) || !isList(to)) return [];
  // What both end with has only been shifted by an element that came or went.
  let tail = 0;
  while (tail < Math.min(from.length, to.length) && equal(from.at(-1 - tail), to.at(-1 - tail))) tail++;
  const element = (side: Marked, { length }: readonly Value[], i: number) =>
    i < length - tail ? part(side, i) : NOTHING;
  return Array.from({ length: Math.max(from.length, to.length) - tail }, (_, i) => [
    i,
    element(shown, from, i),
    element(now, to, i),
  ]);
}

function brief(value: Value): string {
  if (!isWhollyKnown(value)) return value === UNKNOWN ? "unknown until apply" : "partly known";
  const text = toJson(value);
  return text.length > LONGEST_VALUE ? `${text.slice(0, LONGEST_VALUE)}…` : text;
}
