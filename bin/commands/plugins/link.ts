import { Args, Flags } from "@oclif/core";
import { BaseCommand } from "../../base-command.ts";
import { change, packageFolder } from "../../installed-plugins/installer.ts";

export default class PluginsLink extends BaseCommand<typeof PluginsLink> {
  static override summary = "Use a plugin from its folder, while you work on it";
  static override examples = [
    {
      description: "Use the plugin in a folder, as it is built there",
      command: "pravo plugins link ./limits",
    },
  ];
  static override args = { folder: Args.string({ default: ".", description: "The folder of its package" }) };
  static override flags = {
    install: Flags.boolean({ allowNo: true, summary: "Install its dependencies too, if it has a lock file" }),
  };

  async run(): Promise<void> {
    const folder = packageFolder(this.pathOf(this.args.folder));
    await change(this.config, "link", [folder, this.flags.install ? "--install" : "--no-install"]);
    // It fails if a plugin does not load.
    await this.kernel();
  }
}
