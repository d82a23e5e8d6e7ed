import { describe, expect, test } from "vitest";
import { listClaims, oneLine, unlock } from "../../kernel/host.ts";
import { readHistory } from "../support/transactions.ts";
import { thing } from "./rig/blueprint.ts";
import { failing, faults, pauseAt } from "./rig/steps.ts";
import { actionsOf, addresses, DAY, LEASE, SECOND, Team, type Run } from "./rig/team.ts";

const net = { net: thing() };
const pair = { ...net, web: thing({ parent: "@net.id" }) };
const claimed = { failure: "claimed" };

/** Starts an apply and holds it at a step. `finish` lets it go on, and gives its result or its error. */
async function heldApply(team: Team, pause: ReturnType<typeof pauseAt>, run: Run = {}) {
  const applying = team.apply({ ...run, gate: pause.gate }).catch((error) => error);
  await pause.reached;
  return { finish: () => (pause.resume(), applying) };
}

const warningsOf = async (team: Team, run?: Run) => (await team.plan(run)).warnings.map(oneLine);

async function unlockFirst(team: Team) {
  await team.run(async (root) => unlock(root, (await listClaims(root))[0]?.id ?? ""), { actor: "bob" });
}

describe("a claim", () => {
  test("lets disjoint applies that read the same resource run side by side", async () => {
    const team = await Team.applied(net);
    const alice = await heldApply(team, pauseAt("create web"), { spec: pair });
    await team.apply({ actor: "bob", spec: { ...net, dns: thing({ parent: "@net.id" }) } });
    expect(await alice.finish()).toMatchObject({ applied: { add: 1 } });
    expect(team.cloud.changes).toEqual(["create net", "create dns", "create web"]);
    expect(await team.problems()).toEqual([]);
  });

  test("is renewed through a call that outlasts its lease, and names its holder to a rival", async () => {
    const team = new Team(net);
    const alice = await heldApply(team, pauseAt("create net", { slow: true }));
    await team.clock.pass(5 * LEASE);
    await expect(team.apply({ actor: "bob" })).rejects.toMatchObject({
      ...claimed,
      message: "alice holds net since 2030-01-01T00:00:00.000Z (5 minutes ago): pravo",
    });
    expect(await alice.finish()).toMatchObject({ applied: { add: 1 } });
  });

  test("keeps a resource from being destroyed while it gains a dependent", async () => {
    const team = await Team.applied(net);
    const alice = await heldApply(team, pauseAt("put resources/web"), { spec: pair });
    await expect(team.apply({ actor: "bob", destroy: true })).rejects.toMatchObject(claimed);

    const waiting = team.apply({ actor: "bob", destroy: true, lockTimeout: LEASE }).catch((error) => error);
    await team.clock.pass(SECOND);
    await alice.finish();
    await team.clock.pass(SECOND);
    expect((await waiting).diagnostics[0].detail).toBe(
      "- web has come to depend on net, which the plan destroys",
    );
  });

  test("is checked anew for an intent that is written after another's check has left", async () => {
    const team = new Team({ a: thing(), b: thing() });
    const intentOfB = pauseAt("put resources/b", { slow: true });
    const checkOfA = pauseAt("list claims/", { landed: true, slow: true });
    let hasIntent = false;
    const gate = (step, perform) => {
      hasIntent ||= step.target.startsWith("resources/a");
      return (hasIntent && step.call === "list" ? checkOfA : intentOfB).gate(step, perform);
    };
    const applying = team.apply({ gate }).catch((error) => error);
    await Promise.all([intentOfB.reached, checkOfA.reached]);
    await unlockFirst(team);

    intentOfB.resume();
    await team.clock.pass(SECOND);
    checkOfA.resume();
    await applying;
    expect(team.cloud.changes).toEqual([]);
  });

  test("of a dead run lapses: the next apply breaks it, logs its end, and removes it a day later", async () => {
    const team = new Team(pair);
    await heldApply(team, pauseAt("create web"));
    expect(await warningsOf(team)).toEqual([expect.stringMatching(/^web: the create .* is still running/)]);
    team.clock.jump(LEASE);
    await team.apply({ actor: "bob", allowCreate: addresses("web") });

    const [first] = await team.run(readHistory);
    expect(first?.ends).toMatchObject([
      { actor: "bob", records: [{ outcome: "written" }, { outcome: "interrupted" }] },
    ]);
    expect([await team.run(listClaims), team.keys("claims/").length]).toEqual([[], 1]);
    team.clock.jump(DAY + 1);
    await team.apply({ destroy: true });
    expect(team.keys("claims/")).toEqual([]);
  });

  test("that is unlocked lets its holder start nothing more", async () => {
    const team = new Team(net);
    const alice = await heldApply(team, pauseAt("put resources/net"));
    await unlockFirst(team);
    expect(await alice.finish()).toMatchObject(claimed);
    expect([team.cloud.changes, await warningsOf(team)]).toEqual([[], []]);
  });

  test("that is unlocked before its holder read the state leaves the next holder's work alone", async () => {
    const team = new Team(net);
    const alice = await heldApply(team, pauseAt("put claims/", { skip: 1, landed: true }));
    await unlockFirst(team);
    const bob = await heldApply(team, pauseAt("create net"), { actor: "bob" });
    expect(await alice.finish()).toMatchObject(claimed);
    expect(await bob.finish()).toMatchObject({ applied: { add: 1 } });
  });

  test("that was broken and removed does not come back on a store that creates a missing key", async () => {
    const team = await Team.applied({ dns: thing() });
    const put = team.store.put.bind(team.store);
    team.store.put = (key, body, expected) =>
      put(key, body, team.store.objects.has(key) ? expected : "absent");
    const alice = await heldApply(team, pauseAt("get claims/", { landed: true }), {
      spec: { ...team.spec, ...net },
    });
    for (const size of [1, 2]) {
      team.clock.jump(2 * DAY);
      await team.apply({ actor: "bob", spec: { dns: thing({ size }) } });
    }
    const bob = await heldApply(team, pauseAt("create net"), { actor: "bob", spec: net });
    expect(await alice.finish()).toMatchObject(claimed);
    expect(await bob.finish()).toMatchObject({ applied: { add: 1 } });
  });
});

describe("an interrupted call", () => {
  test("is reported until it is dismissed, even once it has been repeated", async () => {
    const team = new Team(net);
    await expect(team.apply({ gate: failing("create", faults.errorAfter) })).rejects.toThrow(
      "connection was reset",
    );
    await team.apply({ allowCreate: addresses("net") });
    expect(await warningsOf(team)).toEqual([
      expect.stringMatching(/^net: the create of this thing by alice .* was interrupted/),
    ]);

    expect(await team.recover({ dryRun: true })).toMatchObject([
      { kind: "interrupted", outcome: "dismissed" },
    ]);
    expect(await team.recover({ only: addresses("web") })).toEqual([]);
    expect(await team.recover()).toHaveLength(1);
    expect([await warningsOf(team), team.record("net")?.revision]).toEqual([[], 1]);
  });

  test("is not one that the provider refused", async () => {
    const team = new Team(net);
    await expect(team.apply({ gate: failing("create", faults.refusal) })).rejects.toThrow(
      "net: the cloud refused",
    );
    expect(await warningsOf(team)).toEqual([]);
  });

  test("is left alone by a recovery while its claim stands", async () => {
    const team = new Team(net);
    const alice = await heldApply(team, pauseAt("create net"));
    expect(await team.recover()).toMatchObject([{ kind: "running", outcome: "left" }]);
    expect(await alice.finish()).toMatchObject({ applied: { add: 1 } });
  });
});

describe("a late result", () => {
  /** Alice's create returns after her lease has ended and Bob has applied. */
  async function overtaken(team: Team, hers, his) {
    const alice = await heldApply(team, pauseAt("create", { landed: true }), { spec: hers });
    team.clock.jump(LEASE);
    await team.apply({ actor: "bob", spec: his, allowCreate: addresses("net") });
    expect((await alice.finish()).message).toMatch(
      /the result \(id id-\d+\) could not be written to its record/,
    );
  }

  test("is reported with its id, and adopted if its record has not moved", async () => {
    const team = new Team({ ...net, dns: thing() });
    await overtaken(team, net, { dns: thing() });
    expect(await warningsOf(team)).toEqual([
      expect.stringMatching(/^net: a late result .* thing with id id-001/),
    ]);
    expect(await team.recover()).toMatchObject([{ kind: "late", outcome: "adopted" }]);
    expect(await team.plan({ full: true })).toMatchObject({ changes: [], warnings: [] });
    expect([team.keys("late/"), await team.problems()]).toEqual([[], []]);
  });

  test("overwrites no newer record, and its id is in the log before it is dismissed", async () => {
    const team = new Team(net);
    await overtaken(team, net, net);
    const crash = pauseAt("remove late/", { landed: true });
    await Promise.race([crash.reached, team.recover({ gate: crash.gate })]);
    expect(team.record("net")?.resource?.attributes.id).toBe("id-002");
    expect((await team.run(readHistory)).at(-1)?.begin.notes).toEqual([
      expect.stringMatching(/^dismissed net: .* id-001$/),
    ]);
  });

  test("whose dependency has been destroyed is adopted with a warning, and can then be destroyed", async () => {
    const team = await Team.applied(net);
    await overtaken(team, pair, {});
    await team.recover();
    expect(team.warnings).toEqual(["net: these still depend on it: web"]);
    expect(actionsOf(await team.plan({ spec: {} }))).toEqual(["delete web"]);
  });

  test("stays on the machine when the store is down, and others see an interrupted call", async () => {
    const team = new Team(net);
    const gate = (step, perform) =>
      team.cloud.objects.size > 0 && step.call === "put" ? faults.errorBefore() : perform();
    await expect(team.apply({ gate })).rejects.toThrow("id id-001");
    expect(team.warnings).toEqual([expect.stringContaining("could not close its transaction")]);
    team.clock.jump(LEASE);

    expect(await warningsOf(team, { actor: "bob" })).toEqual([expect.stringContaining("was interrupted")]);
    expect(await team.recover()).toMatchObject([{ kind: "late", outcome: "adopted" }]);
    expect(await team.plan({ actor: "bob" })).toMatchObject({ changes: [], warnings: [] });
  });

  test("whose write had landed after all changes nothing", async () => {
    const team = new Team(net);
    await expect(team.apply({ gate: failing("put resources/", faults.errorAfter, 1) })).rejects.toThrow(
      "id id-001",
    );
    const { stamp } = team.record("net") ?? {};
    expect(await team.recover()).toMatchObject([{ outcome: "adopted" }]);
    expect(team.record("net")).toMatchObject({ stamp, revision: 1 });
  });
});
