import { openStoredPlan } from "../../../kernel/host.ts";
import { unapprovePlan } from "../../../plugins/approvals/commands.ts";
import { BaseCommand } from "../../base-command.ts";
import { json, planId } from "../../flags.ts";

export default class PlanUnapprove extends BaseCommand<typeof PlanUnapprove> {
  static override summary = "Withdraw your approval of a stored plan";
  static override description = "The plan keeps its other approvals, and you may approve it again.";
  static override examples = [
    {
      description: "Take an approval back",
      command: 'pravo plan unapprove plan-bba550b5 --reason "The backup failed"',
    },
  ];
  static override args = planId;
  static override flags = json;

  async run(): Promise<void> {
    await this.inRoot(async (workspace) => {
      const stored = await openStoredPlan(workspace, this.args.id);
      const { id, digest } = stored;
      const { member, wasApproved } = await unapprovePlan(workspace, stored);
      this.answer(
        () => ({ id, digest, approver: member, was_approved: wasApproved }),
        () => [
          wasApproved
            ? `Withdrew the approval of ${id} by ${member}.`
            : `${id} has no approval by ${member}. Any that ${member} gave before now stays void.`,
        ],
      );
    });
  }
}
