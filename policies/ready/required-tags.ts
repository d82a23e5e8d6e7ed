import { definePolicy, isKnown, type Attributes, type Change, type Policy } from "pravo/policy";
import { matcher } from "../runtime/patterns.ts";
import { writes } from "./changes.ts";
import { checkOptions, listOf, optional, text, type Named } from "./options.ts";

interface Options extends Named {
  readonly tags: readonly string[];
  /** By default, every type that has the attribute. */
  readonly types?: readonly string[];
  /** The map that holds them: `tags` by default, `labels` on Google Cloud. */
  readonly attribute?: string;
}

/** Denies writing a resource that lacks one of these tags, or has it empty. AWS's `default_tags` count. */
export function requiredTags(options: Options): Policy {
  const kinds = { tags: listOf(text), types: optional(listOf(text)), attribute: optional(text) };
  const checked = checkOptions("requiredTags", options, kinds);
  const { name = "required-tags", tags, types = ["*"], attribute = "tags" } = checked;
  const isCovered = matcher(types);
  return definePolicy({
    name,
    description: `Resources have the ${attribute} ${tags.join(", ")}`,
    eachChange({ change, deny }) {
      if (!writes(change) || !isCovered(change.type) || !(attribute in (change.after ?? {}))) return;
      const missing = tags.filter((tag) => !has(change, attribute, tag) && !inherits(change, attribute, tag));
      if (missing.length > 0) deny(`its ${attribute} lack ${missing.join(", ")}`);
    },
  });
}

function has(change: Change, attribute: string, tag: string): boolean {
  // What the spec leaves unset is unknown until too late, if the provider computes it.
  if (change.unknown.includes(attribute) && (change.config?.[attribute] ?? null) === null) return false;
  const map = (change.after?.[attribute] ?? {}) as Attributes;
  // An unknown value is looked at when the change is judged again.
  return Object.hasOwn(map, tag) && (!isKnown(change, attribute, tag) || Boolean(map[tag]));
}

/** `tags_all` adds the provider's own tags. It is unknown while any tag is, and also when there are none. */
function inherits(change: Change, attribute: string, tag: string): boolean {
  const all = `${attribute}_all`;
  if (!(all in (change.after ?? {}))) return false;
  if (!isKnown(change, all) && isKnown(change, attribute)) return false;
  const map = (change.after?.[all] ?? {}) as Attributes;
  return Object.hasOwn(map, tag) && Boolean(map[tag]);
}
