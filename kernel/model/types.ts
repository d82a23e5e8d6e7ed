import { ensure } from "./collections.ts";
import type { Attribute, Block, Nested, Type } from "./schema.ts";

export function attributeOf(block: Block, name: string | number): Attribute | undefined {
  return Object.hasOwn(block.attributes, name) ? block.attributes[name] : undefined;
}

export function isComputedOnly(attribute: Attribute | undefined): boolean {
  return attribute?.computed === true && !attribute.optional && !attribute.required;
}

export function isNested(type: Type | undefined): type is Nested {
  return typeof type === "object" && type.kind === "nested";
}

export function holdsOneObject({ nesting }: Nested): boolean {
  return nesting === "single" || nesting === "group";
}

export function isSet(type: Type | undefined): boolean {
  return typeof type === "object" && (type.kind === "nested" ? type.nesting : type.kind) === "set";
}

const objectTypes = new WeakMap<Block, Nested>();

/** The type of one object with these attributes: a resource, or one element of a nested collection. */
export function typeOfObject(block: Block): Nested {
  return ensure(objectTypes, block, (): Nested => ({
    kind: "nested",
    nesting: "single",
    attributes: block.attributes,
  }));
}

/** The type of the part that `step` leads to, or undefined where the type has no such part. */
export function typeOfPart(type: Type | undefined, step: string | number): Type | undefined {
  if (typeof type !== "object") return type === "dynamic" ? type : undefined;
  switch (type.kind) {
    case "nested":
      return holdsOneObject(type) ? attributeOf(type, step)?.type : typeOfObject(type);
    case "object":
      return Object.hasOwn(type.attributes, step) ? type.attributes[step] : undefined;
    case "tuple":
      return typeof step === "number" ? type.elements[step] : undefined;
    default:
      return type.element;
  }
}
