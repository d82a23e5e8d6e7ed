import { Flags } from "@oclif/core";
import { driftDocument, makePlan, partialDocument } from "../../../kernel/host.ts";
import { BaseCommand } from "../../base-command.ts";
import { noWrite, parallelism, reporting, targets, toTargets } from "../../flags.ts";
import { driftLines, goneNotes } from "../../render/drift.ts";
import { partialNotes } from "../../render/plan.ts";
import { driftMarkdown } from "../../render/markdown/drift.ts";

export default class Drift extends BaseCommand<typeof Drift> {
  static override summary = "Read the real objects, and report those that changed outside pravo";
  static override description = "Exits 0 without drift, 2 with drift, and 1 if anything could not be read.";
  static override examples = [
    { description: "Read every object", command: "pravo drift" },
    { description: "Read the 500 that were read longest ago", command: "pravo drift --limit 500" },
  ];
  static override flags = {
    due: Flags.boolean({ summary: "Read only the records that are past their refresh age" }),
    limit: Flags.integer({
      min: 1,
      helpValue: "N",
      summary: "Read at most this many, the oldest first",
      exclusive: ["target", "exclude"],
    }),
    ...targets,
    ...noWrite,
    ...parallelism,
    ...reporting,
  };

  async run(): Promise<void> {
    const { due, limit, chdir } = this.flags;
    const plan = await this.inRoot(async (workspace) => {
      const made = await makePlan(workspace, {
        refresh: { due, limit },
        ...toTargets(workspace, this.flags),
        noWrite: this.flags["no-write"],
        advisory: true,
      });
      for (const warning of made.warnings) workspace.warn(warning);
      this.progress.notify(partialNotes(made));
      return made;
    });

    const report = driftDocument(plan, this.reveal);
    // Scripts read the piped report line by line, so only a terminal gets more.
    const hints = this.screen.isLive ? goneNotes(report) : [];
    this.answer(
      () => ({ time: plan.created, root: chdir ?? ".", ...report, partial: partialDocument(plan) }),
      () =>
        this.flags.markdown
          ? driftMarkdown(report, plan.stats, this.reveal, chdir, plan.inputs.workspace)
          : [...driftLines(report, plan.stats, this.reveal), ...hints],
    );
    if (report.drifted.length > 0) process.exitCode = 2;
  }
}
