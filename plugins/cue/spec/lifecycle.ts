import {
  equal,
  isList,
  isSet,
  parsePath,
  suggest,
  type Block,
  type Evaluated,
  type Lifecycle,
  type Path,
} from "../../../kernel/index.ts";
import { addressOf } from "./addresses.ts";
import { FixedField } from "./fixed.ts";
import type { Mistake } from "./reporter.ts";
import type { Node } from "./role.ts";
import { along, asType, blockOf, formOf } from "./schema-types.ts";
import { TRIGGERS, triggersOf } from "./triggers.ts";

export const LIFECYCLE: Block = {
  attributes: {
    prevent_destroy: { type: "bool", optional: true },
    create_before_destroy: { type: "bool", optional: true },
    ignore_changes: { type: { kind: "list", element: "string" }, optional: true },
    [TRIGGERS]: { type: "dynamic", optional: true },
    always_plan: { type: "bool", optional: true },
    refresh: { type: "string", optional: true },
  },
};

/** Terraform's `tags["Name"]`. */
const BRACKETED_KEY = /\[("(?:[^"\\]|\\.)*")\]/g;

const ALL = ["*"];

const FLAGS = new Map<unknown, boolean>([
  [true, true],
  ["true", true],
  [false, false],
  ["false", false],
]);

/** A resource's `$lifecycle` and `$from`, with what the groups around it say, nearest first. */
export function directivesOf(
  node: Node,
  groups: readonly Node[],
  schema: Block,
  mistakes: Mistake[],
): Pick<Evaluated, "lifecycle" | "from"> {
  const from = [node, ...groups].flatMap((each) =>
    formerPathsOf(each, mistakes).map((was) => addressOf([...was, ...node.path.slice(each.path.length)])),
  );
  const fields = [node, ...groups].map((each) => lifecycleField(each, mistakes, each !== node));
  const replaceTriggeredBy = triggersOf(node, mistakes);
  return {
    lifecycle: {
      ...lifecycleOf(fields, schema),
      ...(replaceTriggeredBy.length > 0 && { replaceTriggeredBy }),
    },
    ...(from.length > 0 && { from }),
  };
}

/** Checks the `$from` and `$lifecycle` of a group. What it ignores must be in one of `schemas`, if there are any. */
export function checkShared(group: Node, schemas: readonly Block[], mistakes: Mistake[]): void {
  formerPathsOf(group, mistakes);
  const field = lifecycleField(group, mistakes, true);
  field.duration("refresh");
  if (group.child("$lifecycle")?.child(TRIGGERS))
    field.refuse(
      [TRIGGERS],
      `a group takes no ${TRIGGERS}`,
      "Put it on each resource that is to be replaced.",
    );
  for (const [index, path] of ignoredIn(field).entries()) {
    if (equal(path, ALL)) continue;
    const fits = schemas.some((schema) => along(schema, path).length === path.length);
    if (path.length === 0 || (schemas.length > 0 && !fits))
      refuseIgnored(field, index, path, schemas, "any resource in this group");
  }
}

/** It may be made of the variable of a loop over what a resource reports. */
export function formerPathsOf(node: Node, mistakes: Mistake[]): Path[] {
  return new FixedField(node.child("$from"), mistakes, undefined, true).paths();
}

/** A group's field seems to read whatever decided that the group is there. */
function lifecycleField(node: Node, mistakes: Mistake[], isShared: boolean): FixedField {
  return new FixedField(node.child("$lifecycle"), mistakes, LIFECYCLE, isShared, TRIGGERS);
}

/** The resource's own field comes first. The first that has a setting decides it, and the ignored paths add up. */
function lifecycleOf(fields: readonly FixedField[], schema: Block): Lifecycle {
  const first = <T>(read: (field: FixedField) => T) => fields.map(read).find((value) => value !== undefined);
  const flag = (name: string) => first((field) => FLAGS.get(field.fields[name]));
  const [preventDestroy, createBeforeDestroy] = [flag("prevent_destroy"), flag("create_before_destroy")];
  const ignoreChanges = fields.flatMap((field, index) => ignoredOf(field, schema, index > 0));
  const refresh = first((field) => field.duration("refresh"));
  return {
    ...(preventDestroy !== undefined && { preventDestroy }),
    ...(createBeforeDestroy !== undefined && { createBeforeDestroy }),
    ...(ignoreChanges.length > 0 && { ignoreChanges }),
    ...(refresh !== undefined && { refresh }),
    ...(flag("always_plan") && { alwaysPlan: true }),
  };
}

/** An entry that is no path gives the empty one. */
function ignoredIn({ fields: { ignore_changes: listed } }: FixedField): Path[] {
  return (isList(listed) ? listed : []).map(
    (text) => (typeof text === "string" && parsePath(text.replace(BRACKETED_KEY, ".$1"))) || [],
  );
}

function ignoredOf(field: FixedField, schema: Block, isShared: boolean): Path[] {
  const paths = ignoredIn(field).filter((path, index) => {
    if (equal(path, ALL)) return true;
    const known = along(schema, path);
    const set = known.findIndex(({ type }) => typeof type !== "string" && isSet(type));
    if (set >= 0 && set < path.length - 1) {
      const whole = JSON.stringify(addressOf(path.slice(0, set + 1)));
      const message = "ignore_changes leads into a set, whose elements have no place";
      field.refuse(["ignore_changes", index], message, `Ignore all of it: ${whole}.`);
      return false;
    }
    const fits = path.length > 0 && known.length === path.length;
    if (!fits && !isShared) refuseIgnored(field, index, path, [schema], "this resource");
    return fits;
  });
  return paths.map((path) => (equal(path, ALL) ? [] : path));
}

function refuseIgnored(
  field: FixedField,
  index: number,
  path: Path,
  schemas: readonly Block[],
  owner: string,
): void {
  const suggestions = schemas.map((schema) => {
    const known = along(schema, path);
    const holder = known.at(-1)?.type ?? asType(schema);
    if (typeof holder === "string" || formOf(holder) !== "struct") return undefined;
    return suggest(String(path[known.length]), Object.keys(blockOf(holder).attributes));
  });
  field.refuse(
    ["ignore_changes", index],
    `ignore_changes names something that is not an attribute of ${owner}`,
    suggestions.find(Boolean) ?? 'Write a path such as "tags", "tags.Name" or "rule[0].port".',
  );
}
