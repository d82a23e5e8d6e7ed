import { Flags } from "@oclif/core";
import {
  describeRequirement,
  openStoredPlan,
  type ApprovalStatus,
  type Workspace,
} from "../../../kernel/host.ts";
import { approvePlan } from "../../../plugins/approvals/commands.ts";
import { json, planId, reveal, whole } from "../../flags.ts";
import { examine, ShowingCommand } from "../../showing-command.ts";
import { confirm } from "../../terminal/confirm.ts";
import { toned } from "../../terminal/screen.ts";

export default class PlanApprove extends ShowingCommand<typeof PlanApprove> {
  static override summary = "Show a stored plan, and sign your approval of it";
  static override examples = [
    { description: "Read a plan, and sign it", command: "pravo plan approve 3f9a1c" },
  ];
  static override args = planId;
  static override flags = {
    "auto-approve": Flags.boolean({ summary: "Do not ask for confirmation, even on a terminal" }),
    ...json,
    ...reveal,
    ...whole,
  };

  async run(): Promise<void> {
    await this.inRoot(async (workspace) => {
      const stored = await openStoredPlan(workspace, this.args.id);
      const { id, digest } = stored;
      const { member, isNew } = await approvePlan(workspace, stored, async (listed) => {
        const kept = await examine(workspace, stored, listed);
        this.print([...this.linesOf(kept), ""]);
        warnIfOfNoHelp(workspace, await workspace.actor(), kept.summary?.approvals);
        if (process.stdin.isTTY && !this.flags["auto-approve"])
          await confirm(this.screen, `Approve ${id}?`, workspace.options.signal);
      });
      const outcome = isNew
        ? `Approved ${id} as ${member}.`
        : `${member} has already approved ${id}; it counts once.`;
      this.answer(
        () => ({ id, digest, approver: member }),
        () => [toned("green", outcome)],
      );
    });
  }
}

/** "Approved" alone would let an admin who is not in the group think that the plan can now go ahead. */
function warnIfOfNoHelp(workspace: Workspace, member: string, status: ApprovalStatus | undefined): void {
  const { approvers = [], unmet = [] } = status ?? {};
  if (unmet.length === 0 || approvers.includes(member)) return;
  if (unmet.some(({ candidates }) => candidates.includes(member))) return;
  const needs = [...new Set(unmet.map(describeRequirement))].join(" and ");
  workspace.warn({ summary: `this plan needs ${needs}, and that of ${member} is not one of them` });
}
