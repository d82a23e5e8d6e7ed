import { expect, test } from "vitest";
import * as pravo from "../../kernel/host.ts";
import { output, thing } from "./rig/blueprint.ts";
import { Team } from "./rig/team.ts";

/** How often `job` lists the records, in a state with one stored plan that changes `net`. */
async function listingsOf(job: (root: pravo.Workspace, id: string) => Promise<unknown>) {
  const team = await Team.applied({ net: thing() });
  const id = await team.storePlan({ spec: { net: thing({ size: 2 }) } });
  let listings = 0;
  await team.run((root) => job(root, id), {
    spec: { net: thing(), dns: thing(), name: output("@dns.name") },
    gate: ({ call, target }, perform) => {
      if (call === "list" && target === "resources/") listings++;
      return perform();
    },
  });
  return listings;
}

test("a plain apply lists the records once to plan, and once under its claim", async () => {
  const listings = await listingsOf(async (root) => {
    await pravo.prepareToApply(root);
    const plan = await pravo.makePlan(root);
    await pravo.reviewPlan(root, plan);
    await pravo.applyPlan(root, pravo.inMemory(plan), { justMade: true });
    expect([...(await pravo.outputsAfterApply(root))]).toMatchObject([["name", { value: "dns" }]]);
  });
  expect(listings).toBe(2);
});

test("showing a stored plan lists them once", async () => {
  expect(
    await listingsOf(async (root, id) => pravo.judgeStoredPlan(root, await pravo.openStoredPlan(root, id))),
  ).toBe(1);
});
