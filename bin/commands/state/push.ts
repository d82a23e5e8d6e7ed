import { Args } from "@oclif/core";
import { count, pushState } from "../../../kernel/host.ts";
import { BaseCommand } from "../../base-command.ts";
import { lockTimeout } from "../../flags.ts";

const NOT_RETIRED =
  'The copy lacks whatever was written since it was pulled. If the state is moving, write nothing here yet: run "pravo state retire" in the old place, and then pull and push again.';

export default class StatePush extends BaseCommand<typeof StatePush> {
  static override summary = "Copy a folder into the state, or restore from it what is damaged there";
  static override examples = [{ description: "Restore a backup", command: "pravo state push ../backup" }];
  static override args = {
    folder: Args.string({ required: true, description: 'A local state, or what "pravo state pull" wrote' }),
  };
  static override flags = lockTimeout;

  async run(): Promise<void> {
    const { folder } = this.args;
    const { objects, location, isOfOpenState } = await this.inRoot((workspace) =>
      pushState(workspace, folder, this.flags["lock-timeout"]),
    );
    this.print([
      `Copied ${count(objects, "object")} from ${folder} to ${location}`,
      ...(isOfOpenState ? [NOT_RETIRED] : []),
    ]);
  }
}
