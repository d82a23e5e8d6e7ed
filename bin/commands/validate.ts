import { count, validateSpec } from "../../kernel/host.ts";
import { BaseCommand } from "../base-command.ts";
import { json, parallelism } from "../flags.ts";
import { toned } from "../terminal/screen.ts";

export default class Validate extends BaseCommand<typeof Validate> {
  static override summary = "Check the spec, without the state and without credentials";
  static override examples = [
    { description: "Check the root in this folder", command: "pravo validate" },
    { description: "Check another, for a script", command: "pravo -C envs/prod validate --json" },
  ];
  static override flags = { ...parallelism, ...json };

  async run(): Promise<void> {
    const { nodes, deferred } = await this.inRoot(validateSpec);
    const howMany = (wanted: string) => nodes.filter(({ kind }) => kind === wanted).length;
    const [resources, data, outputs] = [howMany("resource"), howMany("data"), howMany("output")];
    this.answer(
      () => ({ valid: true, resources, data_sources: data, outputs, deferred: deferred.length }),
      () => [
        toned(
          "green",
          `The spec is valid: ${count(resources, "resource")}, ${count(data, "data source")}, ${count(outputs, "output")}.`,
        ),
        ...(deferred.length > 0
          ? [
              `Not checked: ${count(deferred.length, "part")} whose resources depend on values that only a plan has.`,
            ]
          : []),
      ],
    );
  }
}
