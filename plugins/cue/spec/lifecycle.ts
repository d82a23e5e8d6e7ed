import {
  addressOf,
  isList,
  isSet,
  isUnder,
  parsePath,
  type Address,
  type Block,
  type Deferred,
  type Evaluated,
  type Lifecycle,
  type Path,
} from "../../../kernel/index.ts";
import { FixedField } from "./fixed.ts";
import type { AddressTest } from "./hidden-origins.ts";
import type { Mistake } from "./reporter.ts";
import type { Node } from "./role.ts";
import { along, asType, blockOf, formOf } from "./schema-types.ts";
import { suggest } from "./suggest.ts";

const LIFECYCLE: Block = {
  attributes: {
    prevent_destroy: { type: "bool", optional: true },
    create_before_destroy: { type: "bool", optional: true },
    ignore_changes: { type: { kind: "list", element: "string" }, optional: true },
    always_plan: { type: "bool", optional: true },
    refresh: { type: "string", optional: true },
  },
};

/** Terraform's `tags["Name"]`. */
const BRACKETED_KEY = /\[("(?:[^"\\]|\\.)*")\]/g;

const FLAGS = new Map<unknown, boolean>([
  [true, true],
  ["true", true],
  [false, false],
  ["false", false],
]);

/** A resource's `$lifecycle`, `$from` and `$import`. */
export function directivesOf(
  node: Node,
  schema: Block,
  mistakes: Mistake[],
): Pick<Evaluated, "lifecycle" | "from" | "import"> {
  const id = new FixedField(node.child("$import"), mistakes).text();
  const origin = originIn(node.child("$from"), mistakes);
  return {
    lifecycle: lifecycleOf(new FixedField(node.child("$lifecycle"), mistakes, LIFECYCLE), schema),
    ...(origin && { from: addressOf(origin) }),
    ...(id && { import: id }),
  };
}

/** Where the resource at `path` was, by each of the `$from` fields in `groups` that stands around it. */
export function groupOriginsOf(
  path: Path,
  groups: ReadonlyMap<Address, Node>,
  mistakes: Mistake[],
): Address[] {
  return path
    .flatMap((_, depth) => {
      const origin = originIn(groups.get(addressOf(path.slice(0, depth))), mistakes);
      return origin ? addressOf([...origin, ...path.slice(depth)]) : [];
    })
    .reverse();
}

/** The same parts, each of which also holds back the records that a `$from` may yet bring to it. */
export function awaitingMoves(
  parts: Deferred[],
  groups: ReadonlyMap<Address, Node>,
  inData: readonly Node[],
  isHiddenOrigin: AddressTest,
): Deferred[] {
  const loose = inData
    .map((node) => originIn(node, []))
    .flatMap((origin) => (origin ? addressOf(origin) : []));
  const moves = [...groups].flatMap(([group, node]) => {
    // A mistake in it is reported with the resources that it applies to.
    const origin = originIn(node, []);
    return origin ? { to: parsePath(group) ?? [], from: addressOf(origin), depth: origin.length } : [];
  });
  const arrivalsOf = (address: Address) =>
    moves
      .filter(({ from }) => isUnder(address, from))
      .map(({ to, depth }) => addressOf([...to, ...(parsePath(address) ?? []).slice(depth)]));
  return parts.map((part) => ({
    ...part,
    mayDeclare: (address) =>
      isHiddenOrigin(address) ||
      loose.some((from) => isUnder(address, from)) ||
      [address, ...arrivalsOf(address)].some(part.mayDeclare),
  }));
}

function originIn(node: Node | undefined, mistakes: Mistake[]): Path | undefined {
  const field = new FixedField(node, mistakes);
  const written = field.text();
  const path = written === undefined ? undefined : parsePath(written);
  if (written && !path) field.refuse([], "$from is not an address", 'Write one such as "web.servers[0]".');
  return path;
}

function lifecycleOf(field: FixedField, schema: Block): Lifecycle {
  const flag = (name: string) => FLAGS.get(field.fields[name]);
  const [preventDestroy, createBeforeDestroy] = [flag("prevent_destroy"), flag("create_before_destroy")];
  const listed = field.fields.ignore_changes;
  const ignoreChanges = (isList(listed) ? listed : []).flatMap((text, index): Path[] => {
    const path = (typeof text === "string" && parsePath(text.replace(BRACKETED_KEY, ".$1"))) || [];
    const known = along(schema, path);
    const set = known.findIndex(({ type }) => typeof type !== "string" && isSet(type));
    if (set >= 0 && set < path.length - 1) {
      const whole = JSON.stringify(addressOf(path.slice(0, set + 1)));
      const message = "ignore_changes leads into a set, whose elements have no place";
      field.refuse(["ignore_changes", index], message, `Ignore all of it: ${whole}.`);
      return [];
    }
    if (path.length > 0 && known.length === path.length) return [path];
    const holder = known.at(-1)?.type ?? asType(schema);
    const names =
      typeof holder !== "string" && formOf(holder) === "struct"
        ? Object.keys(blockOf(holder).attributes)
        : [];
    const next =
      suggest(String(path[known.length]), names) ??
      'Write a path such as "tags", "tags.Name" or "rule[0].port".';
    field.refuse(
      ["ignore_changes", index],
      "ignore_changes names something that is not an attribute of this resource",
      next,
    );
    return [];
  });
  const refresh = field.duration("refresh");
  return {
    ...(preventDestroy !== undefined && { preventDestroy }),
    ...(createBeforeDestroy !== undefined && { createBeforeDestroy }),
    ...(ignoreChanges.length > 0 && { ignoreChanges }),
    ...(refresh !== undefined && { refresh }),
    ...(flag("always_plan") && { alwaysPlan: true }),
  };
}
