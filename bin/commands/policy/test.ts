import { statSync } from "node:fs";
import { Args } from "@oclif/core";
import { count, PravoError } from "../../../kernel/host.ts";
import { testPolicies, type TestResult } from "../../../plugins/policy-sandbox/commands/policies.ts";
import { BaseCommand } from "../../base-command.ts";
import { json } from "../../flags.ts";
import { toned, type Line } from "../../terminal/screen.ts";

export default class PolicyTest extends BaseCommand<typeof PolicyTest> {
  static override summary = "Run the *.test.ts files beside the policies, in the sandbox";
  static override examples = [
    { description: "Test the root's policies", command: "pravo policy test" },
    { description: "Test those in a folder", command: "pravo policy test ../shared/policies" },
  ];
  static override args = {
    folder: Args.string({
      description: "Test this folder, which needs no spec (default: those of the root)",
    }),
  };
  static override flags = json;

  async run(): Promise<void> {
    const { folder } = this.args;
    if (folder !== undefined && !statSync(this.pathOf(folder), { throwIfNoEntry: false })?.isDirectory()) {
      throw new PravoError("failed", {
        summary: `${folder} is not a folder`,
        next: "Give the folder that holds the policies and their tests.",
      });
    }
    const folders = folder === undefined ? undefined : [folder];
    const tests = await this.inRoot((workspace) => testPolicies(workspace, folders));
    const failed = tests.filter(({ failure }) => failure !== null).length;
    const passed = tests.length - failed;
    this.answer(
      () => ({ passed, failed, tests }),
      () => [...tests.flatMap(linesOf), "", `${count(passed, "test")} passed, ${failed} failed.`],
    );
    if (failed > 0) process.exitCode = 1;
  }
}

function linesOf({ file, name, failure }: TestResult): Line[] {
  const title = name === null ? file : `${file}: ${name}`;
  if (failure === null) return [`ok    ${title}`];
  return [toned("red", `FAIL  ${title}`), ...failure.split("\n").map((line) => `        ${line}`)];
}
