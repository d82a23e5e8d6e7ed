import { Args } from "@oclif/core";
import { count, pullState } from "../../../kernel/host.ts";
import { BaseCommand } from "../../base-command.ts";

export default class StatePull extends BaseCommand<typeof StatePull> {
  static override summary = "Copy the state, with its plans and its log, to a folder";
  static override examples = [{ description: "Make a backup", command: "pravo state pull ../backup" }];
  static override args = {
    folder: Args.string({ required: true, description: "Empty, or an earlier copy of this state" }),
  };

  async run(): Promise<void> {
    const { folder } = this.args;
    const { objects, location } = await this.inRoot((workspace) => pullState(workspace, folder));
    this.print([`Copied ${count(objects, "object")} from ${location} to ${folder}`]);
  }
}
