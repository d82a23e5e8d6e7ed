import { claim, requestOf } from "../claiming.ts";
import { mutates } from "../model/change.ts";
import { requireRole } from "../ports/trust.ts";
import { readClaims, type Claim } from "../state/claims.ts";
import type { Lease } from "../state/lease.ts";
import type { Workspace } from "../workspace.ts";
import type { Plan } from "./plan.ts";
import { writesOf } from "./status.ts";

/** A reservation is a claim that nobody renews: it keeps other actors off a plan's resources until it ends. */
export async function reserve(
  workspace: Workspace,
  id: string,
  plan: Plan,
  duration: number,
): Promise<Lease> {
  const exclusive = plan.changes.filter(mutates).flatMap(writesOf);
  return claim(
    workspace,
    await requestOf(workspace, { kind: "reservation", exclusive, shared: [], plan: id }),
    duration,
  );
}

/** Ends the reservations of a stored plan, and returns them. */
export async function releaseReservations(workspace: Workspace, id: string): Promise<Claim[]> {
  const { objects } = await workspace.state();
  requireRole(await workspace.trust(), "writer", "end a reservation");
  const reservations = (await readClaims(objects)).filter(
    ({ data }) => data.kind === "reservation" && data.plan === id,
  );
  for (const reservation of reservations) await objects.remove(reservation);
  return reservations.map(({ data }) => data);
}
