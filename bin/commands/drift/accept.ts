import { Args } from "@oclif/core";
import { acceptDrift } from "../../../kernel/host.ts";
import { BaseCommand } from "../../base-command.ts";
import { lockTimeout, toAddresses } from "../../flags.ts";
import { acceptanceLines } from "../../render/drift.ts";

export default class DriftAccept extends BaseCommand<typeof DriftAccept> {
  static override summary = "Take a drifted object as it is now, and log who did";
  static override description =
    "It changes no real object. If the spec asks for something else, that becomes a pending change.";
  static override examples = [
    {
      description: "Keep a change that was made by hand",
      command: 'pravo drift accept aws_instance.web --reason "Resized in the incident"',
    },
  ];
  static override args = {
    address: Args.string({ required: true, multiple: true, description: "The resources" }),
  };
  static override flags = lockTimeout;

  async run(): Promise<void> {
    await this.inRoot(async (workspace) => {
      const addresses = toAddresses(workspace, this.args.address) ?? [];
      const acceptance = await acceptDrift(workspace, addresses, { lockTimeout: this.flags["lock-timeout"] });
      this.print(acceptanceLines(addresses, acceptance, this.reveal));
    });
  }
}
