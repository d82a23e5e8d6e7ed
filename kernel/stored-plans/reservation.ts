import { mutates } from "../model/plan/change.ts";
import type { Plan } from "../model/plan/plan.ts";
import { claim, requestOf } from "../run/claiming.ts";
import type { Workspace } from "../run/workspace.ts";
import type { Lease } from "../state/lease.ts";
import { footprintOf } from "../state/queries.ts";
import { previewed } from "../verdict/estate/asked.ts";
import { writesOf } from "../verdict/outline.ts";

/** A reservation is a claim that nobody renews: it keeps other actors off a plan's resources until it ends. */
export async function reserve(
  workspace: Workspace,
  id: string,
  plan: Plan,
  duration: number,
): Promise<Lease> {
  const changes = plan.changes.filter(mutates);
  const request = await requestOf(workspace, {
    kind: "reservation",
    exclusive: changes.flatMap(writesOf),
    // It holds nothing that the plan only reads.
    shared: [],
    queries: previewed.has(plan.changes) ? { types: [], dependents: [] } : undefined,
    writes: footprintOf(changes),
    plan: id,
  });
  return (await claim(workspace, request, duration)).lease;
}
