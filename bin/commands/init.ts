import { existsSync } from "node:fs";
import { Flags } from "@oclif/core";
import { initialise, type InstalledPart, type ProviderPackage } from "../../kernel/host.ts";
import { configureBackend } from "../../plugins/terraform/index.ts";
import { BaseCommand } from "../base-command.ts";
import { downloadProgress } from "../terminal/downloads.ts";
import { toned } from "../terminal/screen.ts";

const LOCK_FILE = "pravo.lock.json";

const pinLine = ({ source, version }: ProviderPackage) =>
  `  ${source.replace(/.*\//, "")} = ${source} v${version}`;

const moduleLine = ({ name, source, version }: InstalledPart) =>
  `  ${name} = ${source}${version ? ` ${version}` : ""}`;

export default class Init extends BaseCommand<typeof Init> {
  static override summary =
    "Install and pin the spec's providers and modules, and write definitions for editors";
  static override examples = [
    { description: "Prepare a root", command: "pravo init" },
    { description: "Move to newer providers and modules", command: "pravo init --upgrade" },
    { description: "In a pipeline, insist on the lock file as it is", command: "pravo init --frozen" },
  ];
  static override flags = {
    upgrade: Flags.boolean({
      summary: "Choose the newest versions that the spec allows, and pin modules anew",
      exclusive: ["frozen"],
    }),
    frozen: Flags.boolean({ summary: "Fail if the lock file would have to change" }),
    "no-state": Flags.boolean({
      summary: "Do not look in the state for providers that its records still need",
    }),
    "backend-config": Flags.string({
      helpValue: "KEY=VALUE|FILE",
      summary: "Complete the backend block of an HCL root, for this folder",
      multiple: true,
      multipleNonGreedy: true,
    }),
    reconfigure: Flags.boolean({ summary: "Forget how any earlier init completed the backend block" }),
  };

  protected override readonly mayAskPassphrase = false;

  async run(): Promise<void> {
    const options = {
      ...this.flags,
      noState: this.flags["no-state"],
      onDownload: downloadProgress(this.screen),
    };
    const { created, modules, providers, leftovers } = await this.inRoot(async (workspace) => {
      const { "backend-config": items, reconfigure } = this.flags;
      // A CUE root has nothing to forget, and pipelines pass --reconfigure to every root.
      if (items || (reconfigure && workspace.language.custodyOf))
        await configureBackend(workspace, items ?? []);
      return initialise(workspace, options);
    });
    // Nothing is installed for the provider that Terraform has built in.
    const pins = providers.filter(({ source }) => !source.startsWith("terraform.io/builtin/")).map(pinLine);
    const toCommit = [...[LOCK_FILE].filter((name) => existsSync(this.pathOf(name))), ...created];
    const reminder = `Commit ${toCommit.join(" and ")}: a plan applies only to the files that it was made from.`;
    this.print([
      ...(created.length > 0
        ? ["Configuration does not load yet; generating schemas for the declared providers first."]
        : []),
      ...created.map((path) => `Created ${path}`),
      ...(modules.length > 0 ? ["Modules:", ...modules.map(moduleLine)] : []),
      ...(pins.length > 0 ? ["Providers:", ...pins] : ["The spec needs no provider installed."]),
      ...(leftovers.length > 0 ? ["Kept for what the state may still hold:", ...leftovers.map(pinLine)] : []),
      ...(created.length > 0
        ? ["Generated the schemas. A new root does not load before this step, which is normal."]
        : []),
      "",
      ...(toCommit.length > 0 ? [reminder] : []),
      toned("green", 'pravo has been initialised. Run "pravo plan" to see what it would do.'),
    ]);
  }
}
