import { Args } from "@oclif/core";
import { openStoredPlan } from "../../../kernel/host.ts";
import { BaseCommand } from "../../base-command.ts";
import { planId } from "../../flags.ts";
import { writePlanFile } from "../../plan-files.ts";
import { howToApply } from "../../render/stored-plans.ts";

export default class PlanPull extends BaseCommand<typeof PlanPull> {
  static override summary = "Write a stored plan to a plan file";
  static override args = {
    ...planId,
    file: Args.string({ required: true, description: "The file to write" }),
  };

  async run(): Promise<void> {
    const { file } = this.args;
    await this.inRoot(async (workspace) => {
      const stored = await openStoredPlan(workspace, this.args.id);
      await writePlanFile(workspace, file, this.pathOf(file), stored.plan, await stored.progress());
      this.print(howToApply(`Wrote ${stored.id} to ${file}.`, file));
    });
  }
}
