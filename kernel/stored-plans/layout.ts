import { ensure } from "../model/collections.ts";
import { is, listOf, nullable, oneOf, optional, shaped, type Shape } from "../model/format.ts";
import { summaryOf } from "../model/plan/documents.ts";
import type { Plan, Summary } from "../model/plan/plan.ts";
import type { Timestamp } from "../model/time.ts";
import { PLANS } from "../ports/keys.ts";
import { ROLES } from "../ports/trust.ts";
import type { Objects } from "../state/objects.ts";
import type { Requirement } from "../verdict/requirements.ts";
import { outlineOf, type Outline, type OutputStep, type Step } from "../verdict/outline.ts";
import { DIGESTED, PROGRESS, type Digested } from "../verdict/plan-file.ts";
import { NO_PROGRESS, planIdOf, type Progress, type Provenance } from "../verdict/saved-plan.ts";

// The objects of a stored plan.

/** In the order of their removal: no apply may ever see the plan without what has become of it. */
export const PARTS = ["plan", "meta", "superseded", "progress"] as const;

export type Part = (typeof PARTS)[number];
export type Parts = ReadonlySet<Part>;

export const partKey = (id: string, part: Part) => `${PLANS}${id}.${part}.json`;

export interface Signed extends Digested {
  /** Of the digest, by the plan's `authorKey`. */
  readonly signature?: string;
}

export const SIGNED: Shape<Signed> = { ...DIGESTED, signature: optional(is.string) };

/** All that listing and judging a stored plan need, and none of its values. Apply relies on none of it. */
export interface PlanMeta extends Outline {
  readonly id: string;
  readonly actor: string;
  readonly label?: string;
  readonly for?: string;
  readonly reason?: string;
  readonly command: string;
  readonly expires: Timestamp;
  readonly summary: Summary;
  readonly provenance?: Provenance;
  /** The approvals that were asked for when it was stored. */
  readonly required?: readonly Requirement[];
}

export const PLAN_META: Shape<PlanMeta> = {
  id: is.string,
  actor: is.string,
  label: optional(is.string),
  for: optional(is.string),
  reason: optional(is.string),
  command: is.string,
  created: is.time,
  expires: is.time,
  summary: is.struct,
  lineage: nullable(is.string),
  basis: is.struct,
  steps: listOf(
    shaped<Step>({
      address: is.string,
      action: is.string,
      from: optional(is.string),
      protection: optional(oneOf("added", "lifted")),
      uses: is.strings,
      needs: is.strings,
    }),
  ),
  outputs: optional(
    listOf(shaped<OutputStep>({ address: is.string, reads: is.strings, counter: optional(is.integer) })),
  ),
  provenance: optional(
    shaped<Provenance>({
      digest: is.string,
      expires: is.time,
      authorKey: is.string,
      signature: is.string,
      for: optional(shaped<Plan["for"] & object>({ name: is.string, key: optional(is.string) })),
    }),
  ),
  required: optional(
    listOf(
      shaped<Requirement>({
        count: is.integer,
        role: oneOf(...ROLES),
        group: optional(is.string),
        by: is.string,
      }),
    ),
  ),
};

/** Kept apart from the progress, which the readers of a sealed state may not write. */
export interface Supersession {
  readonly by: string | null;
}

export const SUPERSESSION: Shape<Supersession> = { by: nullable(is.string) };

const expiryOf = ({ created, expires = created }: Plan) => expires;

export function provenanceOf({ digest, plan, signature }: Signed): Provenance | undefined {
  const { authorKey } = plan;
  if (authorKey === undefined || signature === undefined) return undefined;
  return { digest, expires: expiryOf(plan), authorKey, signature, for: plan.for };
}

export function metaOf(digest: string, plan: Plan, provenance?: Provenance): PlanMeta {
  const { actor, label, reason, command } = plan;
  const header = {
    id: planIdOf(digest),
    actor,
    label,
    for: plan.for?.name,
    reason,
    command,
    summary: summaryOf(plan),
    provenance,
  };
  return { ...header, ...outlineOf(plan), expires: expiryOf(plan) };
}

/** The ids under `plans/`, and which of their objects exist. */
export async function storedParts(objects: Objects): Promise<Map<string, Parts>> {
  const parts = new Map<string, Set<Part>>();
  for (const { key } of await objects.list(PLANS)) {
    const [, id, name] = /^plans\/(plan-[0-9a-f]{8})\.(\w+)\.json$/.exec(key) ?? [];
    const part = PARTS.find((known) => known === name);
    if (id && part) ensure(parts, id, () => new Set<Part>()).add(part);
  }
  return parts;
}

export function isWhole(parts: Parts | undefined): parts is Parts {
  return parts !== undefined && parts.has("meta") && parts.has("plan");
}

export async function readProgress(objects: Objects, id: string): Promise<Progress> {
  return (await objects.read(PROGRESS, partKey(id, "progress")))?.data ?? NO_PROGRESS;
}

export async function withSupersession(
  objects: Objects,
  id: string,
  parts: Parts,
  progress: Progress,
): Promise<Progress> {
  const found = parts.has("superseded") && (await objects.read(SUPERSESSION, partKey(id, "superseded")));
  return found ? { ...progress, supersededBy: found.data.by } : progress;
}

export async function advanceProgress(
  objects: Objects,
  id: string,
  change: (progress: Progress) => Progress,
): Promise<void> {
  await objects.update(PROGRESS, partKey(id, "progress"), (progress) => change(progress ?? NO_PROGRESS));
}
