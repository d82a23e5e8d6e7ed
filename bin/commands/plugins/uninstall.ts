import { Args } from "@oclif/core";
import { PravoError } from "../../../kernel/host.ts";
import { BaseCommand } from "../../base-command.ts";
import { change } from "../../installed-plugins/installer.ts";
import { readInventory } from "../../installed-plugins/inventory.ts";

export default class PluginsUninstall extends BaseCommand<typeof PluginsUninstall> {
  static override summary = "Remove an installed or linked plugin, even one that does not load";
  static override examples = [
    {
      description: "Remove a plugin by the name of its package",
      command: "pravo plugins uninstall @example/pravo-limits",
    },
  ];
  static override args = {
    package: Args.string({ required: true, description: "The name of its package, or the linked folder" }),
  };

  async run(): Promise<void> {
    const typed = this.args.package;
    const { packages } = readInventory(this.config.dataDir);
    const found =
      packages.find(({ name }) => name === typed) ??
      packages.find(({ folder }) => folder === this.pathOf(typed));
    if (!found) {
      throw new PravoError("failed", {
        summary: `no package named ${typed} is installed`,
        next:
          packages.length > 0 ? `Name one of: ${packages.map(({ name }) => name).join(", ")}.` : undefined,
      });
    }
    await change(this.config, "uninstall", [found.name]);
  }
}
