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

type Defers = (part: BlockedPart) => boolean;

/** What a declared struct sets, without its `$` fields. */
export function exportSettings(node: Node): Exported {
  return node.export({ omit: isMeta });
}

/**
 * The short way for a resource or data source that is simply written and has no mistake in its settings.
 * What conforms to the schema also satisfies the definition, which only says where structs and lists go.
 */
export function evaluatePlain(
  node: Node,
  role: Role,
  defers: Defers,
  mistakes: Mistake[],
): Evaluated | undefined {
  if (!isTyped(role)) return undefined;
  const exported = node.exportPlain(isMeta);
  if (!exported || conformance(exported.value, role.schema, role.type).length > 0) return undefined;
  const { value, sensitive } = fromCue(exported.value);
  const config = { value: isAttributes(value) ? value : {}, sensitive };
  const reads = exported.reads as readonly Address[];
  const evaluated = { config, reads, deferred: false, lifecycle: NO_LIFECYCLE };
  if (exported.isWhole) return evaluated;
  checkMetaFields(node, role, mistakes);
  return withMetaFields(evaluated, node, role, defers, mistakes);
}

/** Of use only if it adds no mistakes. */
export function evaluateNode(
  node: Node,
  role: Role,
  exported: Exported,
  defers: Defers,
  mistakes: Mistake[],
): Evaluated {
  const { problems } = exported;
  mistakes.push(...problems);
  if (role.kind !== "output") {
    checkMetaFields(node, role, mistakes);
    checkSettings(node, role, exported, mistakes);
  }

  const { value, sensitive } = fromCue(problems.length > 0 ? null : exported.value);
  const config = { value: isAttributes(value) ? value : {}, sensitive };
  const settings = {
    config: role.kind === "output" ? outputOf(config) : config,
    reads: exported.reads.map(addressOf),
    deferred: value === UNKNOWN || exported.open || exported.blocked.some(defers),
  };
  return withMetaFields(settings, node, role, defers, mistakes);
}

function withMetaFields(
  { config, reads, deferred }: Pick<Evaluated, "config" | "reads" | "deferred">,
  node: Node,
  role: Role,
  defers: Defers,
  mistakes: Mistake[],
): Evaluated {
  const dependencies = dependenciesOf(node, mistakes);
  return {
    config,
    reads: [...new Set([...reads, ...dependencies.reads.map(addressOf)])],
    deferred: deferred || dependencies.blocked.some(defers),
    ...(role.kind === "resource" ? directivesOf(node, role.schema, mistakes) : { lifecycle: NO_LIFECYCLE }),
  };
}

type Configurable = Exclude<Role, { kind: "output" }>;

const nameOf = (role: Configurable) => (role.kind === "provider" ? `the provider ${role.source}` : role.type);

function checkMetaFields(node: Node, role: Configurable, mistakes: Mistake[]): void {
  const allowed = META_FIELDS[role.kind];
  for (const child of node.children()) {
    const name = String(child.path.at(-1));
    if (!isMeta(name) || allowed.includes(name)) continue;
    const next = suggest(name, allowed) ?? `It takes ${allowed.join(", ")}.`;
    mistakes.push(mistakeIn(node, { path: [name], message: `${nameOf(role)} takes no ${name}`, next }));
  }
}

function checkSettings(node: Node, role: Configurable, exported: Exported, mistakes: Mistake[]): void {
  // A blocked part may yet bring what is required.
  if (exported.open) return;
  const settings = exported.problems.length > 0 ? soundParts(node) : exported.value;
  for (const fault of conformance(settings, role.schema, nameOf(role))) mistakes.push(mistakeIn(node, fault));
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
