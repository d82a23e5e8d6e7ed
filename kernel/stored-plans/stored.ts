import { PravoError } from "../model/diagnostics.ts";
import { digestOf } from "../model/digest.ts";
import { FormatError } from "../model/format.ts";
import { didYouMean, likeliest } from "../model/suggest.ts";
import { listSome } from "../model/words.ts";
import type { Workspace } from "../run/workspace.ts";
import { rejectionOf } from "../state/objections.ts";
import { DIGEST_MISMATCH, unusablePlan } from "../verdict/plan-file.ts";
import { planIdOf, type SavedPlan } from "../verdict/saved-plan.ts";
import { requireSound } from "../verdict/soundness.ts";
import { judge } from "../verdict/status.ts";
import { findLabelled, hasSameLabel } from "./labels.ts";
import {
  advanceProgress,
  isWhole,
  metaOf,
  partKey,
  provenanceOf,
  readProgress,
  SIGNED,
  storedParts,
  withSupersession,
} from "./layout.ts";
import { reservedUntil, type ListedPlan } from "./listing.ts";

export interface StoredPlan extends SavedPlan {
  readonly id: string;
  /** In full. The id is only its start. */
  readonly digest: string;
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

  const ids = [...(await storedParts((await workspace.state()).objects))]
    .filter(([, parts]) => isWhole(parts))
    .map(([candidate]) => candidate);
  const [id, ...others] = ids.filter((candidate) => candidate.startsWith(`plan-${digits}`));
  if (id === undefined)
    throw fail(`no stored plan starts with plan-${digits}`, suggestId(digits, ids) ?? seeList);
  if (others.length > 0)
    throw fail(`plan-${digits} could be ${listSome([id, ...others])}`, "Give more of its digits.");
  return id;
}

function suggestId(digits: string, ids: readonly string[]): string | undefined {
  const byStart = new Map(ids.map((id) => [id.replace("plan-", "").slice(0, digits.length), id]));
  return didYouMean(byStart.get(likeliest(digits, byStart.keys()) ?? ""));
}

export async function openStoredPlan(workspace: Workspace, typed: string): Promise<StoredPlan> {
  return open(workspace, await resolvePlanId(workspace, typed));
}

/** The caller's own plan with this label, or else that of the one author who has one. */
export async function openLabelledPlan(workspace: Workspace, label: string): Promise<StoredPlan> {
  const listed = await findLabelled(workspace, label);
  const stored = await open(workspace, listed.id);
  if (hasSameLabel(listed, metaOf(stored.digest, stored.plan, stored.provenance))) return stored;
  throw unusablePlan(`the stored plan ${listed.id}`, new FormatError("does not match its summary"));
}

async function open(workspace: Workspace, id: string): Promise<StoredPlan> {
  const { objects } = await workspace.state();
  const removed = () =>
    new PravoError("stale", { summary: `${id} has been removed`, next: 'Run "pravo plan" again.' });

  const stored = await objects.read(SIGNED, partKey(id, "plan")).catch((error: unknown) => {
    const isDamaged = error instanceof PravoError && error.cause instanceof FormatError;
    throw isDamaged ? unusablePlan(`the stored plan ${id}`, error.cause as FormatError) : error;
  });
  if (!stored) throw removed();
  const { plan, digest } = stored.data;
  try {
    if (digestOf(plan) !== digest || planIdOf(digest) !== id) throw new FormatError(DIGEST_MISMATCH);
    requireSound(plan);
  } catch (error) {
    throw error instanceof FormatError ? unusablePlan(`the stored plan ${id}`, error) : error;
  }

  return {
    id,
    digest,
    plan,
    provenance: provenanceOf(stored.data),
    async progress() {
      const progress = await readProgress(objects, id);
      // A collection removes the progress last, so while the plan is there its progress is whole.
      const parts = (await storedParts(objects)).get(id);
      if (!isWhole(parts)) throw removed();
      return withSupersession(objects, id, parts, progress);
    },
    advance: (change) => advanceProgress(objects, id, change),
  };
}

/** Judged by the plan itself, which its digest vouches for, and not by its summary. */
export async function judgeStoredPlan(workspace: Workspace, stored: StoredPlan): Promise<ListedPlan> {
  const meta = metaOf(stored.digest, stored.plan, stored.provenance);
  const state = await workspace.state();
  const snapshot = await state.snapshot();
  const [progress, reservations, objections] = await Promise.all([
    stored.progress(),
    reservedUntil(workspace),
    state.objections(),
  ]);
  const judgement = judge(meta, progress, snapshot, workspace.now(), rejectionOf(objections, stored.id));
  return { meta, progress, judgement, reservedUntil: reservations.get(stored.id) };
}
