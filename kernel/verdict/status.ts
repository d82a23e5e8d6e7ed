import type { Address } from "../model/address.ts";
import { ascending, sortedSet } from "../model/collections.ts";
import { reachable, reversed } from "../model/graph.ts";
import { destroys, mutates } from "../model/plan/change.ts";
import type { Basis } from "../model/plan/plan.ts";
import type { Status } from "../model/plan/summary-document.ts";
import type { ResourceRecord } from "../model/record.ts";
import type { Timestamp } from "../model/time.ts";
import { findingOf } from "../state/marks.ts";
import type { Objection } from "../state/objections.ts";
import type { Snapshot } from "../state/snapshot.ts";
import { writesOf, type Outline, type OutputStep, type Step } from "./outline.ts";
import type { Progress } from "./saved-plan.ts";

export interface Judgement {
  readonly status: Status;
  readonly done: ReadonlySet<Address>;
  /** The steps that are not done, by address. */
  readonly remaining: ReadonlyMap<Address, Step>;
  /** For each remaining step that can no longer be applied, why. Empty when it only needs one that cannot. */
  readonly conflicts: ReadonlyMap<Address, readonly string[]>;
  /** The changes to real objects that can still be made. They are a closed part. */
  readonly applicable: readonly Address[];
  /** When its last change was made, if it is applied. */
  readonly appliedAt?: Timestamp;
  /** Who made that change, where that is still known. */
  readonly appliedBy?: string;
  readonly rejection?: Objection;
}

export function isOpen(status: Status): boolean {
  return status === "pending" || status === "partial" || status === "partly-stale";
}

/** Judges a plan change by change, by the state alone. `snapshot` must have been read before `progress`. */
export function judge(
  outline: Outline,
  progress: Progress,
  snapshot: Snapshot,
  now: number,
  rejection?: Objection,
): Judgement {
  const txns = new Set(progress.txns);
  const isOwn = (record?: ResourceRecord): record is ResourceRecord => txns.has(record?.changed?.txn ?? "");
  const finished = outline.steps.filter((step) => {
    const record = snapshot.record(step.address);
    return isOwn(record) && isFinished(step, record);
  });
  const done = new Set([...progress.done, ...finished.map(({ address }) => address)]);
  const remaining = new Map(
    outline.steps.filter(({ address }) => !done.has(address)).map((step) => [step.address, step]),
  );

  function movement(address: Address): string[] {
    const record = snapshot.record(address);
    const planned = outline.basis[address];
    // The basis of what the plan created would match again once that is destroyed.
    if (done.has(address) && !record?.resource && !isOwn(record) && planned?.stamp === null)
      return [`${address} changed in state (it was destroyed after this plan made it)`];
    // A drift that the plan saw and left as it was is marked again under the new stamp.
    const mark = planned?.mark ? findingOf(snapshot.marks.get(address)?.data) : null;
    const basis = isOwn(record) ? { ...record, mark } : planned;
    return basis ? departures(address, basis, snapshot) : [];
  }
  function rewritten({ address, counter: planned }: OutputStep): string[] {
    const { counter = 0, txn = "" } = snapshot.outputRecords.get(address) ?? {};
    return (planned ?? counter) === counter || txns.has(txn)
      ? []
      : [`the output ${address} changed in state`];
  }
  const movedTo = new Map(
    outline.steps.flatMap(({ address, from }) => (from ? [[from, address] as const] : [])),
  );
  const isExpected = (dependent: Address, known: ReadonlySet<Address>) =>
    known.has(movedTo.get(dependent) ?? dependent) || isOwn(snapshot.record(dependent));
  const voided = whyVoid(outline, progress, snapshot);
  const conflicts = new Map<Address, string[]>();
  for (const step of remaining.values()) {
    const reasons = voided
      ? [voided]
      : [...[step.address, ...step.uses].flatMap(movement), ...newDependents(step, snapshot, isExpected)];
    if (reasons.length > 0) conflicts.set(step.address, reasons);
  }
  const neededBy = reversed(remaining.keys(), (address) => remaining.get(address)?.needs ?? []);
  for (const address of reachable(conflicts.keys(), neededBy))
    conflicts.set(address, conflicts.get(address) ?? []);

  // A stored plan that changes no resource is there for its outputs, and stands or falls with them.
  const standsOnOutputs = outline.expires !== undefined && !outline.steps.some(mutates);
  const outdated = (standsOnOutputs ? (outline.outputs ?? []) : []).filter((output) => {
    const reasons = voided ? [voided] : [...rewritten(output), ...output.reads.flatMap(movement)];
    if (reasons.length > 0) conflicts.set(output.address, reasons);
    return reasons.length > 0;
  });

  const real = [...remaining.values()].filter(mutates).map(({ address }) => address);
  const applicable = real.filter((address) => !conflicts.has(address));
  let status: Status;
  if (rejection) status = "rejected";
  else if (progress.completed !== undefined || (real.length === 0 && outline.steps.some(mutates)))
    status = "applied";
  else if (outline.expires !== undefined && Date.parse(outline.expires) <= now) status = "expired";
  else if (voided || outdated.length > 0 || applicable.length < real.length)
    status = applicable.length > 0 ? "partly-stale" : "stale";
  else status = txns.size > 0 ? "partial" : "pending";

  // A run that was killed after its last change noted no time or actor, but its records did.
  const last = finished
    .flatMap(({ address }) => snapshot.record(address)?.changed ?? [])
    .sort((a, b) => ascending(a.time, b.time))
    .at(-1);
  const applied = status === "applied" && {
    appliedAt: progress.completed ?? last?.time ?? outline.created,
    appliedBy: progress.completedBy ?? last?.actor,
  };
  return { status, done, remaining, conflicts, applicable, ...applied, rejection };
}

/** Why no part of the plan applies, whatever the records say. */
function whyVoid(
  { lineage }: Outline,
  { supersededBy, rejectedAt }: Progress,
  snapshot: Snapshot,
): string | undefined {
  if (rejectedAt !== undefined) return `it was rejected in entry ${rejectedAt} of the log`;
  if (supersededBy !== undefined) return `superseded by ${supersededBy ?? "a plan with no changes"}`;
  if (lineage !== null && lineage !== snapshot.lineage)
    return "the plan was made for another state (the lineage differs)";
  return undefined;
}

/** A change that stopped part-way leaves no hash, or a deposed object. */
function isFinished({ action }: Step, { resource }: ResourceRecord): boolean {
  if (action === "delete" || action === "forget") return resource === null;
  if (resource?.deposed) return false;
  return !["create", "update", "replace"].includes(action) || (resource !== null && resource.hash !== null);
}

function departures(address: Address, basis: Basis, snapshot: Snapshot): string[] {
  const { stamp = null, revision = 0 } = snapshot.record(address) ?? {};
  if (stamp !== basis.stamp) {
    if (revision === basis.revision)
      return [`${address} changed in state (it was destroyed and created again)`];
    return [`${address} changed in state (revision ${revision}, plan expected ${basis.revision})`];
  }
  const mark = findingOf(snapshot.marks.get(address)?.data);
  if (mark === basis.mark) return [];
  return [
    mark === null
      ? `the drift found in ${address} has since gone`
      : `${address} has drifted since the plan was made`,
  ];
}

function newDependents(
  step: Step,
  snapshot: Snapshot,
  isExpected: (dependent: Address, known: ReadonlySet<Address>) => boolean,
): string[] {
  if (!destroys(step)) return [];
  const known = new Set(step.uses);
  return sortedSet(writesOf(step).flatMap((address) => snapshot.dependentsOf(address)))
    .filter((dependent) => !known.has(dependent) && !isExpected(dependent, known))
    .map((dependent) => `${dependent} has come to depend on ${step.address}, which the plan destroys`);
}

/** Why these steps, or all of them, cannot be applied. */
export function conflictReasons(
  { conflicts }: Judgement,
  among: Iterable<Address> = conflicts.keys(),
): string[] {
  return [...new Set([...among].flatMap((address) => conflicts.get(address) ?? []))];
}
