import { Flags } from "@oclif/core";
import { collectPlans, count, describeSpan, STALE_GRACE, type Collected } from "../../../kernel/host.ts";
import { BaseCommand } from "../../base-command.ts";
import { durationFlag, json } from "../../flags.ts";

export default class PlanGc extends BaseCommand<typeof PlanGc> {
  static override summary = "Remove the stored plans that nobody will apply";
  static override examples = [
    { description: "See what would be removed", command: "pravo plan gc --dry-run" },
    {
      description: "Also remove open plans that are over a month old",
      command: "pravo plan gc --older-than 30d",
    },
  ];
  static override flags = {
    "dry-run": Flags.boolean({ summary: "Say what would be removed, and change nothing" }),
    "older-than": durationFlag({
      summary: "Also remove plans that were not applied, and were made longer ago than this",
    }),
    ...json,
  };

  async run(): Promise<void> {
    const { "dry-run": dryRun, "older-than": olderThan } = this.flags;
    const collection = await this.inRoot((workspace) => collectPlans(workspace, { dryRun, olderThan }));
    const { removed, marked, kept } = collection;
    const later = `a collection that runs ${describeSpan(STALE_GRACE)} later removes ${marked.length === 1 ? "it" : "them"}`;
    const lines = [
      ...section(`${dryRun ? "Would remove" : "Removed"} ${count(removed.length, "stored plan")}:`, removed),
      ...section(
        `${count(marked.length, "plan")} can no longer be applied; ${dryRun ? "once marked, " : ""}${later}:`,
        marked,
      ),
      ...section(`Kept ${count(kept.length, "stored plan")}:`, kept),
    ];
    this.answer(
      () => ({ dry_run: dryRun || false, ...collection }),
      () => (lines.length > 0 ? lines : ["No stored plan is due for removal."]),
    );
  }
}

function section(title: string, plans: readonly Collected[]): string[] {
  return plans.length === 0
    ? []
    : [title, ...plans.map(({ id, author, why }) => `  ${id}  ${author.padEnd(10)} ${why}`)];
}
