import {
  describeRequirement,
  examinePlan,
  holdupsOf,
  isOpen,
  listSome,
  previewPlan,
  whyOutOfReach,
  type SavedPlan,
  type Workspace,
} from "../../../kernel/host.ts";
import type { Review } from "../documents.ts";
import { noticeOf } from "./notices.ts";

/** What an apply from this checkout would be told. */
export async function review(workspace: Workspace, saved: SavedPlan): Promise<Review> {
  const { redact, summary } = await examinePlan(workspace, saved);
  if (!isOpen(summary.status)) return { holdups: [], obstacles: [], denials: [], warnings: [], lacking: [] };
  const { obstacles, denials, warnings, approvals } = await previewPlan(workspace, saved);

  let next: string | undefined;
  if (saved.id === undefined) next = 'Approvals belong to a stored plan: "pravo plan --store" stores one.';
  if (!(await workspace.trust()))
    next = 'An approval is a signature, so seal the state first, with "pravo seal init".';
  return {
    holdups: (await holdupsOf(workspace, saved)).map(({ claim, addresses, over }) => {
      const { id, kind, actor, reason, command, plan = null, since, expires } = claim;
      return {
        id,
        kind,
        actor,
        reason: redact(reason ?? command),
        plan,
        since,
        expires,
        writes: listSome(over?.isTheirs ? claim.exclusive : addresses, 3),
        reliance: over
          ? `A policy of ${over.isTheirs ? "that run" : "this plan"} relies on ${listSome(over.queries)}.`
          : null,
      };
    }),
    obstacles: obstacles.map(redact),
    denials: denials.map(noticeOf),
    warnings: warnings.map(noticeOf),
    lacking: (approvals?.unmet ?? []).map((needed) => {
      const { by, count, missing, candidates } = needed;
      const rule = `${by} requires ${describeRequirement(needed)}, other than the author`;
      const some = candidates.length > missing ? `${missing} of these: ` : "";
      const whom = candidates.length > 0 ? `Ask ${some}${listSome(candidates)}.` : undefined;
      return {
        summary: `${rule}, and has ${count - missing}`,
        next: next ?? whyOutOfReach(needed) ?? whom,
      };
    }),
  };
}
