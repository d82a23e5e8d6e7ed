import type { Plugin } from "../../kernel/index.ts";
import { ApprovalStore, NAME } from "./approval-store.ts";

/** Keeps the approvals of each stored plan, and presents them when it is judged. The kernel counts them. */
export const approvals: Plugin = {
  name: NAME,
  apiVersion: 1,
  apply({ hooks }) {
    hooks.beforeApply.tapPromise(NAME, async ({ planId, trust, storage, presentApproval, warn }) => {
      if (planId === undefined || !trust) return;
      const kept = await ApprovalStore.open(storage(NAME), warn, planId);
      for (const approval of await kept.read(planId)) presentApproval(approval);
    });
    hooks.onGc.tapPromise(NAME, async ({ plan, removed, trust, storage, warn }) => {
      if (removed && trust) await (await ApprovalStore.open(storage(NAME), warn, plan.id)).clear(plan.id);
    });
  },
};
