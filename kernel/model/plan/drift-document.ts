import type { Address } from "../address.ts";
import { formatPath } from "../path.ts";
import type { Value } from "../value.ts";
import { mutates, type Action } from "./change.ts";
import { shown, summaryDocument, type Reveal, type SummaryDocument } from "./documents.ts";
import type { Drift, Plan } from "./plan.ts";
import { DRIFTED } from "./reasons.ts";

export interface DriftedAttribute {
  readonly path: string;
  readonly recorded: Value;
  readonly real: Value;
}

export interface DriftedResource {
  readonly addr: Address;
  /** What the next apply would do about it. With "none", it leaves the object as it is. */
  readonly action: Action | "none";
  readonly reasons: readonly string[];
  readonly gone: boolean;
  readonly attributes?: readonly DriftedAttribute[];
  /** The attributes whose drift an apply would not undo, if there are any. */
  readonly left_as_is?: readonly string[];
}

export interface DriftDocument {
  readonly drifted: readonly DriftedResource[];
  /** The resources that a running apply holds, if there are any. */
  readonly being_changed?: readonly Address[];
  readonly pending_changes: number;
  readonly summary: SummaryDocument;
}

const LEAVES_AS_IT_IS: readonly Action[] = ["record", "forget", "move", "retire", "protect", "unprotect"];

export function driftedAttributes(
  { attributes }: Pick<Drift, "attributes">,
  reveal: Reveal,
): DriftedAttribute[] {
  return attributes.map(({ path, recorded, real }) => ({
    path: formatPath(path),
    recorded: shown(recorded, reveal),
    real: shown(real, reveal),
  }));
}

/** What the reads of this plan found. Marks that it did not check are no part of it. */
export function driftDocument(plan: Plan, reveal: Reveal): DriftDocument {
  const changes = new Map(plan.changes.map((change) => [change.address, change]));
  const entry = (drift: Drift): DriftedResource => {
    const change = changes.get(drift.address);
    return {
      addr: drift.address,
      action: change && !LEAVES_AS_IT_IS.includes(change.action) ? change.action : "none",
      reasons: change?.reasons ?? [DRIFTED],
      gone: drift.gone,
      attributes: drift.gone ? undefined : driftedAttributes(drift, reveal),
      left_as_is: drift.lingering?.map(formatPath),
    };
  };
  return {
    drifted: plan.drift.filter(({ justFound }) => justFound).map(entry),
    being_changed: plan.changing,
    pending_changes: plan.changes.filter(mutates).length,
    summary: summaryDocument(plan.summary),
  };
}
