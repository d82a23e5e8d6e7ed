// One value, as the three trees that Terraform's JSON gives for it.

import {
  byFirstStep,
  coversWhole,
  isAttributes,
  isList,
  partsOf,
  typeOfPart,
  UNKNOWN,
  type Path,
  type Type,
  type Value,
} from "../../../../kernel/host.ts";

/** An unknown is left out of an object, and is null in a list. */
export function known(value: Value): Value | undefined {
  if (value === UNKNOWN) return undefined;
  if (isList(value)) return value.map((part) => known(part) ?? null);
  if (!isAttributes(value)) return value;
  return Object.fromEntries(
    partsOf(value).flatMap(([name, part]) => (part === UNKNOWN ? [] : [[name, known(part) ?? null]])),
  );
}

export function unknowns(value: Value): Value {
  return value === UNKNOWN || flags(value, (part) => unknowns(part));
}

/** An unknown collection counts as an empty one. */
export function secrets(value: Value, sensitive: readonly Path[], type: Type = "dynamic"): Value {
  if (coversWhole(sensitive)) return true;
  if (value === UNKNOWN && typeof type === "object") {
    const form = type.kind === "nested" ? type.nesting : type.kind;
    return ["list", "set", "tuple"].includes(form) ? [] : {};
  }
  const inner = byFirstStep(sensitive);
  return flags(value, (part, step) => secrets(part, inner.get(step) ?? [], typeOfPart(type, step)));
}

/** A list keeps its false entries, and an object does not. */
function flags(value: Value, flagOf: (part: Value, step: string | number) => Value): Value {
  if (isList(value)) return value.map(flagOf);
  if (!isAttributes(value)) return false;
  const all = Object.entries(value).map(([name, part]) => [name, flagOf(part, name)] as const);
  return Object.fromEntries(all.filter(([, flag]) => flag !== false));
}
