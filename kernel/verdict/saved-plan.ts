import type { Address } from "../model/address.ts";
import { digestOf } from "../model/digest.ts";
import type { Plan } from "../model/plan/plan.ts";
import type { Timestamp } from "../model/time.ts";

/** Where a plan in a sealed state comes from. The digest covers all the rest but the signature. */
export interface Provenance {
  readonly digest: string;
  readonly expires: Timestamp;
  readonly authorKey: string;
  /** Without it, a member could store a plan under another's key, and then approve it. */
  readonly signature: string;
  readonly for?: Plan["for"];
}

/** How far a plan has been applied. Kept beside the plan, and outside its digest. */
export interface Progress {
  /** A record changed by one of these is the plan's own work, and no conflict. */
  readonly txns: readonly string[];
  /** Known to be finished, even if someone has changed the record since. */
  readonly done: readonly Address[];
  readonly completed?: Timestamp;
  readonly completedBy?: string;
  /** When a collection first saw that no part of the plan can be applied. */
  readonly staleSince?: Timestamp;
  /** The log entry that rejected it. The log decides: this only keeps the plan shut if that entry is lost. */
  readonly rejectedAt?: number;
  /** The later plan that took its label. Null if that one changed nothing, and so was not stored. */
  readonly supersededBy?: string | null;
}

export const NO_PROGRESS: Progress = { txns: [], done: [] };

/** A plan, and the place where its progress is kept. */
export interface SavedPlan {
  readonly plan: Plan;
  /** Set for a stored plan. */
  readonly id?: string;
  /** Set for one that was stored in a sealed state. No other plan can be approved. */
  readonly provenance?: Provenance;
  progress(): Promise<Progress>;
  advance(change: (progress: Progress) => Progress): Promise<void>;
}

export const planIdOf = (digest: string) => `plan-${digest.slice(0, 8)}`;

/** The id of the stored plan that this is, or was pulled from. Only storing gives a plan an expiry. */
export function storedIdOf({ id, plan }: SavedPlan): string | undefined {
  return id ?? (plan.expires === undefined ? undefined : planIdOf(digestOf(plan)));
}

/** A plan whose progress lives in this process. */
export function inMemory(
  plan: Plan,
  progress = NO_PROGRESS,
  onAdvance?: (progress: Progress) => Promise<void>,
): SavedPlan {
  let current = progress;
  return {
    plan,
    progress: () => Promise.resolve(current),
    async advance(change) {
      current = change(current);
      await onAdvance?.(current);
    },
  };
}
