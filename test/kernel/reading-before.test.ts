import { describe, expect, test } from "vitest";
import { thing } from "./rig/blueprint.ts";
import { failing, faults, pauseAt } from "./rig/steps.ts";
import { Tangle } from "./rig/tangle.ts";
import { actionsOf, HOUR, LEASE, MINUTE, Team } from "./rig/team.ts";

const STALE = { failure: "stale" };

describe("a stored plan whose object was changed by hand", () => {
  const cases = {
    update: { net: thing({ size: 2 }), other: thing() },
    replace: { net: thing({ size: 1, zone: "west" }), other: thing() },
    "replace that creates first": {
      net: thing({ size: 1, zone: "west" }, { lifecycle: { createBeforeDestroy: true } }),
      other: thing(),
    },
    "move and update": { site: thing({ name: "net", size: 2 }, { from: "net" }), other: thing() },
    delete: { other: thing() },
  };

  test.each(Object.entries(cases))("makes no %s, nor any other change", async (_, spec) => {
    const team = await Team.applied({ net: thing({ size: 1 }) });
    team.spec = spec;
    const id = await team.storePlan();
    team.cloud.tamper("net", { size: 9 });

    await expect(team.applyStored(id)).rejects.toMatchObject({
      ...STALE,
      diagnostics: [{ detail: expect.stringMatching(/has changed outside pravo, in size$/) }],
    });
    expect(team.cloud.changes).toEqual(["create net"]);
    expect(await team.status(id)).toBe("partly-stale");

    const again = await team.plan({ refresh: "false" });
    expect(again.changes.find((change) => "prior" in change).prior.attributes.size).toBe(9);
    await team.apply({ refresh: "false" });
    expect((await team.drift()).drifted).toEqual([]);
  });

  test("is stopped too by a change that comes while it runs", async () => {
    const team = await Team.applied({ net: thing({ size: 1 }), web: thing({ size: 1, links: ["@net.id"] }) });
    team.spec = { net: thing({ size: 2 }), web: thing({ size: 2, links: ["@net.id"] }) };
    const pause = pauseAt("update net", { slow: true });
    const applying = team.apply({ gate: pause.gate });
    await pause.reached;
    team.cloud.tamper("web", { size: 9 });
    await team.clock.pass(2 * MINUTE);
    pause.resume();

    await expect(applying).rejects.toMatchObject(STALE);
    expect(team.cloud.named("web")).toMatchObject([{ size: 9 }]);
  });
});

test("an update keeps the real value of an ignored attribute, however old its record", async () => {
  const specOf = (size) => ({
    db: thing({ size, secret: "CHANGEME" }, { lifecycle: { ignoreChanges: [["secret"]] } }),
  });
  const team = await Team.applied(specOf(1));
  team.settings.refresh = HOUR;
  team.cloud.tamper("db", { secret: "real" });
  team.spec = specOf(2);
  await team.apply();
  expect(team.cloud.named("db")).toMatchObject([{ size: 2, secret: "real" }]);
});

test.each([
  ["creates it again", { net: thing() }],
  ["forgets it", {}],
])("after a look in the wrong account, no apply %s", async (_, spec) => {
  const team = await Team.applied({ net: thing() });
  team.settings.refresh = HOUR;
  await team.drift({ gate: failing("read", async () => null) });
  team.spec = spec;

  await expect(team.apply()).rejects.toMatchObject(STALE);
  expect([team.cloud.changes, team.keys("marks/")]).toEqual([["create net"], []]);
  expect(actionsOf(await team.plan())).toEqual(spec.net ? [] : ["delete net"]);
});

test("an update that landed before a kill is not taken for someone else's", async () => {
  const team = await Team.applied({ net: thing({ size: 1 }) });
  team.spec = { net: thing({ size: 2 }) };
  const id = await team.storePlan();
  const crash = pauseAt("update net", { landed: true });
  await Promise.race([crash.reached, team.applyStored(id, { gate: crash.gate })]);
  team.clock.jump(LEASE);

  await team.applyStored(id);
  expect(team.record("net")?.resource?.attributes.size).toBe(2);
});

test("a read that fails stops the apply, unless the plan was made without reads", async () => {
  const team = await Team.applied({ net: thing() });
  team.spec = {};
  const gate = failing("read", faults.errorBefore);
  await expect(team.applyStored(await team.storePlan(), { gate })).rejects.toMatchObject({
    failure: "failed",
  });
  expect(team.cloud.objects.size).toBe(1);

  await team.apply({ refresh: "false", gate });
  expect([team.cloud.objects.size, team.warnings]).toEqual([
    0,
    [expect.stringContaining("could not be read")],
  ]);
});

test("an object that exists only in its record is not read", async () => {
  const team = await Team.applied(
    { net: thing({ size: 1 }) },
    new Tangle({ isRecordOnly: true, hasNoSideEffects: true }),
  );
  team.spec = { net: thing({ size: 2 }) };
  await team.apply({ refresh: "false" });
  expect(team.cloud.reads).toEqual([]);
});
