import { devNull } from "node:os";
import { expect } from "vitest";
import { toolPath } from "../support/tools.ts";
import { Root } from "./support.ts";

export const requiring = (...names: string[]) =>
  `terraform {\nrequired_providers {\n${names.map((name) => `${name} = { source = "registry.terraform.io/hashicorp/${name}" }\n`).join("")}}\n}\n`;

/** A folder that OpenTofu and pravo share, so that relative paths mean the same to both. */
export class TofuRoot extends Root {
  async tofu(...args: string[]) {
    const { code, stdout, all } = await this.spawn(toolPath("tofu"), [...args, "-no-color"]).done;
    expect(code, all).toBe(0);
    return stdout;
  }

  /** Exports over OpenTofu's state, and fails unless its plan is then empty. */
  async handBack() {
    await this.ok("state", "export-tfstate", "terraform.tfstate");
    expect(await this.tofu("plan", "-detailed-exitcode")).toContain("No changes.");
  }

  async expectFormatted() {
    const { done } = this.spawn(toolPath("cue"), ["fmt", "--diff", "--files", "imported.cue"]);
    expect(await done).toMatchObject({ code: 0, all: "" });
  }
}

export async function appliedByTofu(
  files: Record<string, string>,
  mirror: string,
  env: NodeJS.ProcessEnv = {},
) {
  const root = new TofuRoot(files, { TF_CLI_CONFIG_FILE: devNull, ...env });
  await root.tofu("init", `-plugin-dir=${mirror}`);
  await root.tofu("apply", "-auto-approve");
  return root;
}
