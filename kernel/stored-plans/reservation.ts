import { mutates } from "../model/plan/change.ts";
import type { Plan } from "../model/plan/plan.ts";
import { claim, requestOf } from "../run/claiming.ts";
import type { Workspace } from "../run/workspace.ts";
import type { Lease } from "../state/lease.ts";
import { writesOf } from "../verdict/outline.ts";

/** A reservation is a claim that nobody renews: it keeps other actors off a plan's resources until it ends. */
export async function reserve(
  workspace: Workspace,
  id: string,
  plan: Plan,
  duration: number,
): Promise<Lease> {
  const exclusive = plan.changes.filter(mutates).flatMap(writesOf);
  const request = await requestOf(workspace, { kind: "reservation", exclusive, shared: [], plan: id });
  return (await claim(workspace, request, duration)).lease;
}
