import type { Attribute, Block, Path, Type, Value } from "pravo";
import type { Lib, Mistake } from "./document.js";

/** A schema's type, as far as YAML can tell types apart. */
type Shape =
  | { readonly kind: "dynamic" | "string" | "number" | "bool" }
  | {
      readonly kind: "list" | "mapping";
      readonly part: (step: string | number) => Type;
      readonly isSet?: boolean;
    }
  | { readonly kind: "mapping"; readonly attributes: Block["attributes"] };

export const objectOf = (attributes: Block["attributes"]): Type => ({
  kind: "nested",
  nesting: "single",
  attributes,
});

export const optional = (type: Type): Attribute => ({ type, optional: true });

function shapeOf(type: Type): Shape {
  if (typeof type === "string") return { kind: type };
  switch (type.kind) {
    case "tuple":
      return { kind: "list", part: (step) => type.elements[Number(step)] ?? "dynamic" };
    case "object": {
      const parts = Object.entries(type.attributes).map(([name, part]) => [name, optional(part)] as const);
      return { kind: "mapping", attributes: Object.fromEntries(parts) };
    }
    case "nested":
      if (type.nesting === "single" || type.nesting === "group")
        return { kind: "mapping", attributes: type.attributes };
      return shapeOf({ kind: type.nesting, element: objectOf(type.attributes) });
    default:
      return {
        kind: type.kind === "map" ? "mapping" : "list",
        part: () => type.element,
        isSet: type.kind === "set",
      };
  }
}

const attributeIn = (attributes: Block["attributes"], name: string | number) =>
  Object.hasOwn(attributes, name) ? attributes[name] : undefined;

/** Whether a value of this type can have a part at `path`. The elements of a set have no place. */
export function hasPart(type: Type | undefined, [step, ...rest]: Path): boolean {
  if (type === undefined || step === undefined) return type !== undefined;
  const shape = shapeOf(type);
  if ("attributes" in shape) return hasPart(attributeIn(shape.attributes, step)?.type, rest);
  if (!("part" in shape)) return shape.kind === "dynamic";
  return (
    !shape.isSet && (shape.kind === "list") === (typeof step === "number") && hasPart(shape.part(step), rest)
  );
}

function kindOf(lib: Lib, value: Value): Shape["kind"] {
  if (typeof value === "string") return "string";
  if (typeof value === "boolean") return "bool";
  return Array.isArray(value) ? "list" : lib.isAttributes(value) ? "mapping" : "number";
}

const SCALARS = ["string", "number", "bool"];

/**
 * The ways in which `value` departs from `type`. No message quotes a value, which may be a secret.
 * With `converts`, any scalar passes for another, and the provider converts it.
 */
export function misfits(lib: Lib, value: Value, type: Type, path: Path, converts = false): Mistake[] {
  const shape = shapeOf(type);
  if (value === null || value === lib.UNKNOWN || shape.kind === "dynamic") return [];
  const kind = kindOf(lib, value);
  const name = path.findLast((step) => typeof step === "string") ?? "the spec";
  if (kind !== shape.kind) {
    const areScalars = SCALARS.includes(kind) && SCALARS.includes(shape.kind);
    const subject = typeof path.at(-1) === "number" ? `an element of ${name}` : name;
    const next = areScalars && shape.kind === "string" ? "Put it in quotes." : "Change the value.";
    return areScalars && converts
      ? []
      : [{ path, summary: `${subject} must be a ${shape.kind}, not a ${kind}`, next }];
  }

  const parts: [string | number, Value][] = Array.isArray(value)
    ? [...value.entries()]
    : Object.entries(value);
  const inside = (step: string | number, part: Value, of: Type) =>
    misfits(lib, part, of, [...path, step], converts);
  if ("part" in shape) return parts.flatMap(([step, part]) => inside(step, part, shape.part(step)));
  if (!("attributes" in shape)) return [];

  const settable = Object.entries(shape.attributes).filter(([, each]) => each.required || each.optional);
  const next = settable.length > 0 ? `Use one of: ${settable.map(([key]) => key).join(", ")}.` : "Remove it.";
  return [
    ...parts.flatMap(([step, part]) => {
      const attribute = settable.find(([key]) => key === step)?.[1];
      if (attribute) return inside(step, part, attribute.type);
      return { path: [...path, step], summary: `${name} takes no ${step}`, next };
    }),
    ...settable
      .filter(([key, { required }]) => required && (lib.valueAt(value, [key]) ?? null) === null)
      .map(([key]) => ({ path: [...path, key], summary: `${name} needs ${key}`, next: "Give it a value." })),
  ];
}
