import { openStoredPlan, rejectPlan } from "../../../kernel/host.ts";
import { BaseCommand } from "../../base-command.ts";
import { json, planId } from "../../flags.ts";

export default class PlanReject extends BaseCommand<typeof PlanReject> {
  static override summary = "Stop a stored plan for good, and say why with --reason";
  static override description =
    "Nobody can apply or approve the plan afterwards, nor apply a file that was pulled from it. Its reservation ends. Whoever may apply may reject.";
  static override examples = [
    {
      description: "Turn a plan down",
      command: 'pravo plan reject plan-bba550b5 --reason "Take a snapshot first"',
    },
  ];
  static override args = planId;
  static override flags = json;

  async run(): Promise<void> {
    await this.inRoot(async (workspace) => {
      const stored = await openStoredPlan(workspace, this.args.id);
      const { id, digest } = stored;
      const { rejection, isNew, hadReservation } = await rejectPlan(workspace, stored);
      const { actor, time, reason = "" } = rejection;
      this.answer(
        () => ({ id, digest, rejection: { by: actor, time, reason } }),
        () => [
          isNew
            ? `Rejected ${id} as ${actor}. It can no longer be applied.`
            : `${actor} has already rejected ${id}: ${reason}`,
          ...(hadReservation ? ["Its reservation has ended."] : []),
        ],
      );
    });
  }
}
