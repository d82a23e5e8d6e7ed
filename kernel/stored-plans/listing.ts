import { ascending } from "../model/collections.ts";
import { PravoError } from "../model/diagnostics.ts";
import { mapLimited } from "../model/schedule.ts";
import type { Timestamp } from "../model/time.ts";
import type { Workspace } from "../run/workspace.ts";
import { isLive, readClaims } from "../state/claims.ts";
import { rejectionOf } from "../state/objections.ts";
import { NO_PROGRESS, type Progress } from "../verdict/saved-plan.ts";
import { judge, type Judgement } from "../verdict/status.ts";
import {
  isWhole,
  partKey,
  PLAN_META,
  readProgress,
  storedParts,
  withSupersession,
  type PlanMeta,
} from "./layout.ts";

export interface ListedPlan {
  readonly meta: PlanMeta;
  readonly progress: Progress;
  readonly judgement: Judgement;
  readonly reservedUntil?: Timestamp;
}

/** Newest first, or just the plan `only`. Reads no plan's values. */
export async function listPlans(workspace: Workspace, only?: string): Promise<ListedPlan[]> {
  return judgePlans(workspace, await readMetas(workspace, only));
}

/** Newest first. It reads no record, so what can be ruled out here costs little. */
export async function readMetas(workspace: Workspace, only?: string): Promise<PlanMeta[]> {
  const { objects } = await workspace.state();
  const ids = [...(await storedParts(objects))]
    .filter(([id, parts]) => isWhole(parts) && id === (only ?? id))
    .map(([id]) => id);
  const metas = await eachUndamaged(workspace, ids, async (id) => {
    const found = await objects.read(PLAN_META, partKey(id, "meta"));
    return found && { ...found.data, id };
  });
  return metas.sort((a, b) => ascending(b.created, a.created));
}

/** Leaves out the plans that have been removed since. */
export async function judgePlans(workspace: Workspace, metas: readonly PlanMeta[]): Promise<ListedPlan[]> {
  if (metas.length === 0) return [];
  // Records come before progress, so that an apply that is running never looks like a conflict with itself.
  const state = await workspace.state();
  const snapshot = await state.snapshot();
  const [plans, reservations, objections] = await Promise.all([
    withProgress(workspace, metas),
    reservedUntil(workspace),
    state.objections(),
  ]);
  return plans.map(({ meta, progress }) => ({
    meta,
    progress,
    judgement: judge(meta, progress, snapshot, workspace.now(), rejectionOf(objections, meta.id)),
    reservedUntil: reservations.get(meta.id),
  }));
}

export async function withProgress(
  workspace: Workspace,
  metas: readonly PlanMeta[],
): Promise<Pick<ListedPlan, "meta" | "progress">[]> {
  const { objects } = await workspace.state();
  const stored = await storedParts(objects);
  return eachUndamaged(workspace, metas, async (meta) => {
    const parts = stored.get(meta.id);
    if (!isWhole(parts)) return undefined;
    const progress = parts.has("progress") ? await readProgress(objects, meta.id) : NO_PROGRESS;
    return { meta, progress: await withSupersession(objects, meta.id, parts, progress) };
  });
}

/** By the id of the plan. */
export async function reservedUntil(workspace: Workspace): Promise<Map<string | undefined, Timestamp>> {
  const claims = (await readClaims((await workspace.state()).objects)).map(({ data }) => data);
  return new Map(
    claims
      .filter((claim) => claim.kind === "reservation" && isLive(claim, workspace.now()))
      .map(({ plan, expires }) => [plan, expires]),
  );
}

/** A damaged object is named, and its plan left out. */
async function eachUndamaged<T, R>(
  workspace: Workspace,
  plans: readonly T[],
  read: (plan: T) => Promise<R | undefined>,
): Promise<R[]> {
  const found = await mapLimited(plans, (plan) =>
    read(plan).catch((error: unknown) => {
      if (!(error instanceof PravoError) || error.failure !== "bad-state") throw error;
      for (const diagnostic of error.diagnostics) workspace.warn(diagnostic);
      return undefined;
    }),
  );
  return found.filter((entry) => entry !== undefined);
}
