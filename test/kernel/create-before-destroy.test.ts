import { expect, test } from "vitest";
import { planDocument, readOutputs } from "../../kernel/host.ts";
import { output, renamed, thing } from "./rig/blueprint.ts";
import { failing, faults, pauseAt } from "./rig/steps.ts";
import { LEASE, Team } from "./rig/team.ts";

const lifecycle = { createBeforeDestroy: true };
const estate = (zone = "east") => ({
  key: thing({ zone }),
  cert: thing({ parent: "@key.id" }, { lifecycle }),
  site: thing({ links: ["@cert.id"] }),
  serial: output("@cert.id"),
});

async function rotating() {
  const team = await Team.applied(estate());
  team.spec = estate("west");
  return team;
}

async function shown(team: Team, options = {}) {
  const { changes } = planDocument(await team.plan(options), { showSensitive: false });
  return changes.map(({ action, addr, deposed }) => `${action} ${addr}${deposed ? " (deposed)" : ""}`);
}

/** Its first apply could not destroy the old certificate, and so not the old key either. */
async function stuck() {
  const team = await rotating();
  await expect(team.apply({ gate: failing("delete cert", faults.refusal) })).rejects.toThrow("refused");
  return team;
}

async function expectSettled(team: Team, objects = 3) {
  const left = await shown(team, { full: true, refresh: "all" });
  expect([team.cloud.objects.size, left, await team.problems()]).toEqual([objects, [], []]);
}

test("dependents are updated in between, and what it depends on inherits it", async () => {
  const team = await rotating();
  await team.apply();
  expect(team.cloud.changes.slice(3)).toEqual([
    "create key",
    "create cert",
    "update site",
    "delete cert",
    "delete key",
  ]);
  expect(team.record("cert")?.revision).toBe(2);
  await expectSettled(team);
});

test("a failed create leaves the old object current", async () => {
  const team = await rotating();
  await expect(team.apply({ gate: failing("create cert", faults.refusal) })).rejects.toThrow("refused");
  expect(team.record("cert")?.resource?.attributes.id).toBe("id-002");
  expect(await shown(team)).toEqual(["update site", "replace cert", "delete key (deposed)"]);
});

test("a failed delete leaves the old object recorded, and the next plan finishes it", async () => {
  const team = await stuck();
  expect(team.record("cert")?.resource?.deposed).toMatchObject([{ attributes: { id: "id-002" } }]);
  expect([...(await team.run(readOutputs)).values()]).toMatchObject([{ value: "id-005" }]);
  expect(await shown(team)).toEqual(["delete cert (deposed)", "delete key (deposed)"]);
  expect(await team.apply()).toMatchObject({ applied: { add: 0, destroy: 2 } });
  await expectSettled(team);
});

test.each([
  ["another replace", estate("south"), 3],
  ["a move", renamed(estate("west"), "cert", "certificate"), 3],
  ["its removal", {}, 0],
])("a deposed object that is left goes with %s", async (_, spec, objects) => {
  for (const isGone of [false, true]) {
    const team = await stuck();
    if (isGone) team.cloud.objects.delete("id-005");
    team.spec = spec;
    await team.apply({ refresh: "all" });
    await expectSettled(team, objects);
  }
});

test("a kill at any write loses no object, and the same plan resumes", async () => {
  for (let skip = 0; ; skip++) {
    const team = await rotating();
    const id = await team.storePlan();
    const crash = pauseAt("put", { skip, landed: true });
    if (await Promise.race([crash.reached, team.applyStored(id, { gate: crash.gate })])) break;
    team.clock.jump(LEASE);
    // A kill just after an intent leaves a create in doubt.
    await team.recover();
    await ((await team.status(id)) === "applied" ? team.apply() : team.applyStored(id));
    await expectSettled(team);
  }
});

test("an old object that a killed run had deleted is not deleted again", async () => {
  const team = await rotating();
  const crash = pauseAt("delete cert", { landed: true });
  await Promise.race([crash.reached, team.apply({ gate: crash.gate })]);
  team.clock.jump(LEASE);
  await team.apply();
  expect(team.cloud.changes.filter((change) => change === "delete cert")).toHaveLength(1);
  await expectSettled(team);
});
