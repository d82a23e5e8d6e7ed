import type { Diagnostic } from "../model/diagnostics.ts";
import type { Plan } from "../model/plan/plan.ts";
import type { Approval } from "../ports/trust.ts";
import type { Workspace } from "../run/workspace.ts";
import type { Consent } from "../state/account.ts";
import { approversOf, eligibleFor, isAuthentic, STORE_AGAIN, type Panel } from "./approvals.ts";
import { approvalStatus, shortfalls, type ApprovalStatus, type Requirement } from "./requirements.ts";
import type { SavedPlan } from "./saved-plan.ts";

export interface Count {
  readonly approvals: ApprovalStatus;
  /** For the log. */
  readonly consents: readonly Consent[];
  /** The approvals that it still needs. */
  readonly lacking: readonly Diagnostic[];
}

/** Gives the panel of any stored plan, or of one with no id. Undefined if the state is not sealed. */
export async function panelsOf(workspace: Workspace): Promise<((id?: string) => Panel) | undefined> {
  const trust = await workspace.trust();
  if (!trust) return undefined;
  const [members, { objections }] = await Promise.all([
    trust.members(),
    (await workspace.state()).objections(),
  ]);
  return (id) => ({ trust, members, objections: objections.filter(({ plan }) => plan === id) });
}

/** Verifies what was presented, and counts it against what was required. */
export function countApprovals(
  panel: Panel | undefined,
  plan: Pick<SavedPlan, "id" | "provenance"> & Pick<Plan, "created" | "for">,
  presented: readonly Approval[],
  required: readonly Requirement[],
): Count {
  const { id, provenance } = plan;
  const consents = panel ? approversOf(panel, plan, presented) : [];
  const approvals = approvalStatus(
    consents,
    required,
    panel && eligibleFor(panel, provenance ?? { for: plan.for }),
  );
  const lacking = shortfalls(approvals, { isSealed: panel !== undefined, id });
  if (lacking.length === 0 || !panel || !provenance || isAuthentic(panel, provenance))
    return { approvals, consents, lacking };
  const next = `No approval of it can count. ${STORE_AGAIN}`;
  return { approvals, consents, lacking: lacking.map((shortfall) => ({ ...shortfall, next })) };
}
