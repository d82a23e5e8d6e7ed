// Terraform 0.11 kept an object as a map of strings, with keys such as `tags.%`, `tags.Name` and `rule.0.port`.

import {
  ensure,
  parseNumber,
  typeOfPart,
  type Attributes,
  type Type,
  type Value,
} from "../../../../kernel/host.ts";

export type Flat = Readonly<Record<string, string>>;

/** Each key, as the steps that are left of it. */
type Leaves = readonly (readonly [steps: readonly string[], text: string])[];

const COUNTS = ["#", "%"];
/** Of a list, or the hash of an element of a set. */
const INDEX = /^~?-?\d+$/;
const NUMBER = /^-?\d+(?:\.\d+)?(?:e[+-]?\d+)?$/i;
const BOOLEANS = new Map([
  ["true", true],
  ["1", true],
  ["false", false],
  ["0", false],
]);

/** Where `type` does not say what a part is, its keys do, and a scalar stays a string. */
export function unflatten(flat: Flat, type?: Type): Attributes {
  return structOf(
    Object.entries(flat).map(([key, text]) => [key.split("."), text]),
    type,
  );
}

function structOf(leaves: Leaves, type: Type | undefined): Attributes {
  return Object.fromEntries(
    [...byStep(leaves)].map(([name, inner]) => [name, valueOf(inner, typeOfPart(type, name))]),
  );
}

function valueOf(leaves: Leaves, type: Type | undefined): Value {
  const scalar = leaves.find(([steps]) => steps.length === 0);
  if (scalar) return scalarOf(scalar[1], type);

  const count = leaves.find(([[step = "", ...rest]]) => rest.length === 0 && COUNTS.includes(step));
  const parts = leaves.filter((leaf) => leaf !== count);
  const kind = typeof type === "object" ? (type.kind === "nested" ? type.nesting : type.kind) : undefined;
  const isList = count?.[0][0] === "#" && kind !== "map" && parts.every(([[step = ""]]) => INDEX.test(step));
  if (isList) {
    const indexed = [...byStep(parts)].sort(([a], [b]) => Number(a) - Number(b));
    // An empty list may have left its last elements behind.
    return count[1] === "0" ? [] : indexed.map(([, inner], i) => valueOf(inner, typeOfPart(type, i)));
  }
  if (!count) return structOf(parts, type);
  // A map holds only scalars, so a dot in it is part of a key.
  const entries = parts.map(([steps, text]) => [steps.join("."), text] as const);
  return Object.fromEntries(entries.map(([key, text]) => [key, scalarOf(text, typeOfPart(type, key))]));
}

function scalarOf(text: string, type: Type | undefined): Value {
  if (type !== "number" && type !== "bool") return text;
  if (text === "") return null;
  return (type === "bool" ? BOOLEANS.get(text) : NUMBER.test(text) ? parseNumber(text) : text) ?? text;
}

function byStep(leaves: Leaves): Map<string, Leaves> {
  const groups = new Map<string, Leaves[number][]>();
  for (const [[step = "", ...rest], text] of leaves) ensure(groups, step, () => []).push([rest, text]);
  return groups;
}
