import {
  ensure,
  isAttributes,
  isBlank,
  isWhollyKnown,
  toJson,
  type Value,
  type Weighing,
} from "../../kernel/host.ts";

// What a reader needs, besides what changed in it, to tell which element of a list this is.

const NAME = /^(?:s?id|name|key|(?:device|rule|container)_name|rule_no|path_pattern)$/i;
const TELLING = /(?:^|_)(?:ports?|protocol|effect|action|kind|type|path|priority|cidr_blocks?|name)$/i;

const MOST_SHOWN = 6;
const WIDEST = 120;

/** Most for an attribute that names its element, and a little more than usual for one that often tells it from others. */
export const identityWeight: Weighing = (name) => {
  if (NAME.test(name)) return 6;
  return TELLING.test(name) ? 1.5 : 1;
};

/** Gives a function that picks, of an element's unchanged fields, those that best tell it from its siblings. */
export function identifierAmong(
  siblings: readonly Value[],
): (unchanged: readonly (readonly [name: string, value: Value])[]) => string[] {
  let seen: Map<string, Set<string>> | undefined;
  const variety = (name: string) => (seen ??= valuesByName(siblings)).get(name)?.size ?? 0;
  return (unchanged) =>
    unchanged
      .filter(([, value]) => briefText(value) !== undefined)
      .map(([name]) => name)
      .sort((a, b) => identityWeight(b) - identityWeight(a) || variety(b) - variety(a))
      .slice(0, MOST_SHOWN);
}

function valuesByName(elements: readonly Value[]): Map<string, Set<string>> {
  const seen = new Map<string, Set<string>>();
  for (const element of elements.filter(isAttributes)) {
    for (const [name, value] of Object.entries(element))
      ensure(seen, name, () => new Set()).add(briefText(value) ?? "");
  }
  return seen;
}

/** Undefined for a value that says nothing, or that takes more than a line. */
function briefText(value: Value): string | undefined {
  if (isBlank(value) || value === false || !isWhollyKnown(value)) return undefined;
  const text = toJson(value);
  return text.length <= WIDEST ? text : undefined;
}
