import { Args } from "@oclif/core";
import { count, listSome } from "../../../kernel/host.ts";
import { exportTfstate } from "../../../plugins/terraform/index.ts";
import { BaseCommand } from "../../base-command.ts";
import { json } from "../../flags.ts";

export default class StateExportTfstate extends BaseCommand<typeof StateExportTfstate> {
  static override summary = "Write the state in the format of Terraform and OpenTofu";
  static override examples = [
    {
      description: "Write a state for Terraform to take back",
      command: "pravo state export-tfstate exported.tfstate",
    },
  ];
  static override args = { file: Args.string({ required: true, description: "The file to write" }) };
  static override flags = json;

  async run(): Promise<void> {
    const name = this.args.file;
    const report = await this.inRoot((workspace) =>
      exportTfstate(workspace, { name, path: this.pathOf(name) }),
    );
    const { resources, outputs, backup } = report;
    const named = resources.filter(({ imported }) => !imported);
    const guarded = resources.filter((each) => each.protected).map(({ terraform }) => terraform);
    this.answer(
      () => report,
      () => [
        `Exported ${count(resources.length, "resource")} and ${count(outputs.length, "output")} to ${name}, which holds their secrets in clear.`,
        ...(backup ? [`The file that was there is kept as ${backup}.`] : []),
        ...(named.length > 0
          ? ["", "These were not imported. Terraform destroys them unless its configuration declares them:"]
          : []),
        ...named.map(({ addr, terraform }) => `  ${addr} as ${terraform}`),
        ...(guarded.length > 0
          ? [
              "",
              "These have prevent_destroy. The file gives them skip_destroy, which Terraform and OpenTofu up to 1.11 ignore, so protect them in the configuration too:",
              `  ${listSome(guarded)}`,
            ]
          : []),
      ],
    );
  }
}
