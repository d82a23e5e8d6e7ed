import type { Address } from "../model/address.ts";
import { mutates, type Action, type Protection } from "../model/change.ts";
import type { Timestamp } from "../model/time.ts";
import type { ApprovalStatus } from "./approvals.ts";
import { summaryDocument, type SummaryDocument } from "./documents.ts";
import { conflictReasons, type Status } from "./status.ts";
import type { ListedPlan } from "./listing.ts";

/** What `onGc` is handed. Fields may be added, and never changed or removed. */
export interface PlanSummaryDocument {
  readonly id: string;
  readonly status: Status;
  readonly author: string;
  /** The member whom the author stored it for. */
  readonly for: string | null;
  readonly label: string | null;
  readonly reason: string | null;
  readonly command: string;
  readonly created: Timestamp;
  readonly expires: Timestamp;
  readonly summary: SummaryDocument;
  readonly changes: readonly {
    addr: Address;
    from?: Address;
    action: Action;
    prevent_destroy?: Protection;
    done: boolean;
    conflicts: boolean;
  }[];
  /** The names of the outputs that it changes. */
  readonly changed_outputs: readonly Address[];
  /** For a partly stale plan, the `--only` set that still applies. */
  readonly apply_only: readonly Address[];
  readonly conflicts: readonly string[];
  /** A later plan has taken its label, which makes it stale. */
  readonly superseded: boolean;
  readonly applied: Timestamp | null;
  readonly reserved_until: Timestamp | null;
}

export interface StoredPlanDocument extends PlanSummaryDocument {
  readonly approvals: ApprovalStatus;
}

export function planSummaryDocument(listed: ListedPlan): PlanSummaryDocument {
  const { meta, progress, judgement, reservedUntil } = listed;
  const { status, done, conflicts, applicable } = judgement;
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
    applied: judgement.appliedAt ?? null,
    reserved_until: reservedUntil ?? null,
  };
}
