import { digestOf } from "./digest.ts";
import type { Attribute, Block, Type } from "./schema.ts";
import { distinctPaths, outsideSets } from "./secrets/sensitivity.ts";
import { attributeOf, holdsOneObject, isComputedOnly, isSet, typeOfObject, typeOfPart } from "./types.ts";
import { equal, isAttributes, isList, isWhollyKnown, partOf, partsOf, startsWith, valueAt } from "./value.ts";
import type { Attributes, Path, Value } from "./value.ts";

export interface Difference {
  readonly path: Path;
  /** Computed-only or ignored, and so drift only if something reads it. */
  readonly quiet: boolean;
}

type Described = Pick<Attribute, "type"> & Partial<Attribute>;

/** Where a real object differs from its record. */
export function differences(
  schema: Block,
  recorded: Attributes,
  real: Attributes,
  ignored: readonly Path[],
): Difference[] {
  function compare(
    attribute: Described | undefined,
    a: Value,
    b: Value,
    path: Path,
    computed: boolean,
  ): Difference[] {
    if (isAlike(a, b, attribute?.type)) return [];
    const quiet = computed || isComputedOnly(attribute) || ignored.some((prefix) => startsWith(path, prefix));
    const steps = stepsInto(a, b);
    if (!steps) return [{ path, quiet }];
    return steps.flatMap((step) =>
      compare(
        partDescribed(attribute, step),
        partOf(a, step) ?? null,
        partOf(b, step) ?? null,
        [...path, step],
        quiet,
      ),
    );
  }
  return compare(
    { type: { kind: "nested", nesting: "single", attributes: schema.attributes } },
    recorded,
    real,
    [],
    false,
  );
}

/** A place in a set says nothing of which element differs, so a set is taken as one. */
export function wholePaths(schema: Block, found: readonly Difference[]): Path[] {
  return distinctPaths(found.map(({ path }) => outsideSets(typeOfObject(schema), path)));
}

export function isAlikeAt(schema: Block, a: Attributes, b: Attributes, path: Path): boolean {
  const type = path.reduce<Type | undefined>(typeOfPart, typeOfObject(schema));
  return isAlike(valueAt(a, path) ?? null, valueAt(b, path) ?? null, type);
}

/** The names of the attributes that differ. */
export function differingNames(schema: Block, a: Attributes, b: Attributes): string[] {
  return [...new Set(differences(schema, a, b, []).map(({ path }) => String(path[0])))];
}

/** Undefined when the two can only be told apart as wholes. */
function stepsInto(a: Value, b: Value): (string | number)[] | undefined {
  if (isList(a) && isList(b)) return a.length === b.length ? [...a.keys()] : undefined;
  const [left, right] = [a ?? {}, b ?? {}];
  if (!isAttributes(left) || !isAttributes(right)) return undefined;
  return [...new Set([...Object.keys(left), ...Object.keys(right)])].sort();
}

function partDescribed(attribute: Described | undefined, step: string | number): Described | undefined {
  const type = attribute?.type;
  if (typeof type !== "object") return undefined;
  if (type.kind === "nested" && holdsOneObject(type)) return attributeOf(type, step);
  const part = typeOfPart(type, step);
  return part && { type: part };
}

/**
 * Some providers read a null back as the empty value of its type, which may also move an
 * element within its set.
 */
export function isAlike(a: Value, b: Value, type: Type | undefined): boolean {
  if (equal(a, b) || (a === null && isEmpty(b)) || (b === null && isEmpty(a))) return true;
  return isSet(type) && isWhollyKnown(a) && isWhollyKnown(b) && essence(a, type) === essence(b, type);
}

/** A digest that tells neither null from empty, nor one order of a set from another. */
export function essence(value: Value, type: Type | undefined): string {
  if (value === null || isEmpty(value)) return "";
  if (!isList(value) && !isAttributes(value)) return digestOf(value);

  const parts = partsOf(value).map(([step, part]) => [step, essence(part, typeOfPart(type, step))] as const);
  if (!isList(value)) return digestOf(Object.fromEntries(parts));
  const elements = parts.map(([, element]) => element);
  return digestOf(isSet(type) ? elements.sort() : elements);
}

function isEmpty(value: Value): boolean {
  if (isList(value) || isAttributes(value)) return partsOf(value).length === 0;
  return value === "" || value === false || value === 0;
}
