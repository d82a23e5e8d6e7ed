import { BaseCommand } from "../../base-command.ts";
import { json } from "../../flags.ts";
import { handOver, refuseBroken } from "../../installed-plugins/hand-over.ts";

export default class Plugins extends BaseCommand<typeof Plugins> {
  static override summary = "List the installed plugins, and check that each loads";
  static override examples = [{ description: "List them", command: "pravo plugins" }];
  static override flags = json;

  async run(): Promise<void> {
    const packages = await handOver(this.config, this.builtInKernel());
    const lines = packages.map(({ name, version, plugins, linked, folder, problem }) =>
      [
        name,
        version,
        problem === undefined ? plugins.length > 0 && `registers ${plugins.join(", ")}` : "broken",
        linked && `linked to ${folder}`,
      ]
        .filter(Boolean)
        .join("  "),
    );
    this.answer(
      () => ({ packages }),
      () => (lines.length > 0 ? lines : ["No plugin is installed."]),
    );
    refuseBroken(packages);
  }
}
