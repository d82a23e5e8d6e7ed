import { formatPath, type Address } from "../model/address.ts";
import { mutates, type Action } from "../model/change.ts";
import type { Value } from "../model/value.ts";
import { DRIFTED } from "../planning/reasons.ts";
import { shown, summaryDocument, type Reveal, type SummaryDocument } from "./documents.ts";
import type { Drift, Plan } from "./plan.ts";

export interface DriftedAttribute {
  readonly path: string;
  readonly recorded: Value;
  readonly real: Value;
}

export interface DriftedResource {
  readonly addr: Address;
  /** What the next apply would do about it. With "none", it accepts the real state, unless the resource is deferred. */
  readonly action: Action | "none";
  readonly reasons: readonly string[];
  readonly gone: boolean;
  readonly attributes?: readonly DriftedAttribute[];
}

export interface DriftDocument {
  readonly drifted: readonly DriftedResource[];
  readonly pending_changes: number;
  readonly summary: SummaryDocument;
}

const LEAVES_AS_IT_IS: readonly Action[] = ["record", "move", "retire"];

export function driftedAttributes({ attributes }: Drift, reveal: Reveal): DriftedAttribute[] {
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
    };
  };
  return {
    drifted: plan.drift.filter(({ justFound }) => justFound).map(entry),
    pending_changes: plan.changes.filter(mutates).length,
    summary: summaryDocument(plan.summary),
  };
}
