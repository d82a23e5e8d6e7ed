import { Args, Flags } from "@oclif/core";
import { forget, listSome, recordedIn } from "../../../kernel/host.ts";
import { BaseCommand } from "../../base-command.ts";
import { lockTimeout, toAddresses } from "../../flags.ts";

const MOST_NAMED = 50;

export default class StateRm extends BaseCommand<typeof StateRm> {
  static override summary = "Forget a resource, and leave the real object as it is";
  static override examples = [
    { description: "See what would be forgotten", command: "pravo state rm module.legacy --dry-run" },
    {
      description: "Forget one resource",
      command: 'pravo state rm aws_s3_bucket.logs --reason "Moved to another root"',
    },
  ];
  static override args = {
    address: Args.string({
      required: true,
      description: "The resource, group or module, or several with commas between",
    }),
  };
  static override flags = {
    "dry-run": Flags.boolean({ summary: "List what would be forgotten, and change nothing" }),
    ...lockTimeout,
  };

  async run(): Promise<void> {
    await this.inRoot(async (workspace) => {
      const typed = toAddresses(workspace, [this.args.address]) ?? [];
      const { "dry-run": dryRun, "lock-timeout": timeout } = this.flags;
      const addresses = await recordedIn(workspace, typed, dryRun);
      if (dryRun) {
        this.print(addresses.map((address) => `Would remove ${address}`));
        return;
      }
      const txn = await forget(workspace, addresses, timeout);
      this.print([
        `Removed ${listSome(addresses, MOST_NAMED)} from the state; nothing real was destroyed. [txn ${txn}]`,
      ]);
    });
  }
}
