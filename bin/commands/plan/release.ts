import { releaseReservations, resolvePlanId } from "../../../kernel/host.ts";
import { BaseCommand } from "../../base-command.ts";
import { planId } from "../../flags.ts";

export default class PlanRelease extends BaseCommand<typeof PlanRelease> {
  static override summary = "End the reservation of a stored plan";
  static override examples = [
    {
      description: "Let others apply the resources that a plan has reserved",
      command: "pravo plan release 3f9a1c",
    },
  ];
  static override args = planId;

  async run(): Promise<void> {
    await this.inRoot(async (workspace) => {
      const id = await resolvePlanId(workspace, this.args.id);
      const [ended] = await releaseReservations(workspace, id);
      this.print([
        ended
          ? `Released the reservation that ${ended.actor} made for ${id}.`
          : `${id} holds no reservation.`,
      ]);
    });
  }
}
