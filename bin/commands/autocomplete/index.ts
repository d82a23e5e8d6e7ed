import { Args, Flags } from "@oclif/core";
import { BaseCommand } from "../../base-command.ts";
import { shellOf, SHELLS, writeScripts } from "../../completion/plugin.ts";

export default class Autocomplete extends BaseCommand<typeof Autocomplete> {
  static override summary = "Set up the Tab key to complete commands and flags in your shell";
  static override examples = [
    {
      description: "Write the scripts, and print the line that loads them",
      command: "pravo autocomplete bash",
    },
    {
      description: "Write them anew, after an upgrade of pravo",
      command: "pravo autocomplete --refresh-cache",
    },
  ];
  static override args = {
    shell: Args.string({ options: [...SHELLS], description: "By default, your own" }),
  };
  static override flags = {
    "refresh-cache": Flags.boolean({ char: "r", summary: "Only write the scripts, and print nothing" }),
  };

  async run(): Promise<void> {
    if (this.flags["refresh-cache"]) await writeScripts(this.config, "autocomplete:create");
    else await writeScripts(this.config, "autocomplete", [shellOf(this.config, this.args.shell)]);
  }
}
