import { Args, Flags } from "@oclif/core";
import {
  ExactNumber,
  listSome,
  PravoError,
  readOutputs,
  shown,
  suggestAddress,
  toJson,
  type Address,
  type Marked,
  type Spelling,
  type Workspace,
} from "../../kernel/host.ts";
import { terraformOutputs } from "../../plugins/terraform/index.ts";
import { BaseCommand } from "../base-command.ts";
import { json, reveal, toAddress } from "../flags.ts";
import { outputLines, outputsDocument } from "../render/outputs.ts";
import { inert } from "../terminal/screen.ts";

type Outputs = ReadonlyMap<Address, Marked>;

export default class Output extends BaseCommand<typeof Output> {
  static override summary = "Print the outputs that the last apply recorded";
  static override examples = [
    { description: "Print them all", command: "pravo output" },
    { description: "Print one for a script", command: "pravo output url --raw" },
  ];
  static override args = { name: Args.string({ description: "Just this output" }) };
  static override flags = {
    raw: Flags.boolean({
      summary: "Print a string, number or bool as it is, with no quotes or newline",
      exclusive: ["json"],
    }),
    "terraform-json": Flags.boolean({
      summary: "Print in Terraform's JSON format",
      exclusive: ["json", "raw"],
    }),
    ...json,
    ...reveal,
  };

  async run(): Promise<void> {
    await this.inRoot(async (workspace) => {
      const outputs = await readOutputs(workspace);
      const choices = choicesAmong(outputs, workspace.language.spell);
      if (this.args.name !== undefined)
        this.#printOne(outputs, toAddress(workspace, this.args.name), choices);
      else if (this.flags["terraform-json"]) await this.#printForTerraform(workspace);
      else this.#printAll(outputs, choices);
    });
  }

  async #printForTerraform(workspace: Workspace): Promise<void> {
    const outputs = await terraformOutputs(workspace, this.reveal);
    const masked = Object.keys(outputs).filter(
      (name) => outputs[name]?.sensitive && !this.reveal.showSensitive,
    );
    // Terraform prints them here, so a script may expect them.
    if (masked.length > 0)
      workspace.warn({
        summary: `these outputs are masked: ${listSome(masked)}`,
        next: "Add --show-sensitive to print them.",
      });
    this.screen.printJson(outputs);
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
        next: suggestAddress(name, outputs.keys()) ?? choices,
      });
    const value = shown(output, this.reveal);
    const isForScript = this.flags.raw || this.flags["terraform-json"];
    // A script would take the mask for the value.
    if (isForScript && output.sensitive.length > 0 && !this.reveal.showSensitive) {
      throw new PravoError("failed", {
        summary: `the output ${name} is sensitive`,
        next: "Add --show-sensitive to print it.",
      });
    }
    if (this.flags.raw) this.#printRaw(name, output);
    else if (isForScript) this.print([toJson(value)]);
    else
      this.answer(
        () => value,
        () => this.reveal.notation.lines(value),
      );
  }

  #printRaw(name: string, { value }: Marked): void {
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
