import {
  announcePlan,
  approvalStatus,
  approversOf,
  isOpen,
  judgeStoredPlan,
  mapLimited,
  planSummaryDocument,
  PravoError,
  signApproval,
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
  const trust = await workspace.trust();
  const sign = async () => signApproval(trust, stored, (await workspace.state()).now());
  // Once to refuse before the review, and again for the time of the answer.
  await sign();
  const listed = await judgeStoredPlan(workspace, stored);
  const { status, conflicts } = planSummaryDocument(listed);
  if (!isOpen(status)) {
    throw new PravoError("stale", {
      summary: `${stored.id} is ${status}, so there is nothing to approve`,
      detail: conflicts.map((conflict) => `- ${conflict}`).join("\n"),
      next: '"pravo plan list" lists the plans that can be applied.',
    });
  }
  await review?.(listed);
  const { approval, member } = await sign();
  await (await workspace.state()).prepareToWrite();
  const isNew = await (await approvalsOf(workspace, stored.id)).add(stored.id, approval);
  if (isNew) announcePlan(workspace, "plan.approved", stored);
  return { member, isNew };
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
  const trust = await workspace.trust();
  const sealed = trust && { trust, members: await trust.members(), kept: await approvalsOf(workspace, only) };

  return async (listed: ListedPlan): Promise<StoredPlanDocument> => {
    const { id, provenance, required } = listed.meta;
    const approvers =
      sealed && provenance
        ? approversOf(sealed.trust, sealed.members, provenance, await sealed.kept.read(id))
        : [];
    const approvals = approvalStatus(approvers, isOpen(listed.judgement.status) ? required : []);
    return { ...planSummaryDocument(listed), approvals };
  };
}
