import {
  approvalStatus,
  approversOf,
  isOpen,
  judgeStoredPlan,
  mapLimited,
  planSummaryDocument,
  PravoError,
  signApproval,
} from "../../kernel/index.ts";
import type { ListedPlan, Plugin, StoredPlan, StoredPlanDocument, Workspace } from "../../kernel/index.ts";
import { Ledger } from "./ledger.ts";

const NAME = "approvals";

/** Keeps the approvals of each stored plan, and presents them when it is judged. The kernel counts them. */
export const approvals: Plugin = {
  name: NAME,
  apiVersion: 1,
  apply({ hooks }) {
    hooks.beforeApply.tapPromise(NAME, async ({ planId, trust, storage, presentApproval, warn }) => {
      if (planId === undefined || !trust) return;
      const ledger = await Ledger.open(storage(NAME), warn, planId);
      for (const approval of await ledger.read(planId)) presentApproval(approval);
    });
    hooks.onGc.tapPromise(NAME, async ({ plan, removed, trust, storage, warn }) => {
      if (removed && trust) await (await Ledger.open(storage(NAME), warn, plan.id)).clear(plan.id);
    });
  },
};

async function ledgerOf(workspace: Workspace, only?: string): Promise<Ledger> {
  return Ledger.open(await workspace.storageOf(NAME), (summary) => workspace.warn({ summary }), only);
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
  return { member, isNew: await (await ledgerOf(workspace, stored.id)).add(stored.id, approval) };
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
  const sealed = trust && { trust, members: await trust.members(), ledger: await ledgerOf(workspace, only) };

  return async (listed: ListedPlan): Promise<StoredPlanDocument> => {
    const { id, provenance, required } = listed.meta;
    const approvers =
      sealed && provenance
        ? approversOf(sealed.trust, sealed.members, provenance, await sealed.ledger.read(id))
        : [];
    const approvals = approvalStatus(approvers, isOpen(listed.judgement.status) ? required : []);
    return { ...planSummaryDocument(listed), approvals };
  };
}
