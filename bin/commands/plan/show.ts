import { planId, reporting } from "../../flags.ts";
import { examineStored, ShowingCommand } from "../../showing-command.ts";

export default class PlanShow extends ShowingCommand<typeof PlanShow> {
  static override summary = "Print a stored plan, and whether this checkout can apply it";
  static override examples = [
    { description: "Read a plan", command: "pravo plan show 3f9a1c" },
    { description: "Sum it up for a pull request", command: "pravo plan show 3f9a1c --markdown" },
  ];
  static override args = planId;
  static override flags = reporting;

  async run(): Promise<void> {
    this.show(await this.inRoot((workspace) => examineStored(workspace, this.args.id)), this.flags);
  }
}
