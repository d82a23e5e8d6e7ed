import { describe, expect, test } from "vitest";
import { historyDocument } from "../../bin/history.ts";
import { readHistory } from "../support/transactions.ts";
import { lookup, output, thing } from "./rig/blueprint.ts";
import { pauseAt } from "./rig/steps.ts";
import { Tangle } from "./rig/tangle.ts";
import { actionsOf, HOUR, LEASE, Team } from "./rig/team.ts";

const role = thing();
const policy = thing({ links: ["@role.id"] });
const CALM = { drifted: [], pending_changes: 0 };

describe("what an apply does to a neighbour", () => {
  test("is logged, and is no drift, through creates and deletes", async () => {
    const team = await Team.applied({ role, a: policy, b: policy }, new Tangle());
    expect(team.notes()).toEqual(["role: its members changed as a side effect of the change to a, b"]);
    expect(await team.drift()).toMatchObject(CALM);

    team.spec = { role, b: policy, c: policy };
    await team.apply();
    expect(team.cloud.named("role")[0].members).toEqual(["b", "c"]);
    expect([await team.drift(), await team.problems()]).toMatchObject([CALM, []]);
  });

  test("is in the log of that neighbour, and of no other", async () => {
    const team = await Team.applied({ role }, new Tangle());
    team.spec = { ...team.spec, a: policy };
    await team.apply();
    const notesOn = async (address: string) =>
      (await team.run((workspace) => readHistory(workspace, address))).map(
        (one) => historyDocument(one).notes,
      );
    expect(await notesOn("role")).toEqual([
      [],
      ["role: its members changed as a side effect of the change to a"],
    ]);
    expect(await notesOn("a")).toEqual([[]]);
  });

  test("is masked if it holds a short secret of the change", async () => {
    const team = await Team.applied({ role, other: thing() }, new Tangle());
    const telling = thing({ name: "to-zq7", secret: "zq7", links: ["@role.id"] });
    team.spec = { ...team.spec, a: telling, b: thing({ secret: "zq8", links: ["@other.id"] }) };
    await team.apply();
    const { resources } = await team.run(async (workspace) => (await workspace.state()).snapshot());
    expect(resources.get("role")).toMatchObject({
      attributes: { members: ["to-zq7"] },
      echoes: [["members"]],
    });
    expect(resources.get("other")).toMatchObject({ attributes: { members: ["b"] }, sensitive: [] });
  });

  test("is seen where the spec names the neighbour by its id, with no reference", async () => {
    const team = await Team.applied({ role }, new Tangle());
    team.spec = { role, a: thing({ links: [team.cloud.named("role")[0].id] }) };
    await team.apply();
    expect(await team.drift()).toMatchObject(CALM);
  });

  test("is seen where only a data source, read during the apply, gives the neighbour's id", async () => {
    const team = await Team.applied({ role }, new Tangle());
    team.cloud.query = async ({ config: { key } }) => ({ key, id: team.cloud.named("role")[0].id });
    team.spec = { role, seed: thing(), found: lookup("@seed.id"), a: thing({ links: ["@found.id"] }) };
    await team.apply();
    expect(await team.drift()).toMatchObject(CALM);
  });

  test.each([
    ["warns of a difference", true],
    ["ends the excuse if there is none", false],
  ])("is looked for by the plan after a kill, which %s", async (_, landed) => {
    const team = await Team.applied({ role, a: policy }, new Tangle());
    team.spec = { role };
    const crash = pauseAt("delete a", { landed });
    await Promise.race([crash.reached, team.apply({ gate: crash.gate })]);
    team.clock.jump(LEASE);

    const { warnings } = await team.plan();
    expect(warnings.some(({ summary }) => summary.includes("its members differs"))).toBe(landed);
    team.cloud.attach("role", "admin");
    expect((await team.drift()).drifted.some(({ addr }) => addr === "role")).toBe(!landed);
  });

  test("costs two reads of it, however many changes touch it", async () => {
    const team = await Team.applied({ role }, new Tangle());
    team.spec = { role, ...Object.fromEntries([..."abcdefghijklmnop"].map((name) => [name, policy])) };
    await team.apply({ refresh: "false" });
    expect(team.cloud.reads.filter((name) => name === "role")).toHaveLength(2);
  });

  test("is not looked for where the provider says that there is none", async () => {
    const team = await Team.applied({ role, a: policy }, new Tangle({ hasNoSideEffects: true }));
    expect([team.cloud.reads, team.keys("effects/")]).toEqual([[], []]);
  });

  test.each([
    ["updates it", { role: thing({ size: 2 }) }],
    ["replaces it", { role: thing({ zone: "west" }), a: undefined }],
    ["moves it", { site: thing({ name: "role" }, { from: "role" }) }],
    ["rewrites its record", { role: thing({}, { lifecycle: { preventDestroy: true } }) }],
    ["builds on it", { role, z: policy }],
  ])("leaves applicable a stored plan that %s", async (what, edit) => {
    const base = { role, a: thing() };
    const team = await Team.applied(base, new Tangle());
    const spec = {
      a: base.a,
      extra: thing(),
      ...Object.fromEntries(Object.entries(edit).filter(([, node]) => node)),
    };
    const id = await team.storePlan({ spec });

    const linked = thing({ links: [team.cloud.named("role")[0].id] });
    await team.apply({ spec: { ...base, a: linked } });
    await team.drift({ spec: { ...base, a: linked } });
    expect(await team.status(id)).toBe("pending");

    await team.applyStored(id, { spec });
    expect((await team.drift({ spec: { ...spec, a: linked } })).drifted).toEqual([]);
    expect(team.cloud.named("role")[0].members.includes("a")).toBe(what !== "replaces it");
  });

  test("reaches the readers of what it changed", async () => {
    const team = await Team.applied({ role, a: policy, members: output("@role.members") }, new Tangle());
    expect((await team.plan({ refresh: "false" })).outputs).toMatchObject([{ after: { value: ["a"] } }]);
  });

  test("is a pending change where the spec sets that attribute", async () => {
    const team = await Team.applied({ role: thing({ members: [] }), a: policy }, new Tangle());
    expect(actionsOf(await team.plan({ refresh: "false" }))).toEqual(["update role"]);
    expect(await team.drift()).toMatchObject({ drifted: [], pending_changes: 1 });
  });

  test("hides no drift that was there before, and turns no plan stale that saw it", async () => {
    const team = await Team.applied({ role, a: policy }, new Tangle());
    team.cloud.attach("role", "admin");
    const id = await team.storePlan({ spec: { role, a: policy, z: policy } });
    team.spec = { role, a: policy, b: policy };
    await team.apply();

    expect((await team.drift()).drifted).toMatchObject([
      { addr: "role", attributes: [{ path: "members", recorded: ["a", "b"], real: ["a", "admin", "b"] }] },
    ]);
    expect(await team.status(id)).toBe("pending");
    team.cloud.detach("role", "admin");
    expect(await team.drift()).toMatchObject(CALM);
  });

  test("is not lost when two applies act on it at once", async () => {
    const team = await Team.applied({ role }, new Tangle());
    const pause = pauseAt("put effects/", { skip: 1 });
    const slow = team.apply({ spec: { role, a: policy }, gate: pause.gate });
    await pause.reached;
    team.spec = { role, a: policy, b: policy };
    await team.apply({ actor: "bob" });
    pause.resume();
    await slow;
    expect(await team.drift()).toMatchObject(CALM);
  });

  test("is never drift, wherever the apply is killed", async () => {
    for (let skip = 0; ; skip++) {
      const team = await Team.applied({ role, a: policy }, new Tangle({ isRepeatable: true }));
      team.spec = { role };
      const crash = pauseAt("", { skip, landed: true });
      if (await Promise.race([crash.reached, team.apply({ gate: crash.gate })])) break;
      team.clock.jump(LEASE);

      expect((await team.drift()).drifted.map(({ addr }) => addr)).not.toContain("role");
      await team.apply();
      team.cloud.attach("role", "admin");
      expect((await team.drift()).drifted).toMatchObject([
        { attributes: [{ recorded: [], real: ["admin"] }] },
      ]);
    }
  });
});

test("a dependent that went with a replaced object is a pending change, which a default plan sees", async () => {
  const specOf = (zone) => ({ role: thing({ zone }), a: thing({ links: ["@role.name"] }) });
  const team = await Team.applied(specOf("east"), new Tangle());
  team.settings.refresh = HOUR;
  team.spec = specOf("west");
  await team.apply();

  expect(team.warnings).toEqual([expect.stringMatching(/^a: it no longer exists after the change to role/)]);
  expect(await team.drift()).toMatchObject({ drifted: [], pending_changes: 1 });
  await team.apply();
  expect([team.cloud.named("a").length, await team.drift()]).toMatchObject([1, CALM]);
});

describe("a change that no edit of the spec asks for", () => {
  test("from the provider's environment is found by drift, and planned until it is applied", async () => {
    const team = await Team.applied({ role }, new Tangle());
    team.cloud.forced = { size: 7 };
    expect(actionsOf(await team.plan())).toEqual([]);
    expect(await team.drift()).toMatchObject({ drifted: [], pending_changes: 1 });
    expect(actionsOf(await team.plan())).toEqual(["update role"]);

    await team.apply();
    expect([(await team.plan()).stats.skipped, team.keys("marks/")]).toEqual([1, []]);
  });

  test("is no longer planned once the provider has dropped it", async () => {
    const team = await Team.applied({ role }, new Tangle());
    team.cloud.forced = { size: 7 };
    await team.drift();
    team.cloud.forced = {};
    expect([actionsOf(await team.plan()), (await team.plan()).stats.skipped]).toEqual([[], 1]);
  });

  test("after a create that did not converge is in the very next plan", async () => {
    const cloud = Object.assign(new Tangle(), { leftOver: { size: 3 } });
    const team = await Team.applied({ role }, cloud);
    expect(actionsOf(await team.plan({ refresh: "false" }))).toEqual(["update role"]);
  });

  test("is not expected where the provider accepts what came out", async () => {
    const cloud = Object.assign(new Tangle(), { leftOver: { members: ["default"] } });
    const team = await Team.applied({ role }, cloud);
    expect((await team.plan()).stats.skipped).toBe(1);
  });

  test.each([
    ["always_plan", {}, { alwaysPlan: true }],
    ["a type that plans from files", { plansFromFiles: true }, {}],
  ])("is seen by a default plan under %s", async (_, flags, lifecycle) => {
    const team = await Team.applied({ role: thing({}, { lifecycle }) }, new Tangle(flags));
    team.cloud.forced = { size: 7 };
    expect(actionsOf(await team.plan())).toEqual(["update role"]);
  });
});
