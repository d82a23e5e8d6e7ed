import { Args } from "@oclif/core";
import { BaseCommand } from "../base-command.ts";
import { HelpPages } from "../help-pages.ts";

// package.json names this file for the class, since the bundle serves only the files of commands.
export { HelpPages };

export default class Help extends BaseCommand<typeof Help> {
  static override summary = "Explain a command, or list those of a topic";
  static override examples = [
    { description: "Read the flags and examples of a command", command: "pravo help plan approve" },
    { description: "List the commands that work on the state", command: "pravo help state" },
  ];
  static override args = { command: Args.string({ multiple: true, description: "A command or a topic" }) };

  async run(): Promise<void> {
    await new HelpPages(this.config, this.config.pjson.oclif.helpOptions).showHelp(this.args.command ?? []);
  }

  /** A name that is not found is a mistake of usage, which the launcher words. */
  protected override catch(error: Error): Promise<never> {
    return Promise.reject(error);
  }
}
