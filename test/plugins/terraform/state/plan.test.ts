import { expect, test } from "vitest";
import { makePlan } from "../../../../kernel/host.ts";
import { terraformPlan } from "../../../../plugins/terraform/index.ts";
import { describeWith } from "../../../support/tools.ts";
import { Estate } from "./support.ts";

describeWith(["providers"], "show --terraform-json", () => {
  test("outputs whose paths give one name in Terraform's format are all there", async () => {
    const root = new Estate({
      "main.cue": `package main\nimport "pravo.dev/pravo"\na: b: pravo.#Output & {value: 1}\na_b: pravo.#Output & {value: 2}`,
    });
    await root.in(async ({ language }) => language.scaffold(root.dir));
    const plan = await root.in(async (workspace) =>
      terraformPlan(workspace, await makePlan(workspace), { showSensitive: false }),
    );
    expect(plan.output_changes).toMatchObject({ a_b: { after: 1 }, a_b_2: { after: 2 } });
  });
});
