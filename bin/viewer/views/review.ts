import {
  count,
  examinePlan,
  holdupsOf,
  isOpen,
  listSome,
  previewPlan,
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
    holdups: (await holdupsOf(workspace, saved)).map(({ claim, addresses }) => {
      const { id, kind, actor, reason, command, plan = null, since, expires } = claim;
      return {
        id,
        kind,
        actor,
        reason: redact(reason ?? command),
        plan,
        since,
        expires,
        writes: listSome(addresses, 3),
      };
    }),
    obstacles: obstacles.map(redact),
    denials: denials.map(noticeOf),
    warnings: warnings.map(noticeOf),
    lacking: (approvals?.missing ? approvals.required : []).map(({ by, count: needed, role }) => ({
      summary: `${by} requires ${count(needed, "approval")} by the role ${role} or higher, other than the author`,
      next,
    })),
  };
}
