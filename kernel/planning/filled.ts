import { digestOf } from "../model/digest.ts";
import { parseJson } from "../model/json.ts";
import type { Resource } from "../model/record.ts";
import type { Block } from "../model/schema.ts";
import { isNested } from "../model/types.ts";
import {
  isAttributes,
  isList,
  partOf,
  partsOf,
  type Attributes,
  type Path,
  type Value,
} from "../model/value.ts";
import { isEmpty } from "./differences.ts";

interface Item {
  /** The attribute that holds it. */
  readonly name: string;
  readonly item: Value;
}

/**
 * The attributes that gained only what the resource's own attachments put there, as an `aws_iam_role_policy`
 * does in its role's `inline_policy`. Anything else in them, such as a policy added by hand, stays drift.
 */
export function filledByAttachments(
  schema: Block,
  recorded: Pick<Resource, "type" | "attributes">,
  real: Attributes,
  dependents: readonly Resource[],
): Path[] {
  const attachments = dependents
    .filter(({ type }) => type.startsWith(`${recorded.type}_`))
    .map(({ attributes }) => attributes)
    .filter((attributes) => real.id !== undefined && Object.values(attributes).includes(real.id));
  if (attachments.length === 0) return [];

  const open = Object.keys(schema.attributes).filter((name) => {
    const { optional, computed, type } = schema.attributes[name] ?? {};
    // The older SDK cannot say that a block is computed.
    return (optional === true && computed === true) || isNested(type);
  });
  const items = open.flatMap((name) => itemsOf(real, name).map((item): Item => ({ name, item })));
  // An attachment makes one item. If two would fit, such as a rule for egress and one for ingress, it tells nothing.
  const explained = new Set(
    attachments.flatMap((attachment) => {
      const fitting = items.filter((entry) => fits(entry, real, attachment));
      return fitting.length === 1 ? fitting : [];
    }),
  );

  return open
    .filter((name) => {
      const before = new Set(itemsOf(recorded.attributes, name).map(canonical));
      const now = items.filter((entry) => entry.name === name);
      const gained = now.filter(({ item }) => !before.has(canonical(item)));
      const lostNothing = now.length - gained.length === before.size;
      return lostNothing && gained.length > 0 && gained.every((entry) => explained.has(entry));
    })
    .map((name) => [name]);
}

function itemsOf(attributes: Attributes, name: string): readonly Value[] {
  const value = partOf(attributes, name) ?? null;
  if (isList(value)) return value;
  return value === null || isEmpty(value) ? [] : [value];
}

/** A struct must agree field by field. An element of a list may be any attribute, and a lone value its namesake. */
function fits({ name, item }: Item, real: Attributes, attachment: Attributes): boolean {
  const same = (a: Value, b: Value | undefined) => canonical(a) === canonical(b ?? null);
  if (canonical(item) === "") return false;
  if (isAttributes(item))
    return partsOf(item).every(([field, value]) => same(value, partOf(attachment, field)));
  if (isList(partOf(real, name))) return Object.values(attachment).includes(item);
  return name !== "id" && item !== real.id && same(item, partOf(attachment, name));
}

/** Tells neither null from empty, nor one layout of a JSON document from another. */
function canonical(value: Value): string {
  if (value === null || isEmpty(value)) return "";
  try {
    return digestOf(typeof value === "string" && value.startsWith("{") ? parseJson(value) : value);
  } catch {
    return digestOf(value);
  }
}
