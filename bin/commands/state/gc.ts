import { Flags } from "@oclif/core";
import { collectHistory, count } from "../../../kernel/host.ts";
import { BaseCommand } from "../../base-command.ts";
import { json } from "../../flags.ts";

export default class StateGc extends BaseCommand<typeof StateGc> {
  static override summary = "Remove expired revisions from the history, and scrub secrets from the rest";
  static override examples = [
    { description: "See how much would be removed", command: "pravo state gc --dry-run" },
  ];
  static override flags = {
    "dry-run": Flags.boolean({ summary: "Say how much would be removed, and change nothing" }),
    ...json,
  };

  async run(): Promise<void> {
    const dryRun = this.flags["dry-run"] || false;
    const collection = await this.inRoot((workspace) => collectHistory(workspace, { dryRun }));
    const { removed, kept, scrubbed } = collection;
    this.answer(
      () => ({ dry_run: dryRun, ...collection }),
      () => [
        `${dryRun ? "Would remove" : "Removed"} ${count(removed, "file")} of earlier revisions, leaving ${kept}.`,
        ...(scrubbed > 0 ? [`Scrubbed secrets from ${count(scrubbed, "file")}.`] : []),
      ],
    );
  }
}
