import { Args } from "@oclif/core";
import { BaseCommand } from "../../base-command.ts";
import { change, pack, sourceOf } from "../../installed-plugins/installer.ts";

export default class PluginsInstall extends BaseCommand<typeof PluginsInstall> {
  static override summary = "Install a plugin, or another version of one";
  static override description = "A plugin is trusted code: it runs with all your rights, in every root.";
  static override examples = [
    { description: "Install from a folder", command: "pravo plugins install ./limits" },
    {
      description: "Install one version from the npm registry",
      command: "pravo plugins install @example/pravo-limits@1.2.0",
    },
  ];
  static override args = {
    source: Args.string({
      required: true,
      description: "A tarball, a folder, NAME[@VERSION] in the npm registry, or a git URL",
    }),
  };

  async run(): Promise<void> {
    const { source } = this.args;
    const path = this.pathOf(source.replace(/^file:(\/\/)?/, ""));
    await change(this.config, "install", [await pack(sourceOf(source, path), this.config)]);
    // It fails if a plugin does not load.
    await this.kernel();
  }
}
