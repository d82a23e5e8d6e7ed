import { describe, expect, test } from "vitest";
import { forget, listResources, oneLine, planDocument } from "../../kernel/host.ts";
import { renamed, thing } from "./rig/blueprint.ts";
import { failing, faults, pauseAt } from "./rig/steps.ts";
import { actionsOf, addresses, LEASE, Team } from "./rig/team.ts";

const estate = (net = {}) => ({ net: thing(net), web: thing({ parent: "@net.id" }) });
const moved = (net = {}) => renamed(estate(net), "net", "vpc");

const recorded = async (team: Team) => (await team.run(listResources)).map(([address]) => address);

async function expectSettled(team: Team) {
  expect((await team.plan({ full: true, refresh: "all" })).changes).toEqual([]);
  expect(await team.problems()).toEqual([]);
}

describe("$from", () => {
  test("moves the record and the edges to it, touches no object, and may then stay", async () => {
    const team = await Team.applied(estate());
    team.spec = moved();
    expect(planDocument(await team.plan(), { showSensitive: false })).toMatchObject({
      summary: { add: 0, change: 0, destroy: 0 },
      changes: [{ addr: "vpc", action: "move", from: "net", after: { id: "id-001" } }],
    });
    await team.apply();
    expect(team.cloud.changes).toEqual(["create net", "create web"]);
    expect([team.record("net")?.resource, team.record("web")?.resource?.edges]).toEqual([null, ["vpc"]]);
    await expectSettled(team);

    team.spec = { ...moved(), net: thing({ name: "other" }) };
    await team.apply();
    await expectSettled(team);
    expect(actionsOf(await team.plan({ spec: moved() }))).toEqual(["delete net"]);
  });

  test.each([
    [{ size: 2 }, ["update vpc"]],
    [{ zone: "west" }, ["replace vpc", "replace web"]],
  ])("with %j is one change, which resumes after a kill at any step", async (edit, actions) => {
    for (let skip = 0; ; skip++) {
      const team = await Team.applied(estate());
      team.spec = moved(edit);
      if (skip === 0) expect(actionsOf(await team.plan())).toEqual(actions);
      const id = await team.storePlan();
      const crash = pauseAt("put", { skip, landed: true });
      if (await Promise.race([crash.reached, team.applyStored(id, { gate: crash.gate })])) break;
      team.clock.jump(LEASE);

      const names = (await recorded(team)).filter((address) => address !== "web");
      expect(names).toHaveLength(team.cloud.named("net").length);
      await team.recover();
      if ((await team.status(id)) !== "applied") await team.applyStored(id);
      await team.apply();
      expect([...team.cloud.objects.values()]).toMatchObject([{ name: "net", ...edit }, { name: "web" }]);
      expect(await recorded(team)).toEqual(["vpc", "web"]);
      await expectSettled(team);
    }
  });

  test("a dependent whose record still names the old address is destroyed first", async () => {
    const team = await Team.applied({ a: thing(), z: thing({ parent: "@a.id" }) });
    await team.apply({ spec: renamed(team.spec, "a", "b"), only: addresses("b") });
    expect(team.record("z")?.resource?.edges).toEqual(["a"]);
    expect(actionsOf(await team.plan({ spec: {} }))).toEqual(["delete z", "delete b"]);
  });

  test("claims both addresses, and a change at either makes the plan stale", async () => {
    const team = await Team.applied({ net: thing() });
    const spec = renamed(team.spec, "net", "vpc");
    const [resize, move] = [{ net: thing({ size: 2 }) }, await team.storePlan({ spec })];
    const resizing = await team.storePlan({ spec: resize });

    const pause = pauseAt("put resources/");
    const moving = team.applyStored(move, { spec, gate: pause.gate });
    await pause.reached;
    await expect(team.applyStored(resizing, { spec: resize })).rejects.toThrow("holds net");
    pause.resume();
    await moving;
    expect(await team.status(resizing)).toBe("stale");

    const back = await team.storePlan({ spec: { net: thing({}, { from: "vpc" }) } });
    await team.apply({ spec: renamed(resize, "net", "vpc") });
    expect(await team.status(back)).toBe("stale");
  });

  test("carries drift and prevent_destroy along, and creates what is gone", async () => {
    const team = await Team.applied({ a: thing({}, { lifecycle: { preventDestroy: true } }), b: thing() });
    team.spec = renamed(renamed({ a: thing(), b: thing() }, "a", "a2"), "b", "b2");
    team.cloud.tamper("a", { size: 9 });
    team.cloud.tamper("b", null);
    await team.plan({ refresh: "all" });
    expect(actionsOf(await team.plan({ refresh: "false" }))).toEqual(["update a2", "create b2"]);
    await team.apply({ refresh: "false" });
    expect([await recorded(team), team.keys("marks/")]).toEqual([["a2", "b2"], []]);
    await expect(team.plan({ spec: {} })).rejects.toThrow(
      "a2: the plan would destroy it, but it has prevent_destroy",
    );
  });

  const from = (address: string) => thing({}, { from: address });
  test.each([
    ["two that name one", { b: thing(), c: from("a"), d: from("a") }, "c, d each name a in $from"],
    ["a taken address", { b: from("a") }, "holds a resource at both addresses"],
    ["a swap", { a: from("b"), b: from("a") }, "cannot swap addresses"],
    ["a chain", { b: from("a"), c: from("b") }, "c: $from names b, which the spec still declares"],
  ])("refuses %s", async (_, spec, message) => {
    const team = await Team.applied({ a: thing(), b: thing() });
    await expect(team.plan({ spec })).rejects.toThrow(message);
  });

  test("without it, --only cannot take a name and leave its old bearer for later", async () => {
    const team = await Team.applied({ a: thing() });
    team.spec = { b: thing({ name: "a" }), c: thing() };
    await expect(team.apply({ only: addresses("b") })).rejects.toThrow("cannot be applied without a");
    expect(await team.apply({ only: addresses("c") })).toMatchObject({ left: 2 });
  });

  test("is hinted at when one create fits one delete", async () => {
    const team = await Team.applied({ a: thing({ size: 1 }), b: thing({ size: 2 }) });
    const { warnings } = await team.plan({
      spec: { c: thing({ name: "a", size: 1 }), d: thing({ name: "b", size: 3 }) },
    });
    expect(warnings.map(oneLine)).toEqual([expect.stringMatching(/^c: this looks like a rename of a/)]);
  });
});

describe("$import", () => {
  async function unmanaged(config = {}) {
    const team = await Team.applied({ net: thing() });
    await team.run((workspace) => forget(workspace, addresses("net")));
    team.spec = { ...estate(), net: thing(config, { import: "id-001" }) };
    return team;
  }

  test.each([
    [{}, "import", []],
    [{ size: 2 }, "update", ["update net"]],
    [{ zone: "west" }, "replace", ["delete net", "create net"]],
  ])("with %j is shown as %s, and may then stay", async (config, action, calls) => {
    const team = await unmanaged(config);
    const { changes, warnings } = planDocument(await team.plan(), { showSensitive: false });
    expect(changes).toMatchObject([{ addr: "net", action, import: "id-001" }, { action: "create" }]);
    expect(warnings.join().includes("will be destroyed")).toBe(action === "replace");
    await team.applyStored(await team.storePlan());
    expect(team.cloud.changes.slice(1)).toEqual([...calls, "create web"]);
    await expectSettled(team);

    await team.apply({ destroy: true });
    expect(actionsOf(await team.plan())).toEqual(["create net", "create web"]);
  });

  test("a replace that failed half-way resumes without a second delete", async () => {
    const team = await unmanaged({ zone: "west" });
    const id = await team.storePlan();
    await expect(team.applyStored(id, { gate: failing("create net", faults.refusal) })).rejects.toThrow(
      "refused",
    );
    await team.applyStored(id);
    expect(team.cloud.changes.slice(1)).toEqual(["delete net", "create net", "create web"]);
  });

  test("refuses an object that the plan destroys, whatever id finds it", async () => {
    const team = await Team.applied({ net: thing(), other: thing() });
    team.cloud.objects.set("alias", team.cloud.named("net")[0]);
    const vpc = thing({ name: "net" }, { import: "alias" });
    await expect(team.plan({ spec: { ...team.spec, vpc } })).rejects.toThrow("which net manages already");
    const [net] = team.cloud.named("net");
    team.cloud.objects.set("alias", { ...net, size: 5 });
    await expect(team.plan({ spec: { vpc } })).rejects.toThrow(
      "looks like that of net, which the plan destroys",
    );
    team.cloud.objects.set("alias", net);
    await team.run((workspace) => forget(workspace, addresses("net")));
    expect(actionsOf(await team.plan({ spec: { vpc } }))).toEqual(["delete other", "import vpc"]);
  });

  test("is stale once another address has taken the object", async () => {
    const team = await unmanaged();
    const spec = { vpc: thing({ name: "net" }, { import: "id-001" }) };
    const id = await team.storePlan({ spec });
    await team.apply({ actor: "bob" });
    await expect(team.applyStored(id, { spec })).rejects.toMatchObject({
      failure: "stale",
      diagnostics: [
        { detail: expect.stringContaining('vpc: $import names "id-001", which net manages already') },
      ],
    });
    expect(team.record("vpc")).toBeUndefined();
  });

  test("refuses an id that names nothing, or an object that is managed", async () => {
    const team = await Team.applied({ net: thing() });
    const importing = (id: string) => team.plan({ spec: { vpc: thing({ name: "net" }, { import: id }) } });
    await expect(importing("id-404")).rejects.toThrow('$import names "id-404", but no thing has that id');
    await expect(importing("id-001")).rejects.toThrow("which net manages already");
  });
});
