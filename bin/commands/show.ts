import { Args, Flags } from "@oclif/core";
import { PravoError, toJson } from "../../kernel/host.ts";
import { terraformPlan, terraformState } from "../../plugins/terraform/index.ts";
import { reporting } from "../flags.ts";
import { namesStoredPlan, openPlan, readPlanFile } from "../plan-files.ts";
import { savedHeader } from "../render/stored-plans.ts";
import { examineStored, ShowingCommand } from "../showing-command.ts";

export default class Show extends ShowingCommand<typeof Show> {
  static override summary = "Print a plan file or a stored plan, or the state in Terraform's format";
  static override examples = [
    { description: "Read a plan file", command: "pravo show app.plan" },
    {
      description: "Give it to a tool that reads Terraform's plans",
      command: "pravo show app.plan --terraform-json > plan.json",
    },
  ];
  static override args = {
    plan: Args.string({ description: "A plan file, or the id of a stored plan" }),
  };
  static override flags = {
    ...reporting,
    "terraform-json": Flags.boolean({
      summary: "Print the plan, or else the state, in Terraform's JSON format",
      exclusive: ["json", "markdown"],
    }),
  };

  async run(): Promise<void> {
    const typed = this.args.plan;
    if (typed === undefined) return this.#showState();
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

  async #showState(): Promise<void> {
    if (!this.flags["terraform-json"])
      throw new PravoError("failed", {
        summary: "show needs a plan file, or the id of a stored plan",
        next: 'For the state, run "pravo state list" and "pravo state show ADDR", or "pravo show -json".',
      });
    this.print([toJson(await this.inRoot((workspace) => terraformState(workspace, this.reveal)))]);
  }
}
