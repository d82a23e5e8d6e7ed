import {
  addressOf,
  isAttributes,
  UNKNOWN,
  type Address,
  type Attributes,
  type Evaluated,
  type Marked,
} from "../../../kernel/index.ts";
import * as cue from "../eval/data.ts";
import type { BlockedPart, Exported } from "../eval/host.ts";
import { conformance } from "./conformance.ts";
import { dependenciesOf } from "./dependencies.ts";
import { directivesOf } from "./lifecycle.ts";
import { mistakeIn, type Mistake } from "./reporter.ts";
import { isMeta, isTyped, type Node, type Role } from "./role.ts";
import { suggest } from "./suggest.ts";
import { fromCue } from "./values.ts";

const META_FIELDS = {
  resource: ["$lifecycle", "$depends_on", "$from", "$import"],
  data: ["$depends_on"],
  provider: ["$version"],
};

const NO_LIFECYCLE = {};

/** What a declared struct sets, without its `$` fields. */
export function exportSettings(node: Node): Exported {
  return node.export({ omit: isMeta });
}

/**
 * The short way for a resource or data source that is simply written, has no `$` field and no mistake.
 * What conforms to the schema also satisfies the definition, which only says where structs and lists go.
 */
export function evaluatePlain(node: Node, role: Role): Evaluated | undefined {
  if (!isTyped(role)) return undefined;
  const exported = node.exportPlain();
  if (!exported) return undefined;
  for (const name of exported.value.keys()) if (isMeta(name)) return undefined;
  if (conformance(exported.value, role.schema, role.type).length > 0) return undefined;
  const { value, sensitive } = fromCue(exported.value);
  return {
    config: { value: isAttributes(value) ? value : {}, sensitive },
    reads: exported.reads as readonly Address[],
    deferred: false,
    lifecycle: NO_LIFECYCLE,
  };
}

/** Of use only if it adds no mistakes. */
export function evaluateNode(
  node: Node,
  role: Role,
  exported: Exported,
  defers: (part: BlockedPart) => boolean,
  mistakes: Mistake[],
): Evaluated {
  const { problems } = exported;
  mistakes.push(...problems);
  if (role.kind !== "output") checkSettings(node, role, exported, mistakes);

  const dependencies = dependenciesOf(node, mistakes);
  const { value, sensitive } = fromCue(problems.length > 0 ? null : exported.value);
  const config = { value: isAttributes(value) ? value : {}, sensitive };
  return {
    config: role.kind === "output" ? outputOf(config) : config,
    reads: [...new Set([...exported.reads, ...dependencies.reads].map(addressOf))],
    deferred:
      value === UNKNOWN ||
      exported.open ||
      exported.blocked.some(defers) ||
      dependencies.blocked.some(defers),
    ...(role.kind === "resource" ? directivesOf(node, role.schema, mistakes) : { lifecycle: NO_LIFECYCLE }),
  };
}

function checkSettings(
  node: Node,
  role: Exclude<Role, { kind: "output" }>,
  exported: Exported,
  mistakes: Mistake[],
): void {
  const owner = role.kind === "provider" ? `the provider ${role.source}` : role.type;
  const names = node.children().map((child) => String(child.path.at(-1)));
  const allowed = META_FIELDS[role.kind];
  const faults = names
    .filter((name) => isMeta(name) && !allowed.includes(name))
    .map((name) => ({
      path: [name],
      message: `${owner} takes no ${name}`,
      next: suggest(name, allowed) ?? `It takes ${allowed.join(", ")}.`,
    }));

  const settings = exported.problems.length > 0 ? soundParts(node) : exported.value;
  // A blocked part may yet bring what is required.
  const found = exported.open ? [] : conformance(settings, role.schema, owner);
  for (const fault of [...faults, ...found]) mistakes.push(mistakeIn(node, fault));
}

/** The settings with those in error as unknowns, so that the rest is checked in the same run. */
function soundParts(node: Node): cue.HostData {
  if (node.children().length === 0) return cue.UNKNOWN;
  return new Map(
    node.children().flatMap((child) => {
      const name = String(child.path.at(-1));
      if (isMeta(name)) return [];
      const { value, problems } = child.export();
      return [[name, problems.length > 0 ? cue.UNKNOWN : value] as const];
    }),
  );
}

function outputOf({
  value: { value = null, sensitive: flag = false },
  sensitive,
}: Marked<Attributes>): Marked<Attributes> {
  return {
    value: { value },
    sensitive: flag === false ? sensitive.filter(([field]) => field === "value") : [["value"]],
  };
}
