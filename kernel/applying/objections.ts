import { PravoError } from "../model/diagnostics.ts";
import type { Workspace } from "../run/workspace.ts";
import type { LogGuard } from "../state/log.ts";
import { objectionIn, rejectionOf, watching, type Objection } from "../state/objections.ts";

/**
 * Refuses the stored plan `id`, or a copy of it, if it is rejected. The guard is for the `begin` of its apply, and
 * refuses that if anyone has objected since.
 */
export async function requireNoRejection(
  workspace: Workspace,
  id: string | undefined,
): Promise<LogGuard | undefined> {
  if (id === undefined) return undefined;
  const state = await workspace.state();
  const known = await state.objections();
  const rejection = rejectionOf(known, id);
  if (rejection) throw refusal(rejection);
  return watching(state, known.head, (entry) => {
    const objection = objectionIn(entry);
    if (objection?.plan === id) throw refusal(objection);
  });
}

function refusal({ kind, plan, actor, reason }: Objection): PravoError {
  if (kind === "withdrawal") {
    return new PravoError("refused", {
      summary: `${actor} has just withdrawn their approval of ${plan}`,
      next: "Nothing was changed. Run the command again to count the approvals that remain.",
    });
  }
  return new PravoError("refused", {
    summary: `${plan} was rejected by ${actor}: ${reason ?? ""}`,
    next: 'A rejection is final. Store a new plan with "pravo plan --store".',
  });
}
