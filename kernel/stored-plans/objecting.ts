import { PravoError } from "../model/diagnostics.ts";
import { logKey } from "../ports/keys.ts";
import { requireRole } from "../ports/trust.ts";
import { releaseReservations } from "../run/claiming.ts";
import { announcePlan } from "../run/observers.ts";
import type { Workspace } from "../run/workspace.ts";
import { describeClash, isLive, readClaims, type Claim } from "../state/claims.ts";
import { appendLog, headOf } from "../state/log.ts";
import { missingEntry, watching, type Objection } from "../state/objections.ts";
import { learnSecrets } from "../verdict/secrets.ts";
import type { ListedPlan } from "./listing.ts";
import { judgeStoredPlan, type StoredPlan } from "./stored.ts";

/** Every run reads it with the ledger, until the plan is long expired. */
const LONGEST_REASON = 2000;

const DEEDS = { rejection: "reject it", withdrawal: "withdraw an approval" };

/** Thrown to look again, because the log has gained an entry about the same plan. */
class Crossed extends Error {}

/**
 * Stops a stored plan for good, for the workspace's reason. Whoever may apply may reject, their own plan too.
 * `isNew` is false if it was rejected already, and `rejection` is then the earlier one.
 */
export async function rejectPlan(
  workspace: Workspace,
  stored: StoredPlan,
): Promise<{ rejection: Objection; isNew: boolean; hadReservation: boolean }> {
  requireRole(await workspace.trust(), "applier", "reject a plan");
  if (!workspace.options.reason?.trim()) {
    throw new PravoError("failed", {
      summary: "a rejection needs a reason",
      next: "Say with --reason what the plan's author should change.",
    });
  }
  const { objection: rejection, isNew } = await object(workspace, stored, "rejection");
  if (isNew) announcePlan(workspace, "plan.rejected", stored);
  await stored.advance((progress) => ({ ...progress, rejectedAt: rejection.sequence }));
  const hadReservation = (await releaseReservations(workspace, stored.id)).length > 0;
  return { rejection, isNew, hadReservation };
}

/** Voids every approval of this plan that the caller has given so far, wherever a copy of it may be. */
export async function logWithdrawal(workspace: Workspace, stored: StoredPlan): Promise<void> {
  requireRole(await workspace.trust(), "applier", DEEDS.withdrawal);
  await object(workspace, stored, "withdrawal");
}

/**
 * An apply that began before `head` still holds its claim, or has finished by the time that the plan is judged. One
 * that begins later comes before this entry and is seen by the guard, or comes after it and is stopped by its own.
 */
async function object(
  workspace: Workspace,
  stored: StoredPlan,
  kind: Objection["kind"],
): Promise<{ objection: Objection; isNew: boolean }> {
  const state = await workspace.state();
  requireShortReason(workspace);
  await state.prepareToWrite();
  learnSecrets(workspace.redactor, stored.plan);

  for (let before = -1; ;) {
    await state.snapshot();
    const { head } = await state.objections();
    const { sequence = 0 } = head ?? {};
    if (sequence === before) throw missingEntry(logKey(sequence + 1), state.objects);
    before = sequence;

    const claims = (await readClaims(state.objects)).map(({ data }) => data);
    const listed = await judgeStoredPlan(workspace, stored);
    const { rejection } = listed.judgement;
    if (rejection && kind === "rejection") return { objection: rejection, isNew: false };
    requireInTime(listed, claims, DEEDS[kind], workspace.now());

    const { id: plan, expires } = listed.meta;
    const { actor, command, reason } = await workspace.author();
    const said = { kind, plan, expires, actor, key: state.seal?.trust.me.key, time: state.now(), reason };
    const guard = watching(state, head, ({ data }) => {
      if (data.plan === plan) throw new Crossed();
    });
    if (!state.seal)
      await state.metaFile.update((meta) =>
        meta && !meta.hasRejections ? { ...meta, hasRejections: true } : undefined,
      );
    state.hasClaimed = true;
    try {
      const event = { ...said, txn: state.runtime.randomId(), command };
      const entry = await appendLog(state.objects, event, state.logHead, guard);
      state.seal?.memory.remember(headOf(entry));
      return { objection: { ...said, sequence: entry.data.sequence }, isNew: true };
    } catch (error) {
      if (!(error instanceof Crossed)) throw error;
    }
  }
}

function requireShortReason({ options: { reason = "" } }: Workspace): void {
  if (reason.length <= LONGEST_REASON) return;
  throw new PravoError("failed", {
    summary: `the reason is longer than ${LONGEST_REASON} characters`,
    next: "Shorten it, or give a link to the rest.",
  });
}

function requireInTime({ meta, judgement }: ListedPlan, claims: readonly Claim[], deed: string, now: number) {
  const [{ id }, { status }] = [meta, judgement];
  if (status === "applied" || status === "expired" || status === "rejected") {
    throw new PravoError("stale", {
      summary: `${id} is ${status}, so it is too late to ${deed}`,
      next: '"pravo plan list" lists the plans that can be applied.',
    });
  }
  const claim = claims.find((it) => it.kind === "apply" && it.plan === id && isLive(it, now));
  if (!claim) return;
  throw new PravoError("claimed", {
    summary: `${id} is being applied, so nobody can ${deed} now`,
    detail: describeClash({ claim, addresses: claim.exclusive }, now),
    next: `"pravo state unlock ${claim.id}" stops that apply before its next change. Then run this command again.`,
  });
}
