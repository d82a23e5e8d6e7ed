import { Args, Flags } from "@oclif/core";
import { recover, type Recovery } from "../../../kernel/host.ts";
import { BaseCommand } from "../../base-command.ts";
import { json, lockTimeout, toAddresses } from "../../flags.ts";
import { warnIfUnrecorded } from "../../strays.ts";

export default class StateRecover extends BaseCommand<typeof StateRecover> {
  static override summary =
    "After a crash, record late results, and dismiss the interrupted changes that you have checked";
  static override examples = [
    { description: "See what a crash has left", command: "pravo state recover --dry-run" },
    {
      description: "Settle one resource, once you have looked at the real object",
      command: "pravo state recover aws_instance.web",
    },
  ];
  static override args = {
    address: Args.string({ description: "Just this resource, or several with commas between" }),
  };
  static override flags = {
    "dry-run": Flags.boolean({ summary: "List them, and change nothing" }),
    ...lockTimeout,
    ...json,
  };

  async run(): Promise<void> {
    const { "dry-run": dryRun, "lock-timeout": lockTimeout } = this.flags;
    const typed = this.args.address === undefined ? undefined : [this.args.address];
    const recoveries = await this.inRoot(async (workspace) => {
      const only = toAddresses(workspace, typed);
      const found = await recover(workspace, { only, dryRun, lockTimeout });
      if (only && found.length < only.length) await warnIfUnrecorded(workspace, only);
      return found;
    });
    const lines = recoveries.flatMap((item) => [
      `${item.address}: ${item.finding}`,
      `  ${outcomeOf(item, dryRun ? "Would be " : "It is ")}`,
    ]);
    this.answer(
      () => ({
        dry_run: dryRun || false,
        recovered: recoveries.map(({ address, ...rest }) => ({ addr: address, ...rest })),
      }),
      () => (lines.length > 0 ? lines : ["Nothing to recover."]),
    );
  }
}

function outcomeOf({ kind, outcome, aftermath = "" }: Recovery, lead: string): string {
  if (outcome === "adopted") return `${lead}adopted into its record.`;
  if (outcome === "left") return `${lead}left, since a claim on it still stands: see "pravo state locks".`;
  const why = kind === "late" ? "Its record has changed since. " : "";
  return `${why}${lead}dismissed. ${aftermath}`;
}
