import {
  attributeOf,
  holdsOneObject,
  isAttributes,
  isNested,
  isSet,
  mapParts,
  partOf,
  typeOfObject,
  typeOfPart,
  type Attributes,
  type Block,
  type Path,
  type Type,
  type Value,
} from "../../../kernel/index.ts";

/** `value`, with each of `paths` as it is in `prior`. The empty path stands for every attribute. */
export function keepIgnored(block: Block, prior: Attributes, value: Attributes, paths: readonly Path[]) {
  return paths
    .flatMap((path) => (path.length > 0 ? [path] : Object.keys(block.attributes).map((name) => [name])))
    .reduce<Value>((kept, path) => keep(typeOfObject(block), prior, kept, path), value) as Attributes;
}

function keep(type: Type, prior: Value | undefined, value: Value, [step, ...rest]: Path): Value {
  if (step === undefined) return prior === undefined ? value : prior;
  const inner = typeOfPart(type, step);
  if (!inner || isSet(type) || !canBeIgnored(type, step)) return value;

  const before = partOf(prior, step);
  if (rest.length === 0 && typeof step === "string" && hasFreeKeys(type))
    return keepKey(prior, value, step, before);
  return mapParts(value, (part, at) => (at === step ? keep(inner, before, part, rest) : part));
}

/** A key of a map is ignored whether it was changed, added or removed. */
function keepKey(prior: Value | undefined, map: Value, key: string, before: Value | undefined): Value {
  if (map !== null && !isAttributes(map)) return map;
  const others = Object.entries(map ?? {}).filter(([name]) => name !== key);
  if (before !== undefined) return Object.fromEntries([...others, [key, before]]);
  return map === null || (prior === null && others.length === 0) ? null : Object.fromEntries(others);
}

/** A provider refuses a config that sets what it computes, and a write-only attribute has no prior value. */
function canBeIgnored(parent: Type, step: string | number): boolean {
  const attribute = isNested(parent) && holdsOneObject(parent) ? attributeOf(parent, step) : undefined;
  return !attribute || (!attribute.writeOnly && Boolean(attribute.required ?? attribute.optional));
}

function hasFreeKeys(type: Type): boolean {
  if (typeof type === "string") return type === "dynamic";
  return (isNested(type) ? type.nesting : type.kind) === "map";
}
