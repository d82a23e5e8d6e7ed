import {
  isAttributes,
  marksWhere,
  suggest,
  UNKNOWN,
  type Address,
  type Attributes,
  type Evaluated,
  type Marked,
} from "../../../kernel/index.ts";
import type { BlockedPart, Exported } from "../eval/host.ts";
import { HIDDEN_LABEL } from "../eval/problem.ts";
import { addressOf } from "./addresses.ts";
import { withBlocksOpened } from "./blocks.ts";
import { conformance } from "./conformance.ts";
import { dependenciesOf } from "./dependencies.ts";
import { underGuard } from "./fixed.ts";
import { importOf } from "./import-field.ts";
import { directivesOf } from "./lifecycle.ts";
import { provisionerReads } from "./provisioners.ts";
import { mistakeIn, type Mistake } from "./reporter.ts";
import { GROUP_FIELDS, isMeta, isTyped, PROVISIONERS, type Node, type Role } from "./role.ts";
import { fromCue } from "./values.ts";
import * as cue from "../eval/data.ts";

const META_FIELDS: Record<Role["kind"], string[]> = {
  resource: ["$lifecycle", "$depends_on", "$from", "$import", PROVISIONERS],
  data: ["$depends_on"],
  ephemeral: ["$depends_on"],
  provider: ["$version"],
  output: [],
};

const GENERATE =
  'Set it, or have the attributes written by "pravo plan --generate-config-out generated.cue".';

const NO_LIFECYCLE: Evaluated["lifecycle"] = {};

/** What bears on a node from outside it. */
export interface Surroundings {
  readonly defers: (part: BlockedPart) => boolean;
  /** The groups around it that have something to say, nearest first. */
  readonly groups: readonly Node[];
  /** The blocked parts that would give one of the groups around it more to say. */
  readonly guards: readonly BlockedPart[];
}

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
  around: Surroundings,
  mistakes: Mistake[],
): Evaluated | undefined {
  if (!isTyped(role)) return undefined;
  const exported = node.exportPlain(isMeta);
  if (!exported || conformance(exported.value, role.schema, role.type).length > 0) return undefined;
  const { value, sensitive, echoes } = fromCue(withBlocksOpened(exported.value, role.schema, node));
  const config = { value: isAttributes(value) ? value : {}, sensitive, echoes };
  const reads = exported.reads as readonly Address[];
  const evaluated = { config, reads, deferred: false, lifecycle: NO_LIFECYCLE };
  if (!exported.isWhole) checkMetaFields(node, role, mistakes);
  else if (around.groups.length + around.guards.length === 0) return evaluated;
  return withMetaFields(evaluated, node, role, around, mistakes);
}

/** Of use only if it adds no mistakes. */
export function evaluateNode(
  node: Node,
  role: Role,
  exported: Exported,
  around: Surroundings,
  mistakes: Mistake[],
): Evaluated {
  const { problems } = exported;
  mistakes.push(...problems);
  const isSound = problems.length === 0;
  const data =
    isSound && role.kind !== "output" ? withBlocksOpened(exported.value, role.schema, node) : exported.value;
  checkMetaFields(node, role, mistakes);
  if (role.kind === "output") checkOutput(node, mistakes);
  // A blocked part may yet bring what is required.
  if (role.kind !== "output" && !exported.open)
    checkSettings(node, role, isSound ? data : soundParts(node), mistakes);

  const { value, sensitive, echoes } = fromCue(isSound ? data : null);
  const config = { value: isAttributes(value) ? value : {}, sensitive, echoes };
  const settings = {
    config: role.kind === "output" ? outputOf(config) : config,
    reads: exported.reads.map(addressOf),
    deferred: value === UNKNOWN || exported.open || exported.blocked.some(around.defers),
  };
  return withMetaFields(settings, node, role, around, mistakes);
}

function withMetaFields(
  { config, reads, deferred }: Pick<Evaluated, "config" | "reads" | "deferred">,
  node: Node,
  role: Role,
  { defers, groups, guards }: Surroundings,
  mistakes: Mistake[],
): Evaluated {
  // A deferred part may turn out to be about another node, so it is waited for and not refused.
  const fixed = META_FIELDS[role.kind].filter((name) => name !== "$depends_on");
  for (const part of node.blocked()) if (!defers(part)) mistakes.push(...underGuard(part, fixed));
  for (const part of guards) if (!defers(part)) mistakes.push(...underGuard(part, GROUP_FIELDS));

  const imported = role.kind === "resource" ? importOf(node, mistakes) : undefined;
  const dependencies = [
    ...[node, ...groups].map((each) => dependenciesOf(each, mistakes)),
    ...(imported ? [imported, provisionerReads(node, mistakes)] : []),
  ];
  const awaited = [...dependencies.flatMap((each) => each.reads), ...guards.flatMap((part) => part.waitsFor)];
  const directives =
    role.kind === "resource"
      ? directivesOf(node, groups, role.schema, mistakes)
      : { lifecycle: NO_LIFECYCLE };
  const triggers = directives.lifecycle.replaceTriggeredBy?.map(({ address }) => address) ?? [];
  return {
    config,
    reads: [...new Set([...reads, ...awaited.map(addressOf), ...triggers])],
    deferred: deferred || guards.length > 0 || dependencies.some(({ blocked }) => blocked.some(defers)),
    ...(imported?.import && { import: imported.import }),
    ...directives,
  };
}

type Configurable = Exclude<Role, { kind: "output" }>;

function nameOf(role: Role): string {
  if (role.kind === "output") return "an output";
  return role.kind === "provider" ? `the provider ${role.source}` : role.type;
}

function checkMetaFields(node: Node, role: Role, mistakes: Mistake[]): void {
  const allowed = META_FIELDS[role.kind];
  const awaited = node
    .blocked()
    .flatMap((part) => part.labels()?.filter((label) => part.names(String(label))) ?? []);
  for (const name of [...node.children().map(({ label }) => label), ...awaited].map(String)) {
    if (!isMeta(name) || allowed.includes(name)) continue;
    const next =
      suggest(name, allowed) ?? (allowed.length > 0 ? `It takes ${allowed.join(", ")}.` : "Remove it.");
    mistakes.push(strayField(node, role, name, next));
  }
}

function strayField(node: Node, role: Role, name: string, next: string): Mistake {
  const takesNo = (field: string) => `${nameOf(role)} takes no ${field}`;
  return mistakeIn(node, { path: [name], message: takesNo(name), next, discreet: takesNo(HIDDEN_LABEL) });
}

function checkSettings(node: Node, role: Configurable, settings: cue.HostData, mistakes: Mistake[]): void {
  const isBare = cue.isStruct(settings) && settings.size === 0 && node.child("$import");
  for (const fault of conformance(settings, role.schema, nameOf(role)))
    mistakes.push(mistakeIn(node, isBare ? { ...fault, next: GENERATE } : fault));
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

/** Embedded, `#Output` admits any field, and a misspelt `sensitive` would show a secret. */
function checkOutput(node: Node, mistakes: Mistake[]): void {
  for (const name of node.children().map(({ label }) => String(label))) {
    const next = suggest(name, ["sensitive"]);
    if (next && !node.child("sensitive")) mistakes.push(strayField(node, { kind: "output" }, name, next));
  }
}

function outputOf(config: Marked<Attributes>): Marked<Attributes> {
  const { value = null, sensitive: flag = false } = config.value;
  const marks =
    flag === false ? marksWhere(config, ([field]) => field === "value") : { sensitive: [["value"]] };
  return { value: { value }, ...marks };
}
