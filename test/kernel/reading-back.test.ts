import { describe, expect, test } from "vitest";
import { lookup, output, thing } from "./rig/blueprint.ts";
import { failing, faults, pauseAt } from "./rig/steps.ts";
import { Tangle } from "./rig/tangle.ts";
import { actionsOf, HOUR, LEASE, Team } from "./rig/team.ts";

/** The dependent's update holds the delete back until the new object is made. */
async function renaming(reads = "name") {
  const team = await Team.applied(
    { old: thing({ slot: "A" }), user: thing({ secret: "@old.name" }) },
    new Tangle(),
  );
  team.settings.refresh = HOUR;
  team.spec = {
    fresh: thing({ slot: "a" }),
    user: thing({ secret: `@fresh.${reads}` }),
    id: output("@fresh.id"),
  };
  return team;
}

describe("a delete that takes a new object along", () => {
  test("is made good in the same apply", async () => {
    const team = await renaming();
    await team.patiently(team.apply());

    expect(team.cloud.changes.slice(2)).toEqual([
      "create fresh",
      "update user",
      "delete old",
      "create fresh",
    ]);
    const [{ id }] = team.cloud.named("fresh");
    expect(team.record("fresh")?.resource?.attributes.id).toBe(id);
    expect(team.notes()).toEqual(["fresh: it went with destroying old, so it is created again"]);
    expect(await team.plan({ refresh: "all" })).toMatchObject({ changes: [], outputs: [], drift: [] });
  });

  test("fails the apply if a reader holds the id that is gone, and the next plan mends that", async () => {
    const team = await renaming("id");
    await expect(team.patiently(team.apply())).rejects.toMatchObject({
      failure: "failed",
      diagnostics: [{ address: "user" }],
    });
    expect(actionsOf(await team.plan())).toEqual(["update user"]);
  });

  test("is not made again if no read ever found it, since it may only be slow to appear", async () => {
    const team = await renaming();
    const gate = failing("read fresh", async () => null);
    await expect(team.patiently(team.apply({ gate }))).rejects.toMatchObject({
      failure: "failed",
      diagnostics: [{ address: "fresh" }],
    });
    expect(team.cloud.changes.filter((change) => change === "create fresh")).toHaveLength(1);
    expect(actionsOf(await team.plan())).toEqual(["create fresh"]);
  });

  test("fails the apply if the object cannot be read", async () => {
    const team = await renaming();
    const gate = failing("read fresh", faults.errorBefore, 1);
    await expect(team.apply({ gate })).rejects.toMatchObject({ failure: "failed" });
    expect(actionsOf(await team.plan())).toEqual(["create fresh"]);
  });

  test("fails the run that resumes a stored plan after a kill", async () => {
    const team = await renaming();
    const id = await team.storePlan();
    const crash = pauseAt("delete old", { landed: true });
    await Promise.race([crash.reached, team.applyStored(id, { gate: crash.gate })]);
    team.clock.jump(LEASE);

    await expect(team.applyStored(id)).rejects.toMatchObject({
      failure: "failed",
      diagnostics: [{ address: "fresh" }],
    });
    expect(actionsOf(await team.plan())).toEqual(["create fresh"]);
  });

  test("is found by the run after a kill", async () => {
    const team = await renaming();
    const crash = pauseAt("delete old", { landed: true });
    await Promise.race([crash.reached, team.apply({ gate: crash.gate })]);
    team.clock.jump(LEASE);

    await team.apply();
    expect(team.cloud.named("fresh")).toHaveLength(1);
    expect(await team.plan({ refresh: "all" })).toMatchObject({
      changes: [],
      drift: [],
      owesReads: undefined,
    });
  });
});

test("an object that was only updated is not made again unasked", async () => {
  const team = await Team.applied(
    { old: thing({ slot: "a" }), twin: thing({ slot: "a" }, { dependsOn: ["old"] }) },
    new Tangle(),
  );
  team.spec = { twin: thing({ slot: "a", size: 2 }) };
  await expect(team.patiently(team.apply())).rejects.toMatchObject({
    failure: "failed",
    diagnostics: [{ address: "twin" }],
  });
  expect(await team.drift()).toMatchObject({ drifted: [], summary: { add: 1 } });
});

test("a delete that takes along what an earlier apply made fails, and the next plan makes that", async () => {
  const fresh = thing({ slot: "a" });
  const team = await Team.applied({ old: thing({ slot: "A" }), fresh }, new Tangle());
  team.settings.refresh = HOUR;
  team.spec = { fresh };
  await expect(team.patiently(team.apply())).rejects.toMatchObject({
    failure: "failed",
    diagnostics: [{ address: "fresh" }],
  });
  expect(actionsOf(await team.plan())).toEqual(["create fresh"]);
});

test("a new object that goes with its deposed one is made again", async () => {
  const specOf = (zone) => ({
    net: thing({ zone, slot: "a" }, { lifecycle: { createBeforeDestroy: true } }),
  });
  const team = await Team.applied(specOf("east"), new Tangle());
  team.spec = specOf("west");
  await team.patiently(team.apply());
  expect(team.cloud.named("net")).toMatchObject([
    { zone: "west", id: team.record("net")?.resource?.attributes.id },
  ]);
});

test("a data source waits for the deletes in a group that it depends on", async () => {
  const specOf = (...names) => ({
    ...Object.fromEntries(names.map((name) => [`flags.${name}`, thing()])),
    all: { ...lookup("flags."), dependsOn: names.map((name) => `flags.${name}`), groups: ["flags"] },
    user: thing({ secret: "@all.id" }),
  });
  const team = await Team.applied(specOf("a", "b"), new Tangle());
  team.spec = specOf("a");
  await expect(team.apply({ only: ["user"] })).rejects.toThrow("cannot be applied without");
  await team.apply();
  expect(team.cloud.named("user")).toMatchObject([{ secret: "flags.a" }]);
});

test.each([
  ["this apply", { old: thing({ slot: "a" }), user: thing({ secret: "@old.name" }) }],
  ["an earlier one", { old: thing({ slot: "a" }), fresh: thing({ slot: "a", size: 1 }) }],
])("a delete that resets what %s made fails, and the next plan restores that", async (_, first) => {
  const team = await Team.applied(first, Object.assign(new Tangle(), { reset: { size: 0 } }));
  team.settings.refresh = HOUR;
  team.spec = { fresh: thing({ slot: "a", size: 1 }), user: thing({ secret: "@fresh.name" }) };
  await expect(team.apply()).rejects.toMatchObject({
    failure: "failed",
    diagnostics: [{ address: "fresh" }],
  });
  expect(actionsOf(await team.plan())).toEqual(["update fresh"]);
  expect((await team.drift()).drifted).toEqual([]);
});

test("a delete that takes along the successor of a deposed object fails", async () => {
  const kept = (zone) => thing({ slot: "a", zone }, { lifecycle: { createBeforeDestroy: true } });
  const alias = thing({ slot: "a" }, { dependsOn: ["kept"] });
  const team = await Team.applied({ kept: kept("east"), alias }, new Tangle());
  team.settings.refresh = HOUR;
  team.spec = { kept: kept("west"), alias };
  await expect(team.apply({ gate: failing("delete kept", faults.refusal) })).rejects.toThrow("refused");

  team.spec = { kept: kept("west") };
  await expect(team.patiently(team.apply())).rejects.toThrow(
    "kept: it no longer exists after destroying alias",
  );
  await team.apply();
  expect(team.cloud.named("kept")).toMatchObject([{ zone: "west" }]);
});

test("an update that follows the delete of a lookalike is not taken for a reset", async () => {
  const team = await Team.applied({
    net: thing({ zone: "west", size: 1 }),
    old: thing({ zone: "west", links: ["@net.name"] }),
  });
  team.spec = { net: thing({ zone: "west", size: 2 }) };
  expect(actionsOf(await team.plan())).toEqual(["delete old", "update net"]);
  expect((await team.apply()).applied).toEqual({ add: 0, change: 1, destroy: 1 });
  expect(actionsOf(await team.plan())).toEqual([]);
});

test("a delete that takes along what another apply has made meanwhile fails", async () => {
  const team = await Team.applied({ old: thing({ slot: "a" }) }, new Tangle());
  team.settings.refresh = HOUR;
  team.spec = { fresh: thing({ slot: "a" }) };
  const pause = pauseAt("delete old", { slow: true });
  const deleting = team.apply({ only: ["old"], gate: pause.gate });
  await pause.reached;
  await team.apply({ only: ["fresh"], actor: "bob" });
  pause.resume();

  await expect(team.patiently(deleting)).rejects.toMatchObject({
    failure: "failed",
    diagnostics: [{ address: "fresh" }],
  });
  expect(actionsOf(await team.plan())).toEqual(["create fresh"]);
});
