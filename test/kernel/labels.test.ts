import { expect, test } from "vitest";
import { listClaims, makePlan, openLabelledPlan, reviewPlan, withdrawLabel } from "../../kernel/host.ts";
import { thing } from "./rig/blueprint.ts";
import { failing, faults } from "./rig/steps.ts";
import { HOUR, MINUTE, Team } from "./rig/team.ts";

const label = "pr-1";
const found = async (team: Team, actor = "alice") =>
  (await team.run((root) => openLabelledPlan(root, label), { actor })).id;

function store(team: Team, options = {}) {
  team.clock.jump(MINUTE);
  return team.storePlan({ label, ...options });
}

test("a plan supersedes its author's earlier one with that label, and no other", async () => {
  const team = new Team({ net: thing() });
  const others = [await store(team, { actor: "bob" }), await store(team, { label: "pr-2" })];
  const first = await store(team, { reserveFor: 2 * HOUR });
  const second = await store(team);

  expect(await team.listed(first)).toMatchObject({
    status: "stale",
    superseded: true,
    conflicts: [`superseded by ${second}`],
  });
  for (const id of [...others, second]) expect(await team.status(id)).toBe("pending");
  expect(await team.run(listClaims)).toEqual([]);
  await expect(team.applyStored(first)).rejects.toMatchObject({ failure: "stale" });

  await team.collect();
  team.clock.jump(2 * HOUR);
  expect((await team.collect()).removed).toMatchObject([{ id: first }]);
  expect(team.keys(`plans/${first}`)).toEqual([]);
});

test("a label finds the caller's plan, or the only author's, and never guesses", async () => {
  const team = new Team({ net: thing() });
  await expect(found(team)).rejects.toThrow("no stored plan has the label pr-1");
  await store(team);
  const alices = await store(team);
  expect(await found(team, "ci")).toBe(alices);

  const bobs = await store(team, { actor: "bob" });
  expect([await found(team), await found(team, "bob")]).toEqual([alices, bobs]);
  await expect(found(team, "ci")).rejects.toThrow(`several authors use the label pr-1: ${bobs} by bob`);
});

test("a label finds the newer plan when its author died before superseding the older", async () => {
  const team = new Team({ net: thing() });
  const first = await store(team);
  const gate = failing(`put plans/${first}.superseded`, faults.errorBefore);
  await expect(store(team, { gate })).rejects.toThrow("the connection was reset");
  expect(await found(team)).not.toBe(first);
});

test("a plan with no changes withdraws the label, so that a reverted change is not applied", async () => {
  const team = new Team({ net: thing() });
  const id = await store(team);
  expect(await team.run((root) => withdrawLabel(root, label))).toEqual([id]);
  await expect(team.applyStored(await found(team))).rejects.toMatchObject({
    diagnostics: [{ detail: "- superseded by a plan with no changes" }],
  });
});

test("a plan does not overlap the one that it supersedes", async () => {
  const team = new Team({ net: thing() });
  team.tap("overlap", ({ onConflict }) =>
    onConflict.tap("overlap", (it) => it.warn(it.conflict.planId ?? "")),
  );
  await store(team);
  const bobs = await store(team, { actor: "bob" });
  const { warnings } = await team.run(async (root) => reviewPlan(root, await makePlan(root), { label }));
  expect(warnings).toEqual([{ summary: bobs }]);
});

test("a label that was edited into a summary finds nothing, and an empty one is refused", async () => {
  const team = new Team({ net: thing() });
  const key = `plans/${await store(team, { label: "pr-2" })}.meta.json`;
  await team.overwrite(key, team.text(key).replace("pr-2", label));
  await expect(found(team)).rejects.toThrow("does not match its summary");
  await expect(store(team, { label: "" })).rejects.toThrow("--label is empty");
});
