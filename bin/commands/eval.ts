import { Flags } from "@oclif/core";
import { inspectSpec, isAttributes, shown } from "../../kernel/host.ts";
import { BaseCommand } from "../base-command.ts";
import { json, reveal } from "../flags.ts";
import { withUnknownsNamed } from "../render/values.ts";

export default class Eval extends BaseCommand<typeof Eval> {
  static override summary = "Print the spec, or one expression in it, with the values that the state holds";
  static override examples = [
    { description: "Print the whole spec", command: "pravo eval" },
    { description: "Print one value", command: "pravo eval -e aws_vpc.main.id" },
  ];
  static override flags = {
    expression: Flags.string({
      char: "e",
      helpValue: "EXPR",
      summary: "An expression in the spec's language, in the scope of the root",
    }),
    read: Flags.boolean({ summary: "Read the data sources too, which are otherwise unknown" }),
    ...json,
    ...reveal,
  };

  async run(): Promise<void> {
    const { expression, read } = this.flags;
    const value = shown(
      await this.inRoot((workspace) => inspectSpec(workspace, expression, { read })),
      this.reveal,
    );
    const { notation } = this.reveal;
    this.answer(
      () => withUnknownsNamed(value),
      () =>
        isAttributes(value) && Object.keys(value).length > 0
          ? notation.fieldLines(value)
          : notation.lines(value),
    );
  }
}
