import { isAbsolute } from "node:path";
import { Args } from "@oclif/core";
import { count, listSome } from "../../kernel/host.ts";
import { adoptRoot, type AdoptReport } from "../../plugins/terraform/index.ts";
import { BaseCommand } from "../base-command.ts";
import { json, lockTimeout, parallelism } from "../flags.ts";
import { toned, type Line } from "../terminal/screen.ts";

export default class Adopt extends BaseCommand<typeof Adopt> {
  static override summary = "Take over the Terraform state of an HCL root";
  static override description =
    "It writes pravo's records, and changes no object and none of Terraform's files. Run it again to take in what Terraform has applied since.";
  static override examples = [
    { description: "Take over the state in the root's backend", command: "pravo adopt" },
    { description: "Take over a state file", command: "pravo adopt terraform.tfstate" },
  ];
  static override args = {
    file: Args.string({ description: 'What "tofu state pull" wrote, in place of the state in the backend' }),
  };
  static override flags = { ...json, ...lockTimeout, ...parallelism };

  async run(): Promise<void> {
    const name = this.args.file;
    const file = name === undefined ? undefined : { name, path: this.pathOf(name) };
    const report = await this.inRoot((workspace) =>
      adoptRoot(workspace, { file, lockTimeout: this.flags["lock-timeout"] }),
    );
    this.answer(
      () => report,
      () => reportLines(report),
    );
  }
}

function reportLines(report: AdoptReport): Line[] {
  const { outcome, from, state, txn, resources, outputs, pending } = report;
  if (outcome === "unchanged") return [`This root is pravo's already, and ${from} has nothing new.`];
  const section = (heading: string, items: readonly string[]) =>
    items.length > 0 ? ["", heading, `  ${listSome(items, 50)}`] : [];
  const taken = `${count(resources.length, "resource")} and ${count(outputs.length, "output")}`;
  return [
    toned(
      "green",
      `${outcome === "adopted" ? `Adopted ${taken} from` : `Took in ${taken} that changed in`} ${from}. [txn ${txn}]`,
    ),
    `pravo's state is in ${state}. No object was changed, and none of Terraform's files.`,
    ...(outcome === "adopted" && isAbsolute(state)
      ? ["Git ignores that folder. To share the state, see docs/adopting.md."]
      : []),
    ...section("Terraform's state no longer lists these, so they are forgotten:", report.forgotten),
    ...section(
      "Terraform's state no longer lists these, but they exist and are declared, so they are kept:",
      report.kept,
    ),
    ...section(
      'pravo had replaced, moved or removed these, so what Terraform noted of them is left out. Check with "pravo drift":',
      report.overruled,
    ),
    ...section(
      'These are not as the configuration says. "pravo plan" shows what an apply would do:',
      pending,
    ),
    "",
    'Stop applying with Terraform. To go back, run "pravo state export-tfstate FILE".',
  ];
}
