import { Args, Flags } from "@oclif/core";
import { toJson } from "../../kernel/host.ts";
import { terraformPlan } from "../../plugins/terraform/index.ts";
import { reporting } from "../flags.ts";
import { namesStoredPlan, openPlan, readPlanFile } from "../plan-files.ts";
import { savedHeader } from "../render/stored-plans.ts";
import { examineStored, ShowingCommand } from "../showing-command.ts";

export default class Show extends ShowingCommand<typeof Show> {
  static override summary = "Print a plan file or a stored plan";
  static override args = {
    plan: Args.string({ required: true, description: "A plan file, or the id of a stored plan" }),
  };
  static override flags = {
    ...reporting,
    "terraform-json": Flags.boolean({
      summary: "Print the plan in Terraform's JSON format",
      exclusive: ["json", "markdown"],
    }),
  };

  async run(): Promise<void> {
    const typed = this.args.plan;
    const path = this.pathOf(typed);
    if (this.flags["terraform-json"]) {
      const document = await this.inRoot(async (workspace) =>
        terraformPlan(workspace, (await openPlan(workspace, typed, path)).plan, this.reveal),
      );
      this.print([toJson(document)]);
      return;
    }
    const kept = await this.inRoot(async (workspace) => {
      if (namesStoredPlan(typed, path)) return examineStored(workspace, typed);
      const saved = await readPlanFile(workspace, typed, path);
      return { plan: saved.plan, about: savedHeader(saved.plan, await saved.progress()) };
    });
    this.show(kept, this.flags);
  }
}
