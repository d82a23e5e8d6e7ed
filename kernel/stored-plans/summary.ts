import { mutates } from "../model/plan/change.ts";
import { summaryDocument } from "../model/plan/documents.ts";
import type { PlanSummaryDocument } from "../model/plan/summary-document.ts";
import type { ApprovalStatus } from "../verdict/requirements.ts";
import { conflictReasons } from "../verdict/status.ts";
import type { ListedPlan } from "./listing.ts";

export interface StoredPlanDocument extends PlanSummaryDocument {
  readonly approvals: ApprovalStatus;
}

export function planSummaryDocument(listed: ListedPlan): PlanSummaryDocument {
  const { meta, progress, judgement, reservedUntil } = listed;
  const { status, done, conflicts, applicable, rejection } = judgement;
  return {
    id: meta.id,
    status,
    author: meta.actor,
    for: meta.for ?? null,
    label: meta.label ?? null,
    reason: meta.reason ?? null,
    command: meta.command,
    created: meta.created,
    expires: meta.expires,
    summary: summaryDocument(meta.summary),
    changes: meta.steps.filter(mutates).map(({ address, from, action, protection }) => ({
      addr: address,
      ...(from && { from }),
      action: action === "retire" ? "delete" : action,
      ...(protection && { prevent_destroy: protection }),
      done: done.has(address),
      conflicts: conflicts.has(address),
    })),
    changed_outputs: meta.outputs?.map(({ address }) => address) ?? [],
    apply_only: status === "partly-stale" ? applicable.toSorted() : [],
    conflicts: status === "stale" || status === "partly-stale" ? conflictReasons(judgement) : [],
    superseded: progress.supersededBy !== undefined,
    rejection: rejection
      ? { by: rejection.actor, time: rejection.time, reason: rejection.reason ?? "" }
      : null,
    applied: judgement.appliedAt ?? null,
    applied_by: judgement.appliedBy ?? null,
    reserved_until: reservedUntil ?? null,
  };
}
