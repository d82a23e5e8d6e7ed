import { PravoError } from "../model/diagnostics.ts";
import { requireRole } from "../ports/trust.ts";
import { releaseReservations } from "../run/claiming.ts";
import { announcePlan } from "../run/observers.ts";
import type { Workspace } from "../run/workspace.ts";
import { describeClash, isLive, readClaims } from "../state/claims.ts";
import { appendLog, headOf, type LogEntry } from "../state/log.ts";
import { watching, type Objection } from "../state/objections.ts";
import { judgeStoredPlan, type StoredPlan } from "./stored.ts";

const LONGEST_REASON = 2000;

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
  requireRole(await workspace.trust(), "applier", "withdraw an approval");
  await object(workspace, stored, "withdrawal");
}

/** An apply that has begun holds its claim or has noted its progress. One that has not will find this entry. */
async function object(
  workspace: Workspace,
  stored: StoredPlan,
  kind: Objection["kind"],
): Promise<{ objection: Objection; isNew: boolean }> {
  const state = await workspace.state();
  const { id } = stored;
  const { actor, command, reason } = await workspace.author();
  if (reason !== undefined && reason.length > LONGEST_REASON) {
    throw new PravoError("failed", {
      summary: `the reason is longer than ${LONGEST_REASON} characters`,
      next: "Shorten it, or give a link to the rest.",
    });
  }
  await state.prepareToWrite();

  await state.snapshot();
  const { head } = await state.objections();
  const runs = (await readClaims(state.objects)).map(({ data }) => data);
  const { meta, judgement } = await judgeStoredPlan(workspace, stored);
  const { status, rejection } = judgement;
  if (rejection && kind === "rejection") return { objection: rejection, isNew: false };

  const what = kind === "rejection" ? "reject it" : "withdraw an approval";
  const claim = runs.find((run) => run.kind === "apply" && run.plan === id && isLive(run, workspace.now()));
  if (claim) {
    throw new PravoError("claimed", {
      summary: `${id} is being applied, so nobody can ${what} now`,
      detail: describeClash({ claim, addresses: claim.exclusive }, workspace.now()),
      next: `"pravo state unlock ${claim.id}" stops that apply before its next change. Then run this command again.`,
    });
  }
  if (status === "applied" || status === "expired" || status === "rejected") {
    throw new PravoError("stale", {
      summary: `${id} is ${status}, so it is too late to ${what}`,
      next: '"pravo plan list" lists the plans that can be applied.',
    });
  }

  const said = {
    kind,
    plan: id,
    expires: meta.expires,
    actor,
    key: state.seal?.trust.me.key,
    time: state.now(),
    reason,
  };
  const guard = watching(state, head, (entry: LogEntry) => {
    if (entry.plan === id) throw new Crossed();
  });
  try {
    state.hasClaimed = true;
    const event = { ...said, txn: state.runtime.randomId(), command };
    const entry = await appendLog(state.objects, event, state.logHead, guard);
    state.seal?.memory.remember(headOf(entry));
    return { objection: { ...said, sequence: entry.data.sequence }, isNew: true };
  } catch (error) {
    if (!(error instanceof Crossed)) throw error;
    if ((await state.snapshot().then(() => state.objections())).head?.hash === head?.hash)
      throw unreadableLog(id);
    return object(workspace, stored, kind);
  }
}

function unreadableLog(id: string): PravoError {
  return new PravoError("bad-state", {
    summary: `the log has a gap before its latest entry about ${id}`,
    next: '"pravo state verify" lists all that is wrong. Restore it from a backup, as with "pravo state push".',
  });
}
