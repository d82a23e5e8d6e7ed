import { describe, expect, test } from "vitest";
import { oneLine, readOutputs } from "../../kernel/host.ts";
import { readHistory } from "../support/transactions.ts";
import { output, thing } from "./rig/blueprint.ts";
import { failing, faults, pauseAt, type Gate } from "./rig/steps.ts";
import { actionsOf, addresses, LEASE, SECOND, Team } from "./rig/team.ts";

const net = { net: thing() };
const zoned = (zone: string, createBeforeDestroy = false) => ({
  net: thing({ zone }, { lifecycle: { createBeforeDestroy } }),
});
const refused = { failure: "refused", message: expect.stringContaining("may make a second object") };
const plainly = { justMade: true };

/** Kills a run just after a step has taken effect, and lets its claim lapse. */
async function killed(team: Team, step: string, start = (gate: Gate) => team.apply({ gate }), skip = 0) {
  const crash = pauseAt(step, { landed: true, skip });
  void start(crash.gate);
  await crash.reached;
  team.clock.jump(LEASE);
}

/** The store takes no write from the moment that the cloud has changed. */
function outageOf(team: Team): Gate {
  const before = team.cloud.changes.length;
  return (step, perform) =>
    team.cloud.changes.length > before && step.call === "put" ? faults.errorBefore() : perform();
}

const warningsOf = async (team: Team) => (await team.plan()).warnings.map(oneLine);

describe("a create whose outcome is unknown", () => {
  async function inDoubt() {
    const team = new Team(net);
    await killed(team, "create net");
    return team;
  }

  test("is not repeated, whether the run died or lost the answer", async () => {
    const lost = new Team(net);
    await expect(lost.apply({ gate: failing("create", faults.errorAfter) })).rejects.toThrow("reset");
    for (const team of [lost, await inDoubt()]) {
      await expect(team.apply({ spec: { ...net, dns: thing() } })).rejects.toMatchObject(refused);
      expect([team.cloud.changes, await team.problems()]).toEqual([["create net"], []]);
    }
  });

  test("holds up no other change", async () => {
    const team = await inDoubt();
    await team.apply({ spec: { ...net, dns: thing() }, only: addresses("dns") });
    await team.apply({ spec: { dns: thing(), web: thing() } });
    expect(team.cloud.changes).toEqual(["create net", "create dns", "create web"]);
  });

  test("is not repeated by a stored plan, nor under a new address", async () => {
    const team = new Team(net);
    const id = await team.storePlan();
    await killed(team, "create net", (gate) => team.applyStored(id, { gate }));
    await expect(team.applyStored(id)).rejects.toMatchObject(refused);
    await expect(team.apply({ spec: { vpc: thing({}, { from: "net" }) } })).rejects.toMatchObject(refused);
    expect(await team.applyStored(id, { allowCreate: addresses("net") })).toMatchObject({ left: 0 });
  });

  test("is not repeated after a rename with no $from, whatever it read and whatever its secrets", async () => {
    const server = (secret) => thing({ name: "server", parent: "@net.id", secret });
    const team = new Team({ ...net, old: server("first password") });
    await killed(team, "create server");
    expect(team.record("old")?.intent?.asked).toMatch(/^[0-9a-f]{12}$/);

    team.spec = { ...net, fresh: server("second password") };
    await expect(team.apply()).rejects.toMatchObject({
      ...refused,
      diagnostics: [{ address: "fresh", next: expect.stringContaining("pravo state recover old") }],
    });
    await team.apply({ spec: { ...net, fresh: { ...server("first password"), import: "id-002" } } });
    expect(team.cloud.changes).toEqual(["create net", "create server"]);
  });

  test("holds up no twin while its own address is still declared", async () => {
    const twin = thing({ name: "twin" });
    const team = new Team({ a: twin });
    await killed(team, "create twin");
    expect(await team.apply({ spec: { a: twin, b: twin }, only: addresses("b") })).toMatchObject({
      applied: { add: 1 },
    });
  });

  test("is settled by importing its object", async () => {
    const team = await inDoubt();
    await team.apply({ spec: { net: thing({}, { import: "id-001" }) } });
    expect([team.cloud.changes, await warningsOf(team)]).toEqual([["create net"], []]);
  });

  test("is repeated after a recovery", async () => {
    const team = await inDoubt();
    expect(await team.recover()).toMatchObject([{ aftermath: expect.stringContaining("$import") }]);
    expect(await team.apply()).toMatchObject({ applied: { add: 1 } });
  });

  test("is allowed for one address and one attempt, and once made holds nothing up", async () => {
    const team = await inDoubt();
    const allowCreate = addresses("net");
    await expect(team.apply({ allowCreate: addresses("dns") })).rejects.toMatchObject(refused);
    await killed(team, "create net", (gate) => team.apply({ gate, allowCreate }));
    await expect(team.apply()).rejects.toMatchObject(refused);
    await team.apply({ allowCreate });
    await team.apply({ destroy: true });
    await team.apply();
    expect(await team.recover()).toMatchObject(
      Array(2).fill({ aftermath: expect.stringContaining("id id-005, which must stay") }),
    );
  });

  test.each([
    ["after its delete", false],
    ["before its delete", true],
  ])("is not repeated where a replace creates %s", async (_, createsFirst) => {
    const team = await Team.applied(zoned("a", createsFirst));
    team.spec = zoned("b", createsFirst);
    await killed(team, "create net");
    await expect(team.apply()).rejects.toMatchObject(refused);
  });

  test.each([
    ["delete net", 0],
    ["put resources/net", 1],
  ])("is not suspected of a replace that died at its %s", async (step, skip) => {
    const team = await Team.applied(zoned("a"));
    team.spec = zoned("b");
    await killed(team, step, undefined, skip);
    await team.apply();
    expect(team.cloud.named("net")).toMatchObject([{ zone: "b" }]);
  });

  test("is not repeated where a plan resumes over a half-made object", async () => {
    const team = new Team(net);
    const id = await team.storePlan();
    await expect(team.applyStored(id, { gate: failing("create", faults.halfDone) })).rejects.toThrow("half");
    await killed(team, "create net", (gate) => team.applyStored(id, { gate }));
    await expect(team.applyStored(id)).rejects.toMatchObject(refused);
  });
});

describe("a result that missed its record", () => {
  const spec = { ...net, id: output("@net.id") };
  const outputsOf = async (team: Team) => [...(await team.run(readOutputs))].map(([, { value }]) => value);

  test("is adopted by the next apply, and refused on a machine that lacks it", async () => {
    const team = new Team(spec);
    await expect(team.apply({ gate: outageOf(team) })).rejects.toThrow("id id-001");
    await expect(team.apply(plainly)).rejects.toMatchObject({ failure: "claimed" });
    team.clock.jump(LEASE);
    await expect(team.apply({ ...plainly, actor: "bob" })).rejects.toMatchObject(refused);

    await team.apply(plainly);
    expect([team.cloud.changes, await outputsOf(team)]).toEqual([["create net"], ["id-001"]]);
    expect([await warningsOf(team), await team.problems()]).toEqual([[], []]);
    expect((await team.run(readHistory)).at(-2)?.begin.notes).toEqual([
      expect.stringMatching(/^adopted net/),
    ]);
  });

  test("lets its stored plan finish, outputs and all, and only once", async () => {
    const team = new Team(spec);
    const id = await team.storePlan();
    await expect(team.applyStored(id, { gate: outageOf(team) })).rejects.toThrow("id id-001");
    team.clock.jump(LEASE);
    await team.applyStored(id);
    expect([team.cloud.changes, await outputsOf(team)]).toEqual([["create net"], ["id-001"]]);
    await expect(team.applyStored(id)).rejects.toThrow("already been applied");
  });

  test("that comes while an apply waits for its claim is adopted, and stops that plan", async () => {
    const team = new Team(net);
    const frozen = pauseAt("create net", { landed: true });
    const alice = team.apply({ gate: frozen.gate }).catch((error) => error);
    await frozen.reached;
    team.clock.jump(LEASE);
    const waiting = pauseAt("put claims/", { skip: 3, landed: true });
    const bob = team.apply({ ...plainly, actor: "bob", gate: waiting.gate }).catch((error) => error);
    await waiting.reached;
    frozen.resume();
    await alice;
    waiting.resume();
    await team.clock.pass(SECOND);
    expect(await bob).toMatchObject({ failure: "stale" });
    expect([team.cloud.changes, actionsOf(await team.plan())]).toEqual([["create net"], []]);
  });

  test("is looked at again if someone has dismissed its call, and may have removed its object", async () => {
    const team = new Team(net);
    await expect(team.apply({ gate: outageOf(team) })).rejects.toThrow("id id-001");
    team.clock.jump(LEASE);
    team.cloud.tamper("net", null);
    await team.recover({ actor: "bob" });
    await team.apply(plainly);
    expect(team.cloud.named("net")).toHaveLength(1);
  });

  test("is not adopted once another address has imported its object", async () => {
    const team = new Team(net);
    await expect(team.apply({ gate: outageOf(team) })).rejects.toThrow("id id-001");
    team.clock.jump(LEASE);
    await team.apply({ actor: "bob", spec: { vpc: thing({ name: "net" }, { import: "id-001" }) } });
    expect(await team.recover()).toMatchObject([
      { outcome: "dismissed", aftermath: "vpc has imported its object." },
    ]);
  });
});

test("a plan does not resume on what it made, once that is destroyed", async () => {
  const team = new Team({ ...net, web: thing({}, { dependsOn: ["net"] }) });
  const id = await team.storePlan();
  await team.applyStored(id, { only: addresses("net") });
  await team.apply({ destroy: true });
  await expect(team.applyStored(id)).rejects.toMatchObject({ failure: "stale" });
});

test("a dismissed update points at no object to remove, and is still made good", async () => {
  const team = await Team.applied({ net: thing({ size: 1 }) });
  await killed(team, "update net", (gate) => team.apply({ gate, spec: { net: thing({ size: 2 }) } }));
  expect(await team.recover()).toMatchObject([
    { aftermath: "It left no object outside the state, and the next plan reads the recorded one." },
  ]);
  await team.apply();
  expect(team.cloud.named("net")).toMatchObject([{ size: 1 }]);
});

test("the same --only resumes an apply or a destroy, and still refuses a typo", async () => {
  const team = new Team({ ...net, web: thing({ parent: "@net.id" }), dns: thing() });
  const run = { ...plainly, only: addresses("net", "web") };
  await expect(team.apply({ ...run, gate: failing("create web", faults.refusal) })).rejects.toThrow(
    "refused",
  );
  await team.apply(run);
  await expect(team.apply({ ...plainly, only: addresses("net", "wbe") })).rejects.toThrow("names wbe");

  const destroy = { ...run, destroy: true };
  await expect(team.apply({ ...destroy, gate: failing("delete net", faults.refusal) })).rejects.toThrow(
    "refused",
  );
  await team.apply(destroy);
  expect(team.cloud.changes).toEqual(["create net", "create web", "delete web", "delete net"]);
});
