import { Args } from "@oclif/core";
import { count, listSome } from "../../../kernel/host.ts";
import { importTfstate, type ImportReport } from "../../../plugins/terraform/index.ts";
import { BaseCommand } from "../../base-command.ts";
import { json, lockTimeout } from "../../flags.ts";
import { toned, type Line } from "../../terminal/screen.ts";

export default class StateImportTfstate extends BaseCommand<typeof StateImportTfstate> {
  static override summary =
    "Take over a Terraform or OpenTofu state, and write a spec for it to imported.cue";
  static override examples = [
    {
      description: "Start a CUE root from a Terraform state",
      command: "pravo state import-tfstate terraform.tfstate",
    },
  ];
  static override args = {
    file: Args.string({
      required: true,
      description: 'A terraform.tfstate, or what "tofu state pull" wrote',
    }),
  };
  static override flags = { ...json, ...lockTimeout };

  async run(): Promise<void> {
    const name = this.args.file;
    const options = { name, path: this.pathOf(name), lockTimeout: this.flags["lock-timeout"] };
    // A folder of .tf files becomes a CUE root.
    const report = await this.inRoot((workspace) => importTfstate(workspace, options), "terraform");
    this.answer(
      () => ({ imported: report !== undefined, ...report }),
      () =>
        report
          ? reportLines(name, report)
          : [`The resources of ${name} are already imported; nothing was changed.`],
    );
  }
}

function reportLines(name: string, report: ImportReport): Line[] {
  const { spec, resources, outputs, secrets, unconfigured } = report;
  const section = (heading: string, items: readonly string[]) =>
    items.length > 0 ? ["", heading, `  ${listSome(items)}`] : [];
  const secretsThat = (isRequired: boolean) =>
    secrets
      .filter(({ treatment }) => (treatment === "required") === isRequired)
      .map(
        ({ address, attribute, variable }) => `${address}.${attribute}${variable ? ` ($${variable})` : ""}`,
      );
  const guarded = new Set(report.protected);
  const steps = [
    ...(unconfigured.length > 0
      ? [
          `A state holds no provider settings. Add credentials, endpoints and the like to ${listSome(unconfigured)} in ${spec}.`,
        ]
      : []),
    `A state holds no prevent_destroy, ignore_changes, replace_triggered_by, provisioners or write-only values. Look for them in the configuration and its modules, and carry them over to ${spec}.`,
    'Run "pravo init" and "pravo plan", to compare the spec with the real objects.',
    'Run "pravo apply" once, so that later plans skip what is unchanged.',
    "Stop applying with Terraform: its state is untouched, and still lists these objects.",
  ];
  return [
    toned(
      "green",
      `Imported ${count(resources.length, "resource")} and ${count(outputs.length, "output")} from ${name}, and wrote ${spec}.`,
    ),
    ...section(
      "These secrets are not in the spec, and are under ignore_changes. Supply each before its resource is replaced:",
      secretsThat(false),
    ),
    ...section("These secrets are not in the spec. A plan needs them in the environment:", secretsThat(true)),
    ...section(
      "These outputs are secrets that no resource holds, so the spec leaves them out. An export brings them back:",
      report.outputs_left_out,
    ),
    ...section(
      "These hold a short value that one of their dependencies has too, so they refer to it. Check that they should:",
      report.guessed_references,
    ),
    ...section("Other resources change these, so they are under ignore_changes:", report.changed_by_others),
    ...section("What these data sources gave is written as plain values:", report.data_sources),
    ...section("OpenTofu would never destroy these, so they have prevent_destroy:", report.protected),
    ...section(
      "These are tainted, and the next apply replaces them:",
      report.tainted.filter((address) => !guarded.has(address)),
    ),
    ...section(
      'These are tainted and protected, so every plan is refused. "pravo state rm" leaves the object as it is, and the next apply makes a new one:',
      report.tainted.filter((address) => guarded.has(address)),
    ),
    ...section("These have deposed objects, which the next apply destroys:", report.deposed),
    ...section(
      "OpenTofu would forget the deposed objects of these, so they stay as they are and are not imported:",
      report.deposed_left_out,
    ),
    "",
    "Next:",
    ...steps.map((step, i) => `  ${i + 1}. ${step}`),
  ];
}
