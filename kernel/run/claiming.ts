import type { Address } from "../model/address.ts";
import { messageOf, PravoError } from "../model/diagnostics.ts";
import { SECOND } from "../model/duration.ts";
import { consult, enforce, type Conflict, type Verdict } from "../ports/hooks.ts";
import { requireRole } from "../ports/trust.ts";
import { tryClaim, tryWidening } from "../state/acquire.ts";
import {
  clashBetween,
  describeClash,
  readClaims,
  wayAround,
  type Claim,
  type ClaimRequest,
  type Clash,
} from "../state/claims.ts";
import { HistoryKeeper } from "../state/history/keeper.ts";
import { Lease } from "../state/lease.ts";
import type { Reads } from "../state/queries.ts";
import type { Snapshot } from "../state/snapshot.ts";
import type { Reading } from "../state/state.ts";
import { lostClaim, Transaction } from "../state/transaction.ts";
import { commitOf } from "./checkout/opening.ts";
import { surroundingsOf } from "./hooks.ts";
import { interruption, type Workspace } from "./workspace.ts";

export type Wanted = Omit<ClaimRequest, "actor" | "command" | "reason">;

export async function requestOf(workspace: Workspace, wanted: Wanted): Promise<ClaimRequest> {
  return { ...(await workspace.author()), ...wanted };
}

export async function raiseConflict(
  workspace: Workspace,
  conflict: Conflict,
): Promise<Verdict & { patience: number }> {
  let patience = 0;
  const wait = (milliseconds: number) => void (patience = Math.max(patience, milliseconds));
  const verdict = await consult(workspace.run.host.hooks.onConflict, await surroundingsOf(workspace), () => ({
    conflict,
    wait,
  }));
  return { ...verdict, patience };
}

/** Takes a claim that lasts `duration`, waiting up to `timeout` for those in its way. */
export async function claim(
  workspace: Workspace,
  request: ClaimRequest,
  duration: number,
  timeout = 0,
): Promise<{ lease: Lease; hasWaited: boolean }> {
  const state = await workspace.state();
  return patiently(workspace, timeout, () => tryClaim(state, request, duration));
}

/** Makes a held claim cover these reads too, and gives the state as read under it. */
export async function widenClaim(
  workspace: Workspace,
  lease: Lease,
  reads: Reads,
  timeout = 0,
): Promise<Snapshot> {
  const state = await workspace.state();
  const known = new Set(lease.claim.shared);
  await patiently(workspace, timeout, async () => {
    const clash = await tryWidening(state, lease, reads);
    if (lease.lost) return undefined;
    if (!clash) return lease;
    // Each would wait for the other, so the one with the higher id gives up.
    const isMutual = clashBetween({ ...lease.claim, shared: [], queries: undefined }, clash.claim);
    if (isMutual && clash.claim.id < lease.id) throw inTheWay(workspace, clash);
    return clash;
  });
  return state.snapshot({ used: reads.addresses.filter((address) => !known.has(address)) });
}

/** `attempt` gives a lease, what is in its way, or undefined if the claim is lost. */
async function patiently(
  workspace: Workspace,
  timeout: number,
  attempt: () => Promise<Lease | Clash | undefined>,
): Promise<{ lease: Lease; hasWaited: boolean }> {
  const state = await workspace.state();
  const started = workspace.now();
  const announced = new Set<string>();
  let patience = timeout;

  for (;;) {
    if (workspace.interrupted) throw interruption();
    const outcome = await attempt();
    if (outcome instanceof Lease) return { lease: outcome, hasWaited: announced.size > 0 };
    if (!outcome) throw lostClaim();

    const isNews = !announced.has(outcome.claim.id);
    announced.add(outcome.claim.id);
    if (isNews) patience = Math.max(patience, await consultOn(workspace, outcome));
    const left = started + patience - workspace.now();
    if (left <= 0) throw inTheWay(workspace, outcome);

    if (isNews) workspace.emit({ kind: "waiting", reason: describeClash(outcome, workspace.now()) });
    // Uneven pauses keep two waiters from meeting again and again.
    const jitter = parseInt(state.runtime.randomId().slice(0, 2), 16);
    await state.runtime.sleep(Math.min(left, SECOND / 2 + jitter), workspace.options.signal);
  }
}

function inTheWay(workspace: Workspace, clash: Clash): PravoError {
  const now = workspace.now();
  return new PravoError("claimed", { summary: describeClash(clash, now), next: wayAround(clash.claim, now) });
}

async function consultOn(
  workspace: Workspace,
  { claim: { actor, plan, since }, addresses }: Clash,
): Promise<number> {
  const verdict = await raiseConflict(workspace, {
    kind: "claimed",
    addrs: addresses,
    actor,
    planId: plan,
    since,
  });
  for (const warning of verdict.warnings) workspace.warn(warning);
  enforce(verdict);
  return verdict.patience;
}

/** Runs `body` under a claim, on the state as read under it. However it ends, the transaction is closed. */
export async function transact<T>(
  workspace: Workspace,
  wanted: Wanted,
  timeout: number | undefined,
  body: (transaction: Transaction, hasWaited: boolean) => Promise<T>,
  ranges?: Reading["ranges"],
): Promise<T> {
  const state = await workspace.state();
  const request = await requestOf(workspace, wanted);
  const commit = await commitOf(workspace);
  const { lease, hasWaited } = await claim(workspace, request, (await workspace.settings()).lease, timeout);
  lease.keepAlive();

  let transaction: Transaction | undefined;
  let result: T;
  try {
    const snapshot = await state.snapshot({ used: [...wanted.exclusive, ...wanted.shared], ranges });
    const [{ redactor, warn }, { history: span }] = [workspace.run, await workspace.settings()];
    const history = new HistoryKeeper(state, snapshot, { span, redactor, warn });
    transaction = new Transaction(state, lease, { ...request, commit }, snapshot, history);
    // What was read after an unlock may be the next holder's work, which a conditional write would not spare.
    // The state may have been retired just before the claim. The snapshot has shown that, unless it is sealed.
    const [isHeld] = await Promise.all([
      lease.confirm(),
      state.rulebook.requireWritable(state.seal ? "latest" : "known"),
    ]);
    if (!isHeld) throw lostClaim();
    result = await body(transaction, hasWaited);
  } finally {
    const filed = transaction?.history.close();
    try {
      await Promise.all([filed, transaction?.end()]);
      await lease.release();
    } catch (error) {
      await filed;
      await lease.abandon();
      workspace.warn({
        summary: `this run could not close its transaction: ${messageOf(error)}`,
        next: `Its claim will lapse, and the next apply closes it; "pravo state unlock ${lease.id}" does so now.`,
      });
    }
  }
  await state.refreshIndex();
  return result;
}

/** Runs `body` under a claim and with no transaction, for a state whose records may not be readable. */
export async function repairing<T>(
  workspace: Workspace,
  exclusive: readonly Address[],
  timeout: number | undefined,
  body: (lease: Lease, request: ClaimRequest) => Promise<T>,
): Promise<T> {
  const request = await requestOf(workspace, { kind: "edit", exclusive, shared: [] });
  const { lease } = await claim(workspace, request, (await workspace.settings()).lease, timeout);
  lease.keepAlive();
  try {
    await (await workspace.state()).rulebook.requireWritable("latest");
    return await body(lease, request);
  } finally {
    await lease.release();
  }
}

/** Ends the reservations of a stored plan, and returns them. */
export async function releaseReservations(workspace: Workspace, id: string): Promise<Claim[]> {
  const { objects, rulebook } = await workspace.state();
  requireRole(await workspace.trust(), "applier", "end a reservation");
  await rulebook.requireOpen("known");
  const reservations = (await readClaims(objects)).filter(
    ({ data }) => data.kind === "reservation" && data.plan === id,
  );
  for (const reservation of reservations) await objects.remove(reservation);
  return reservations.map(({ data }) => data);
}
