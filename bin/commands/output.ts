import { Args, Flags } from "@oclif/core";
import {
  ExactNumber,
  listSome,
  PravoError,
  readOutputs,
  shown,
  type Address,
  type Marked,
  type Spelling,
} from "../../kernel/host.ts";
import { BaseCommand } from "../base-command.ts";
import { json, reveal, toAddress } from "../flags.ts";
import { outputLines, outputsDocument } from "../render/outputs.ts";
import { valueLines } from "../render/values.ts";
import { inert } from "../terminal/screen.ts";

type Outputs = ReadonlyMap<Address, Marked>;

export default class Output extends BaseCommand<typeof Output> {
  static override summary = "Print the outputs that the last apply recorded";
  static override args = { name: Args.string({ description: "Just this output" }) };
  static override flags = {
    raw: Flags.boolean({
      summary: "Print a string, number or bool as it is, with no quotes or newline",
      exclusive: ["json"],
    }),
    ...json,
    ...reveal,
  };

  async run(): Promise<void> {
    await this.inRoot(async (workspace) => {
      const outputs = await readOutputs(workspace);
      const choices = choicesAmong(outputs, workspace.language.spell);
      if (this.args.name === undefined) this.#printAll(outputs, choices);
      else this.#printOne(outputs, toAddress(workspace, this.args.name), choices);
    });
  }

  #printAll(outputs: Outputs, choices: string): void {
    if (this.flags.raw)
      throw new PravoError("failed", {
        summary: "--raw needs the name of an output",
        next: choices,
      });
    if (outputs.size === 0) this.progress.notify([`The state holds no output. ${choices}`]);
    this.answer(
      () => outputsDocument(outputs, this.reveal),
      () => outputLines(outputs, this.reveal),
    );
  }

  #printOne(outputs: Outputs, name: Address, choices: string): void {
    const output = outputs.get(name);
    if (!output)
      throw new PravoError("failed", {
        summary: `the state holds no output ${name}`,
        next: choices,
      });
    const value = shown(output, this.reveal);
    if (this.flags.raw) this.#printRaw(name, output);
    else
      this.answer(
        () => value,
        () => valueLines(value),
      );
  }

  #printRaw(name: string, { value, sensitive }: Marked): void {
    // A script would take the mask for the value.
    if (sensitive.length > 0 && !this.reveal.showSensitive) {
      throw new PravoError("failed", {
        summary: `the output ${name} is sensitive`,
        next: "Add --show-sensitive to print it.",
      });
    }
    if (typeof value === "object" && !(value instanceof ExactNumber)) {
      throw new PravoError("failed", {
        summary: `the output ${name} is not a string, number or bool`,
        next: "Use --json.",
      });
    }
    const text = String(value);
    this.screen.write(this.screen.isLive ? text.replace(/[^\n\t]+/g, inert) : text);
  }
}

function choicesAmong(outputs: Outputs, spell: Spelling): string {
  if (outputs.size === 0) return `Declare one with ${spell("output")}, and apply.`;
  return `The state holds: ${listSome([...outputs.keys()])}.`;
}
