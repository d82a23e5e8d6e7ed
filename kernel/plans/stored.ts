import { ascending } from "../model/collections.ts";
import { PravoError } from "../model/diagnostics.ts";
import { digestOf } from "../model/digest.ts";
import { DAY } from "../model/duration.ts";
import { FormatError, is, listOf, nullable, optional, shaped, type Shape } from "../model/format.ts";
import { mapLimited } from "../model/schedule.ts";
import { timestamp, type Timestamp } from "../model/time.ts";
import { listSome } from "../model/words.ts";
import { isLive, readClaims } from "../state/claims.ts";
import { planKey, PLANS } from "../state/keys.ts";
import { unlessOvertaken, type Objects } from "../state/objects.ts";
import type { Snapshot } from "../state/snapshot.ts";
import type { Workspace } from "../workspace.ts";
import { DIGEST_MISMATCH, DIGESTED, PROGRESS, unusablePlan } from "./plan-file.ts";
import { NO_PROGRESS, type Plan, type Progress, type SavedPlan, type Summary } from "./plan.ts";
import { reserve } from "./reservation.ts";
import { judge, outlineOf, type Judgement, type Outline, type Step } from "./status.ts";

export const DEFAULT_TTL = 7 * DAY;

/** All that listing and judging a stored plan need, and none of its values. */
export interface PlanMeta extends Outline {
  readonly id: string;
  readonly actor: string;
  readonly label?: string;
  readonly reason?: string;
  readonly command: string;
  readonly expires: Timestamp;
  readonly summary: Summary;
}

const PLAN_META: Shape<PlanMeta> = {
  id: is.string,
  actor: is.string,
  label: optional(is.string),
  reason: optional(is.string),
  command: is.string,
  created: is.time,
  expires: is.time,
  summary: is.struct,
  lineage: nullable(is.string),
  basis: is.struct,
  steps: listOf(shaped<Step>({ address: is.string, action: is.string, uses: is.strings, needs: is.strings })),
};

export interface ListedPlan {
  readonly meta: PlanMeta;
  readonly progress: Progress;
  readonly judgement: Judgement;
  readonly reservedUntil?: Timestamp;
}

const idOf = (digest: string) => `plan-${digest.slice(0, 8)}`;

function metaOf(id: string, plan: Plan): PlanMeta {
  const { actor, reason, command, created, expires = created, summary } = plan;
  return { id, actor, reason, command, summary, ...outlineOf(plan), expires };
}

/** The summary is written last: until it is there, nobody sees the plan. */
export async function storePlan(
  workspace: Workspace,
  made: Plan,
  { ttl = DEFAULT_TTL, reserveFor }: { ttl?: number; reserveFor?: number } = {},
): Promise<PlanMeta> {
  const state = await workspace.state();
  const lineage = await state.prepareToWrite();
  const plan: Plan = {
    ...made,
    lineage: made.lineage ?? lineage,
    expires: timestamp(Date.parse(made.created) + ttl),
  };
  const digest = digestOf(plan);
  const meta = metaOf(idOf(digest), plan);

  const reservation =
    reserveFor === undefined ? undefined : await reserve(workspace, meta.id, plan, Math.min(reserveFor, ttl));
  try {
    if (
      !(await unlessOvertaken(state.objects.write(planKey(meta.id, "plan"), { digest, plan }, undefined)))
    ) {
      throw new PravoError("failed", {
        summary: `the id ${meta.id} is taken`,
        next: "Run the command again.",
      });
    }
    await state.objects.write(planKey(meta.id, "meta"), meta, undefined);
    return meta;
  } catch (error) {
    await reservation?.release().catch(() => undefined);
    throw error;
  }
}

/** The ids under `plans/`, and which of their objects exist. */
export async function storedParts(objects: Objects): Promise<Map<string, Set<string>>> {
  const parts = new Map<string, Set<string>>();
  for (const { key } of await objects.list(PLANS)) {
    const [, id, part] = /^plans\/(plan-[0-9a-f]{8})\.(plan|meta|progress)\.json$/.exec(key) ?? [];
    if (id && part) parts.set(id, (parts.get(id) ?? new Set<string>()).add(part));
  }
  return parts;
}

export function isWhole(parts: ReadonlySet<string>): boolean {
  return parts.has("meta") && parts.has("plan");
}

/** Newest first, or just the plan `only`. Reads no plan's values. A damaged summary is named, and left out. */
export async function listPlans(workspace: Workspace, only?: string): Promise<ListedPlan[]> {
  const state = await workspace.state();
  const { objects } = state;
  if (![...(await storedParts(objects)).values()].some(isWhole)) return [];

  // Records come before progress, so that an apply that is running never looks like a conflict with itself.
  const snapshot = await state.snapshot();
  const stored = [...(await storedParts(objects))].filter(
    ([id, parts]) => isWhole(parts) && id === (only ?? id),
  );
  const reservations = (await readClaims(objects))
    .map(({ data }) => data)
    .filter((claim) => claim.kind === "reservation" && isLive(claim, workspace.now()));

  const listed = await mapLimited(stored, async ([id, parts]): Promise<ListedPlan[]> => {
    try {
      const meta = (await objects.read(PLAN_META, planKey(id, "meta")))?.data;
      const progress = parts.has("progress") ? await readProgress(objects, id) : NO_PROGRESS;
      const reservedUntil = reservations.find(({ plan }) => plan === id)?.expires;
      return meta ? [{ ...judged(workspace, { ...meta, id }, progress, snapshot), reservedUntil }] : [];
    } catch (error) {
      if (!(error instanceof PravoError) || error.failure !== "bad-state") throw error;
      for (const diagnostic of error.diagnostics) workspace.warn(diagnostic);
      return [];
    }
  });
  return listed.flat().sort((a, b) => ascending(b.meta.created, a.meta.created));
}

function judged(workspace: Workspace, meta: PlanMeta, progress: Progress, snapshot: Snapshot): ListedPlan {
  return { meta, progress, judgement: judge(meta, progress, snapshot, workspace.now()) };
}

async function readProgress(objects: Objects, id: string): Promise<Progress> {
  return (await objects.read(PROGRESS, planKey(id, "progress")))?.data ?? NO_PROGRESS;
}

export async function advanceProgress(
  objects: Objects,
  id: string,
  change: (progress: Progress) => Progress,
): Promise<void> {
  await objects.update(PROGRESS, planKey(id, "progress"), (progress) => change(progress ?? NO_PROGRESS));
}

export function looksLikePlanId(text: string): boolean {
  return /^plan-[0-9a-f]+$/i.test(text);
}

/** Six hexadecimal digits are enough, when no other plan starts with them. */
export async function resolvePlanId(workspace: Workspace, typed: string): Promise<string> {
  const digits = /^(?:plan-)?([0-9a-f]{6,})$/.exec(typed.toLowerCase())?.[1];
  const fail = (summary: string, next: string) => new PravoError("failed", { summary, next });
  const seeList = '"pravo plan list --all" lists the stored plans.';
  if (!digits)
    throw fail(`"${typed}" is not a plan id: "plan-" and at least six hexadecimal digits`, seeList);

  const stored = [...(await storedParts((await workspace.state()).objects))].filter(([, parts]) =>
    isWhole(parts),
  );
  const [id, ...others] = stored
    .map(([candidate]) => candidate)
    .filter((candidate) => candidate.startsWith(`plan-${digits}`));
  if (id === undefined) throw fail(`no stored plan starts with plan-${digits}`, seeList);
  if (others.length > 0)
    throw fail(`plan-${digits} could be ${listSome([id, ...others])}`, "Give more of its digits.");
  return id;
}

export interface StoredPlan extends SavedPlan {
  readonly id: string;
}

export async function openStoredPlan(workspace: Workspace, typed: string): Promise<StoredPlan> {
  const id = await resolvePlanId(workspace, typed);
  const { objects } = await workspace.state();
  const removed = () =>
    new PravoError("stale", { summary: `${id} has been removed`, next: 'Run "pravo plan" again.' });

  const stored = await objects.read(DIGESTED, planKey(id, "plan")).catch((error: unknown) => {
    const isDamaged = error instanceof PravoError && error.cause instanceof FormatError;
    throw isDamaged ? unusablePlan(`the stored plan ${id}`, error.cause as FormatError) : error;
  });
  if (!stored) throw removed();
  const { plan, digest } = stored.data;
  if (digestOf(plan) !== digest || idOf(digest) !== id)
    throw unusablePlan(`the stored plan ${id}`, new FormatError(DIGEST_MISMATCH));

  return {
    id,
    plan,
    async progress() {
      const progress = await readProgress(objects, id);
      // A collection removes the progress last, so while the plan is there its progress is whole.
      if (!isWhole((await storedParts(objects)).get(id) ?? new Set())) throw removed();
      return progress;
    },
    advance: (change) => advanceProgress(objects, id, change),
  };
}

/** Judged by the plan itself, which its digest vouches for, and not by its summary. */
export async function judgeStoredPlan(workspace: Workspace, stored: StoredPlan): Promise<ListedPlan> {
  const [listed] = await listPlans(workspace, stored.id);
  const snapshot = await (await workspace.state()).snapshot();
  return {
    ...listed,
    ...judged(workspace, metaOf(stored.id, stored.plan), await stored.progress(), snapshot),
  };
}

export { planSummaryDocument } from "./summary.ts";
