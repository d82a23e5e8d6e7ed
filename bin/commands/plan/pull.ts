import { Args } from "@oclif/core";
import { openStoredPlan } from "../../../kernel/host.ts";
import { BaseCommand } from "../../base-command.ts";
import { planId } from "../../flags.ts";
import { writePlanFile } from "../../plan-files.ts";
import { howToApply } from "../../render/stored-plans.ts";

export default class PlanPull extends BaseCommand<typeof PlanPull> {
  static override summary = "Write a stored plan to a plan file";
  static override examples = [
    { description: "Save a stored plan as a file", command: "pravo plan pull 3f9a1c app.plan" },
  ];
  static override args = {
    ...planId,
    file: Args.string({ required: true, description: "The file to write" }),
  };

  async run(): Promise<void> {
    const { file } = this.args;
    await this.inRoot(async (workspace) => {
      const stored = await openStoredPlan(workspace, this.args.id);
      const progress = await stored.progress();
      await writePlanFile(workspace, file, this.pathOf(file), stored.plan, progress);
      const wrote = `Wrote ${stored.id} to ${file}.`;
      const isRejected = progress.rejectedAt !== undefined;
      this.print(isRejected ? [`${wrote} It was rejected, and cannot be applied.`] : howToApply(wrote, file));
    });
  }
}
