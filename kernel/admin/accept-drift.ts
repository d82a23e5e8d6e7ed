import type { Address } from "../model/address.ts";
import { sortedSet } from "../model/collections.ts";
import { PravoError } from "../model/diagnostics.ts";
import { toJson } from "../model/json.ts";
import { mutates } from "../model/plan/change.ts";
import { driftedAttributes } from "../model/plan/drift-document.ts";
import type { Drift, Plan } from "../model/plan/plan.ts";
import { GONE } from "../model/plan/reasons.ts";
import { objectOf, type Resource } from "../model/record.ts";
import { markFound } from "../model/secrets/echoes.ts";
import { marksIn } from "../model/secrets/sensitivity.ts";
import { startsWith, type Path } from "../model/value.ts";
import { listSome, shellWord } from "../model/words.ts";
import { makePlan } from "../planning/planner.ts";
import { requireRole } from "../ports/trust.ts";
import { transact } from "../run/claiming.ts";
import type { Workspace } from "../run/workspace.ts";
import { withEchoesOf, type DriftMark } from "../state/marks.ts";
import type { Snapshot } from "../state/snapshot.ts";
import type { Transaction } from "../state/transaction.ts";
import { markedDrift, type MarkedDrift } from "./marked-drift.ts";
import { notRecorded } from "./records.ts";

/** The log keeps this much of each value. */
const LONGEST_VALUE = 4000;

export interface Acceptance {
  /** Absent if none of the resources had drifted. */
  readonly txn?: string;
  readonly accepted: readonly Drift[];
  /** Those of them that the spec still asks to change. */
  readonly pending: readonly Address[];
}

export interface AcceptOptions {
  readonly lockTimeout?: number;
  /** The fingerprint of the `markedDrift` that the user saw. If the read finds another drift, nothing is accepted. */
  readonly shown?: string;
}

/** Reads these resources and takes them as they are. It changes no real object. */
export async function acceptDrift(
  workspace: Workspace,
  addresses: readonly Address[],
  { lockTimeout, shown }: AcceptOptions = {},
): Promise<Acceptance> {
  requireRole(await workspace.trust(), "applier", "accept a drift");
  const state = await workspace.state();
  const exclusive = sortedSet(addresses);
  const requireAll = (snapshot: Snapshot) => {
    const missing = exclusive.find((address) => !snapshot.resources.has(address));
    if (missing !== undefined) throw notRecorded(workspace, missing, snapshot);
  };
  requireAll(await state.snapshot());

  return transact(workspace, { kind: "edit", exclusive, shared: [] }, lockTimeout, async (transaction) => {
    requireAll(transaction.snapshot);
    const plan = await makePlan(workspace, { refresh: { among: exclusive }, advisory: true });
    requireReadable(plan, exclusive);
    const accepted = plan.drift.filter(({ justFound }) => justFound);
    const changed = new Set(plan.changes.filter(mutates).map(({ address }) => address));
    const pending = accepted.map(({ address }) => address).filter((address) => changed.has(address));
    if (accepted.length === 0 && shown !== undefined)
      throw new PravoError("stale", { summary: "a new read finds no drift, so there is nothing to accept" });
    if (accepted.length === 0) return { accepted, pending };

    const snapshot = await state.snapshot();
    const findings = accepted.map(
      ({ address }) => snapshot.marks.get(address)?.data ?? throwUnmarked(address),
    );
    if (shown !== undefined)
      for (const drift of accepted)
        requireShown(drift, await markedDrift(workspace, snapshot, drift.address), shown);
    await transaction.begin(
      accepted.map(({ address }) => address),
      accepted.flatMap(notesOn),
    );
    for (const mark of findings) await accept(workspace, transaction, mark, changed.has(mark.address));
    return { txn: transaction.id, accepted, pending };
  });
}

async function accept(
  workspace: Workspace,
  transaction: Transaction,
  mark: DriftMark,
  isPending: boolean,
): Promise<void> {
  const { address, found } = mark;
  const [record, resource] = [transaction.record(address), transaction.resource(address)];
  if (!found || !resource) {
    // The record stays, so that the apply that makes the object again first checks that it is gone.
    await transaction.amend(record, "loss accepted");
    return transaction.margins.mark(record, { found: null, pending: true });
  }
  const from = (await workspace.packages([resource.provider])).find(
    ({ source }) => source === resource.provider.source,
  );
  const schema = from?.schemas.schema("resource", resource.type) ?? { attributes: {} };
  const marks = marksIn(markFound(schema, found.attributes, withEchoesOf(mark, resource)));
  const real: Resource = { ...resource, ...objectOf(found), ...marks, unsettled: isPending || undefined };
  await transaction.restate(address, { resource: real, outcome: "drift accepted" });
}

function notesOn(drift: Drift): string[] {
  if (drift.gone) return [`${drift.address}: accepted that ${GONE}`];
  const brief = (value: unknown) => {
    const text = toJson(value);
    return text.length > LONGEST_VALUE ? `${text.slice(0, LONGEST_VALUE)}…` : text;
  };
  return driftedAttributes(drift, { showSensitive: false }).map(
    ({ path, recorded, real }) => `${drift.address}: accepted ${path}: ${brief(recorded)} -> ${brief(real)}`,
  );
}

function requireReadable({ changes, changing = [] }: Plan, addresses: readonly Address[]): void {
  if (changing.length > 0) {
    throw new PravoError("claimed", {
      summary: `a running apply may be changing ${listSome(changing)}`,
      next: "Run the command again once that apply has ended.",
    });
  }
  const moving = changes.find(({ from }) => from !== undefined && addresses.includes(from));
  if (!moving) return;
  throw new PravoError("failed", {
    address: moving.from,
    summary: `the spec moves it to ${moving.address}`,
    next: "Apply that move first, and then accept the drift at the new address.",
  });
}

function requireShown({ address, attributes }: Drift, marked: MarkedDrift | undefined, shown: string): void {
  const isMarked = (path: Path) => marked?.attributes.some((other) => startsWith(path, other.path));
  if (marked?.fingerprint === shown && attributes.every(({ path }) => isMarked(path))) return;
  throw new PravoError("stale", {
    address,
    summary: "a new read finds another difference than the one that was shown",
    next: `Nothing was accepted. Look at it again, or run: pravo drift accept ${shellWord(address)}`,
  });
}

function throwUnmarked(address: Address): never {
  throw new PravoError("failed", {
    address,
    summary: "what its read found was not saved, so there is nothing to accept",
    next: "If the spec changes its provider's settings, apply that first. Otherwise run the command again.",
  });
}
