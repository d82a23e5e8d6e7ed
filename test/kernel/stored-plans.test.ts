import { describe, expect, test } from "vitest";
import {
  applyPlan,
  encodePlanFile,
  forget,
  listPlans,
  openPlanFile,
  openStoredPlan,
  planSummaryDocument,
  releaseReservations,
} from "../../kernel/host.ts";
import { output, thing } from "./rig/blueprint.ts";
import { failing, faults, pauseAt } from "./rig/steps.ts";
import { addresses, DAY, HOUR, Team } from "./rig/team.ts";

const pair = { net: thing(), web: thing({ parent: "@net.id" }) };
const stale = { failure: "stale" };

describe("the status of a stored plan", () => {
  test("is pending in a new state of three objects, and applied once it is", async () => {
    const team = new Team(pair);
    const id = await team.storePlan();
    expect(team.keys()).toEqual(["meta.json", `plans/${id}.meta.json`, `plans/${id}.plan.json`]);
    expect(await team.status(id)).toBe("pending");

    await team.applyStored(id);
    expect(await team.status(id)).toBe("applied");
    await expect(team.applyStored(id)).rejects.toThrow("this plan has already been applied");
    expect(team.cloud.objects.size).toBe(2);
  });

  test("names who finished it, also once others have changed its resources", async () => {
    const team = new Team(pair);
    const id = await team.storePlan();
    const applier = () =>
      team.run(async (root) => (await listPlans(root)).map(planSummaryDocument)[0].applied_by);
    await team.applyStored(id, { actor: "bob", only: addresses("net") });
    expect(await applier()).toBe(null);
    await team.applyStored(id, { actor: "carol" });
    await team.apply({ actor: "dave", spec: {} });
    expect(await applier()).toBe("carol");
  });

  test("is partial after a closed part, and the same command applies the rest", async () => {
    const team = new Team(pair);
    const id = await team.storePlan();
    await team.applyStored(id, { only: addresses("net") });
    expect(await team.listed(id)).toMatchObject({
      status: "partial",
      changes: [{ done: true }, { done: false }],
    });
    expect(await team.applyStored(id, { only: addresses("net") })).toMatchObject({
      applied: { add: 0 },
      left: 1,
    });
    expect(await team.applyStored(id)).toMatchObject({ applied: { add: 1 }, left: 0 });
  });

  test("is partly stale when the state moved under some changes, and names the rest", async () => {
    const team = new Team({ ...pair, dns: thing() });
    const id = await team.storePlan();
    await team.apply({ actor: "bob", spec: { net: thing() } });
    expect(await team.listed(id)).toMatchObject({ status: "partly-stale", apply_only: ["dns"] });

    await expect(team.applyStored(id)).rejects.toMatchObject({
      ...stale,
      diagnostics: [{ next: "The rest still applies with: --only dns" }],
    });
    await team.applyStored(id, { only: addresses("dns") });
    expect(team.cloud.changes).toEqual(["create net", "create dns"]);
    expect(await team.status(id)).toBe("stale");
  });

  test.each([
    [
      "net changed in state (revision 2, plan expected 1)",
      (team) => team.apply({ spec: { net: thing({ size: 3 }) } }),
    ],
    [
      "net changed in state (it was destroyed and created again)",
      (team) => team.apply({ destroy: true }).then(() => team.apply()),
    ],
    [
      "net changed in state (revision 0, plan expected 1)",
      (team) => team.run((root) => forget(root, addresses("net"))),
    ],
    ["web has come to depend on net, which the plan destroys", (team) => team.apply({ spec: pair })],
    [
      "net has drifted since the plan was made",
      (team) => (team.cloud.tamper("net", { size: 9 }), team.plan({ refresh: "all" })),
    ],
  ])("is stale when %s", async (reason, move) => {
    const team = await Team.applied({ net: thing() });
    const id = await team.storePlan({ destroy: true });
    await move(team);
    const changes = team.cloud.changes.length;

    expect(await team.listed(id)).toMatchObject({ status: "stale", conflicts: [reason] });
    await expect(team.applyStored(id)).rejects.toMatchObject({
      ...stale,
      diagnostics: [{ detail: `- ${reason}` }],
    });
    expect(team.cloud.changes).toHaveLength(changes);
  });

  test("is expired from the end of its time to live", async () => {
    const team = new Team(pair);
    const id = await team.storePlan({ ttl: HOUR });
    team.clock.jump(HOUR - 1);
    expect(await team.status(id)).toBe("pending");
    team.clock.jump(1);
    expect(await team.status(id)).toBe("expired");
    await expect(team.applyStored(id)).rejects.toMatchObject({
      ...stale,
      message: "this plan expired a moment ago",
    });
  });

  test("stays pending through an empty apply, a clean drift run and a record that is only refreshed", async () => {
    const team = await Team.applied({ ...pair, id: output("@web.id") });
    const id = await team.storePlan({ spec: { ...pair, web: thing({ parent: "@net.id", size: 2 }) } });
    team.clock.jump(HOUR);

    expect(await team.apply({ refresh: "all", full: true })).not.toHaveProperty("txn");
    expect((await team.plan({ refresh: "all" })).stats).toMatchObject({ refreshed: 2, drifted: 0 });
    await team.apply({ spec: { ...pair, net: thing({}, { lifecycle: { refresh: DAY } }) } });
    expect(team.record("net")?.resource?.refresh).toBe(DAY);
    expect(await team.status(id)).toBe("pending");
  });

  test("is never stale because of its own apply, whenever it is listed", async () => {
    for (let skip = 0; ; skip++) {
      const team = new Team(pair);
      const id = await team.storePlan();
      const pause = pauseAt("", { skip });
      const listing = team.collect({ gate: pause.gate });
      if (await Promise.race([pause.reached, listing])) return expect(skip).toBeGreaterThan(5);
      await team.applyStored(id);
      pause.resume();
      expect((await listing).marked).toEqual([]);
    }
  });
});

describe("a stored plan is refused", () => {
  test("in another checkout", async () => {
    const team = new Team(pair);
    await expect(team.applyStored(await team.storePlan(), { spec: { net: thing() } })).rejects.toMatchObject({
      diagnostics: [{ detail: "- the configuration changed since the plan was made (main.json changed)" }],
    });
  });

  test.each([
    ["does not match its digest", (text) => text.replace('"actor": "alice"', '"actor": "bob"')],
    ["is cut short", (text) => text.slice(0, -20)],
  ])("when it %s", async (message, damage) => {
    const team = new Team(pair);
    const id = await team.storePlan();
    await team.overwrite(`plans/${id}.plan.json`, damage(team.text(`plans/${id}.plan.json`)));
    await expect(team.applyStored(id)).rejects.toThrow(message);
  });

  test("when the provider now plans something else", async () => {
    const team = new Team(pair);
    const id = await team.storePlan();
    const plan = team.cloud.plan.bind(team.cloud);
    team.cloud.plan = (call) => plan({ ...call, config: { ...call.config, size: 7 } });
    await expect(team.applyStored(id)).rejects.toMatchObject({
      ...stale,
      message: expect.stringContaining("another size"),
    });
    expect(team.cloud.changes).toEqual([]);
  });

  test("as a file, by another state", async () => {
    const team = new Team(pair);
    const id = await team.storePlan();
    const text = encodePlanFile((await team.run((root) => openStoredPlan(root, id))).plan);
    const applying = new Team(pair, 2).run((root) =>
      applyPlan(
        root,
        openPlanFile("a.plan", text, async () => {}),
      ),
    );
    await expect(applying).rejects.toMatchObject({
      diagnostics: [{ detail: expect.stringContaining("lineage differs") }],
    });
  });
});

describe("a reservation", () => {
  async function reserved() {
    const team = new Team(pair);
    return { team, id: await team.storePlan({ reserveFor: HOUR }) };
  }

  test("keeps other actors off its resources, and no others, until it ends", async () => {
    const { team } = await reserved();
    await expect(team.apply({ actor: "bob" })).rejects.toMatchObject({
      failure: "claimed",
      message: expect.stringContaining("alice has reserved net, web since"),
    });
    await team.apply({ actor: "bob", spec: { dns: thing() } });
    team.clock.jump(HOUR);
    await team.apply({ actor: "bob" });
    expect(team.keys("claims/")).toEqual([]);
  });

  test("lets its owner through", async () => {
    const { team } = await reserved();
    expect(await team.apply()).toMatchObject({ applied: { add: 2 } });
  });

  test("lets anyone apply its plan, and ends when that is whole", async () => {
    const { team, id } = await reserved();
    await team.applyStored(id, { actor: "bob", only: addresses("net") });
    expect((await team.listed(id))?.reserved_until).toBe("2030-01-01T01:00:00.000Z");
    await team.applyStored(id, { actor: "bob" });
    expect(team.keys("claims/")).toEqual([]);
  });

  test("can be released", async () => {
    const { team, id } = await reserved();
    expect(await team.run((root) => releaseReservations(root, id))).toMatchObject([{ actor: "alice" }]);
    expect(await team.apply({ actor: "bob" })).toMatchObject({ applied: { add: 2 } });
  });

  test("of what another actor has reserved stores no plan", async () => {
    const { team } = await reserved();
    await expect(team.storePlan({ actor: "bob", reserveFor: HOUR })).rejects.toMatchObject({
      failure: "claimed",
    });
    expect(team.keys("plans/")).toHaveLength(2);
  });

  test("is withdrawn if its plan cannot be stored", async () => {
    const team = new Team(pair);
    const gate = failing("put plans/", faults.errorBefore);
    await expect(team.storePlan({ reserveFor: HOUR, gate })).rejects.toThrow("the connection was reset");
    expect(team.keys("claims/")).toEqual([]);
  });
});
