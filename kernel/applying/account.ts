import { specHashOf } from "../checkout/declarations.ts";
import { checkoutOf, memoryOf } from "../checkout/opening.ts";
import type { Address } from "../model/address.ts";
import type { ApprovalStatus } from "../plans/approvals.ts";
import type { SavedPlan } from "../plans/plan.ts";
import type { Account } from "../state/log.ts";
import type { Snapshot } from "../state/snapshot.ts";
import type { Workspace } from "../workspace.ts";

/** What the log says of an apply that may write these addresses. The folder notes that it has held this spec. */
export async function accountFor(
  workspace: Workspace,
  { plan }: SavedPlan,
  { approvers }: ApprovalStatus,
  written: ReadonlySet<Address>,
  snapshot: Snapshot,
): Promise<Account> {
  const spec = specHashOf(plan.inputs);
  const checkout = await checkoutOf(workspace);
  const memory = checkout && (await memoryOf(workspace, checkout, snapshot));
  memory?.holdSpec(spec);
  await memory?.save();

  // Whoever stored the plan wrote these, and a malformed one would leave the log unreadable.
  const declarations = Object.entries(plan.declarations ?? {}).filter(
    ([address, hash]: [string, unknown]) =>
      written.has(address as Address) && (hash === null || typeof hash === "string"),
  );
  return {
    approvers: approvers.length > 0 ? approvers : undefined,
    spec,
    declarations: Object.fromEntries(declarations),
  };
}
