import { Flags } from "@oclif/core";
import { initialise } from "../../kernel/host.ts";
import { BaseCommand } from "../base-command.ts";
import { downloadProgress } from "../terminal/downloads.ts";
import { toned } from "../terminal/screen.ts";

export default class Init extends BaseCommand<typeof Init> {
  static override summary = "Install and pin the spec's providers, and write their definitions for editors";
  static override flags = {
    upgrade: Flags.boolean({
      summary: "Choose the newest versions that the spec allows",
      exclusive: ["frozen"],
    }),
    frozen: Flags.boolean({ summary: "Fail if the lock file would have to change" }),
  };

  async run(): Promise<void> {
    const options = { ...this.flags, onDownload: downloadProgress(this.screen) };
    const { created, providers } = await this.inRoot((workspace) => initialise(workspace, options));
    const pins = providers.map(
      ({ source, version }) => `  ${source.replace(/.*\//, "")} = ${source} v${version}`,
    );
    this.print([
      ...(created.length > 0
        ? ["Configuration does not load yet; generating schemas for the declared providers first."]
        : []),
      ...created.map((path) => `Created ${path}`),
      ...(pins.length > 0 ? ["Providers:", ...pins] : ["The spec imports no provider."]),
      "",
      `Commit ${["pravo.lock.json", ...created].join(" and ")}: a plan applies only to the files that it was made from.`,
      toned("green", 'pravo has been initialised. Run "pravo plan" to see what it would do.'),
    ]);
  }
}
