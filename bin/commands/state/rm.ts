import { Args } from "@oclif/core";
import { forget } from "../../../kernel/host.ts";
import { BaseCommand } from "../../base-command.ts";
import { lockTimeout, toAddresses } from "../../flags.ts";

export default class StateRm extends BaseCommand<typeof StateRm> {
  static override summary = "Forget a resource, and leave the real object as it is";
  static override args = {
    address: Args.string({ required: true, description: "The resource, or several with commas between" }),
  };
  static override flags = lockTimeout;

  async run(): Promise<void> {
    await this.inRoot(async (workspace) => {
      const addresses = toAddresses(workspace, [this.args.address]) ?? [];
      const txn = await forget(workspace, addresses, this.flags["lock-timeout"]);
      this.print([
        `Removed ${addresses.join(", ")} from the state; nothing real was destroyed. [txn ${txn}]`,
      ]);
    });
  }
}
