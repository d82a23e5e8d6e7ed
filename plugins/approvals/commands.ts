import {
  announcePlan,
  approversOf,
  countApprovals,
  digestOf,
  isOpen,
  judgeStoredPlan,
  logWithdrawal,
  mapLimited,
  panelsOf,
  planSummaryDocument,
  PravoError,
  signApproval,
  type Approval,
  type ListedPlan,
  type StoredPlan,
  type StoredPlanDocument,
  type Workspace,
} from "../../kernel/host.ts";
import { ApprovalStore, NAME } from "./approval-store.ts";

async function approvalsOf(workspace: Workspace, only?: string): Promise<ApprovalStore> {
  return ApprovalStore.open(await workspace.storageOf(NAME), (summary) => workspace.warn({ summary }), only);
}

/** Signs a stored plan as the caller. `review` comes once nothing else stands in the way, and may throw. */
export async function approvePlan(
  workspace: Workspace,
  stored: StoredPlan,
  review?: (listed: ListedPlan) => Promise<void>,
): Promise<{ member: string; isNew: boolean }> {
  const state = await workspace.state();
  const sign = async () => signApproval((await panelsOf(workspace))?.(stored.id), stored, state.now());
  let listed = await judgeStoredPlan(workspace, stored);
  // Once to refuse before the review, and again for the time of the answer.
  await sign();
  requireOpen(listed);
  if (review) {
    await review(listed);
    listed = await judgeStoredPlan(workspace, stored);
    requireOpen(listed);
  }
  const approval = await sign();
  await state.prepareToWrite();

  const kept = await approvalsOf(workspace, stored.id);
  const earlier = await kept.readOf(stored.id, approval.key);
  const isNew =
    (await weightOf(workspace, stored, earlier)) !== (await weightOf(workspace, stored, approval));
  await kept.put(stored.id, approval);
  if (isNew) announcePlan(workspace, "plan.approved", stored);
  return { member: await workspace.actor(), isNew };
}

function requireOpen(listed: ListedPlan): void {
  const { id, status, conflicts, rejection } = planSummaryDocument(listed);
  if (isOpen(status)) return;
  const reasons = rejection ? [`${rejection.by}: ${rejection.reason}`] : conflicts;
  throw new PravoError("stale", {
    summary: `${id} is ${status}, so there is nothing to approve`,
    detail: reasons.map((reason) => `- ${reason}`).join("\n"),
    next: '"pravo plan list" lists the plans that can be applied.',
  });
}

/** A digest of the role and groups that an approval counts for. Undefined if it does not count. */
async function weightOf(
  workspace: Workspace,
  { id, provenance, plan: { created } }: StoredPlan,
  approval: Approval | undefined,
) {
  const panel = approval && (await panelsOf(workspace))?.(id);
  const [approver] = panel ? approversOf(panel, { provenance, created }, [approval]) : [];
  return approver && digestOf([approver.role, approver.groups ?? []]);
}

/**
 * Withdraws the caller's approval. It is logged even if the state shows none that counts, which `wasApproved` tells:
 * someone may have taken the approval away, to put it back later.
 */
export async function unapprovePlan(
  workspace: Workspace,
  stored: StoredPlan,
): Promise<{ member: string; wasApproved: boolean }> {
  const trust = await workspace.trust();
  if (!trust) {
    throw new PravoError("failed", {
      summary: "this state is not sealed, so it has no approvals to withdraw",
      next: `To stop the plan, run "pravo plan reject ${stored.id} --reason TEXT".`,
    });
  }
  const { name, key } = trust.me;
  await (await workspace.state()).snapshot();
  const kept = await approvalsOf(workspace, stored.id);
  const wasApproved = (await weightOf(workspace, stored, await kept.readOf(stored.id, key))) !== undefined;
  await logWithdrawal(workspace, stored);
  if (wasApproved) announcePlan(workspace, "plan.unapproved", stored);
  await kept.remove(stored.id, key);
  return { member: name, wasApproved };
}

/** Each plan's summary, with who has approved it and what was asked for when it was stored. */
export async function describePlans(
  workspace: Workspace,
  listed: readonly ListedPlan[],
): Promise<StoredPlanDocument[]> {
  return listed.length === 0 ? [] : mapLimited(listed, await describer(workspace));
}

export async function describePlan(workspace: Workspace, listed: ListedPlan): Promise<StoredPlanDocument> {
  return (await describer(workspace, listed.meta.id))(listed);
}

async function describer(workspace: Workspace, only?: string) {
  const panelOf = await panelsOf(workspace);
  const kept = panelOf && (await approvalsOf(workspace, only));

  return async (listed: ListedPlan): Promise<StoredPlanDocument> => {
    const { meta, judgement } = listed;
    const { id, provenance, created } = meta;
    const presented = (await kept?.read(id)) ?? [];
    const required = isOpen(judgement.status) ? (meta.required ?? []) : [];
    const { approvals } = countApprovals(panelOf?.(id), { id, provenance, created }, presented, required);
    return { ...planSummaryDocument(listed), approvals };
  };
}
