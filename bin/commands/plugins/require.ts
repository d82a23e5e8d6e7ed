import { Args } from "@oclif/core";
import { requirePlugin, toJson } from "../../../kernel/host.ts";
import { BaseCommand } from "../../base-command.ts";
import { json } from "../../flags.ts";
import { COMMIT_PIN } from "../../render/seal.ts";

export default class PluginsRequire extends BaseCommand<typeof PluginsRequire> {
  static override summary = "Keep a plugin's name and settings in the state, where they bind every checkout";
  static override description =
    "The settings are those that the spec gives the plugin now, and may hold no secret. Run it again to store new ones.";
  static override examples = [
    {
      description: "Make a freeze hold, whatever a branch does to the spec",
      command: 'pravo plugins require freeze --reason "Year-end freeze"',
    },
  ];
  static override args = {
    name: Args.string({ required: true, description: 'A name that "pravo plugins" lists after "registers"' }),
  };
  static override flags = json;

  async run(): Promise<void> {
    const { name } = this.args;
    const [{ outcome, settings }, trust] = await this.inRoot(
      async (workspace) => [await requirePlugin(workspace, name), await workspace.trust()] as const,
    );
    const said = outcome === "unchanged" ? "already requires" : "now requires";
    this.answer(
      () => ({ plugin: name, outcome, settings }),
      () => [
        `The state ${said} ${name}, with the settings ${toJson(settings)}`,
        ...(trust ? [COMMIT_PIN] : []),
      ],
    );
  }
}
