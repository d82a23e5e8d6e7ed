import { Args } from "@oclif/core";
import { unrequirePlugin } from "../../../kernel/host.ts";
import { BaseCommand } from "../../base-command.ts";
import { json } from "../../flags.ts";
import { COMMIT_PIN } from "../../render/seal.ts";

export default class PluginsUnrequire extends BaseCommand<typeof PluginsUnrequire> {
  static override summary = "Stop requiring a plugin in the state. It need not be installed";
  static override examples = [
    { description: "End a freeze", command: 'pravo plugins unrequire freeze --reason "The freeze is over"' },
  ];
  static override args = {
    name: Args.string({ required: true, description: 'A name that "pravo plugins" lists as required' }),
  };
  static override flags = json;

  async run(): Promise<void> {
    const { name } = this.args;
    const trust = await this.inRoot(async (workspace) => {
      await unrequirePlugin(workspace, name);
      return workspace.trust();
    });
    this.answer(
      () => ({ plugin: name, outcome: "removed" }),
      () => [
        `The state no longer requires ${name}. Where it is installed, it runs with the spec's settings.`,
        ...(trust ? [COMMIT_PIN] : []),
      ],
    );
  }
}
