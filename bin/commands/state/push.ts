import { Args } from "@oclif/core";
import { count, pushState } from "../../../kernel/host.ts";
import { BaseCommand } from "../../base-command.ts";
import { lockTimeout } from "../../flags.ts";

export default class StatePush extends BaseCommand<typeof StatePush> {
  static override summary = "Copy a folder into the state, or restore from it what is damaged there";
  static override examples = [{ description: "Restore a backup", command: "pravo state push ../backup" }];
  static override args = {
    folder: Args.string({ required: true, description: 'A local state, or what "pravo state pull" wrote' }),
  };
  static override flags = lockTimeout;

  async run(): Promise<void> {
    const { folder } = this.args;
    const { objects, location } = await this.inRoot((workspace) =>
      pushState(workspace, folder, this.flags["lock-timeout"]),
    );
    this.print([`Copied ${count(objects, "object")} from ${folder} to ${location}`]);
  }
}
