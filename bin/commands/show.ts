import { Args } from "@oclif/core";
import { planDocument } from "../../kernel/index.ts";
import { json, reveal } from "../flags.ts";
import { namesStoredPlan, readPlanFile } from "../plan-files.ts";
import { planLines } from "../render/plan.ts";
import { ShowingCommand } from "../showing-command.ts";
import { toned } from "../terminal/screen.ts";

export default class Show extends ShowingCommand<typeof Show> {
  static override summary = "Print a plan file or a stored plan";
  static override args = {
    plan: Args.string({ required: true, description: "A plan file, or the id of a stored plan" }),
  };
  static override flags = { ...json, ...reveal };

  async run(): Promise<void> {
    const typed = this.args.plan;
    if (namesStoredPlan(typed, this.pathOf(typed))) return this.showStored(typed);

    const saved = await this.inRoot((workspace) => readPlanFile(workspace, typed, this.pathOf(typed)));
    const { plan } = saved;
    const { completed, done } = await saved.progress();
    this.answer(
      () => planDocument(plan, this.reveal),
      () => [
        toned("bold", `Saved plan created ${plan.created} by "${plan.command}" (actor ${plan.actor})`),
        ...(plan.reason === undefined ? [] : [`  reason:  ${plan.reason}`]),
        ...(completed
          ? [`  applied ${completed}`]
          : done.length > 0
            ? [`  partly applied: ${done.length} done`]
            : []),
        "",
        ...planLines(plan, [], this.reveal),
      ],
    );
  }
}
