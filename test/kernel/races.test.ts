import { describe, expect, test } from "vitest";
import { listResources, readOutputs } from "../../kernel/host.ts";
import { output, thing } from "./rig/blueprint.ts";
import { pauseAt } from "./rig/steps.ts";
import { addresses, LEASE, SECOND, Team } from "./rig/team.ts";

describe("two applies that feed one output", () => {
  const specOf = (a: number, b: number, both = output(["@a.size", "@b.size"])) => ({
    a: thing({ size: a }),
    b: thing({ size: b }),
    both,
  });
  const outputOf = async (team: Team) => [...(await team.run(readOutputs)).values()][0]?.value;

  test("leave it right, wherever the one stands while the other runs", async () => {
    for (let skip = 0; ; skip++) {
      const team = await Team.applied(specOf(1, 1));
      const [hers, his] = [{ spec: specOf(2, 1) }, { spec: specOf(1, 2), actor: "bob" }];
      const [first, second] = [await team.storePlan(hers), await team.storePlan(his)];
      const pause = pauseAt("", { skip });
      const alice = team.applyStored(first, { ...hers, gate: pause.gate });
      if (await Promise.race([pause.reached, alice])) break;
      await team.applyStored(second, his);
      pause.resume();
      await alice;
      expect([await outputOf(team), await team.problems()]).toEqual([[2, 2], []]);
    }
  });

  test("leave it right when each takes one part of the same plan", async () => {
    const spec = specOf(2, 2);
    const team = await Team.applied(specOf(1, 1));
    const id = await team.storePlan({ spec });
    const pause = pauseAt("update a", { slow: true });
    const alice = team.applyStored(id, { spec, only: addresses("a"), gate: pause.gate });
    await pause.reached;
    await team.applyStored(id, { spec, only: addresses("b"), actor: "bob" });
    expect(await outputOf(team)).toEqual([1, 1]);
    pause.resume();
    await alice;
    expect([await outputOf(team), await team.problems()]).toEqual([[2, 2], []]);
  });

  test("leave it right though neither change alters it alone", async () => {
    const both = output({ $min: ["@a.size", "@b.size"] });
    const team = await Team.applied(specOf(1, 1, both));
    const runs = [{ spec: specOf(2, 1, both) }, { spec: specOf(1, 2, both) }];
    const ids = [await team.storePlan(runs[0]), await team.storePlan(runs[1])];
    for (const [i, id] of ids.entries()) await team.applyStored(id, runs[i]);
    expect([await outputOf(team), await team.problems()]).toEqual([2, []]);
  });

  test("keep a definition that the later plan did not show a change to", async () => {
    const team = await Team.applied(specOf(1, 1, output("@a.name")));
    const spec = specOf(2, 1, output("@a.name"));
    const id = await team.storePlan({ spec });
    await team.apply({ spec: specOf(1, 1, output("@b.name")) });
    await team.applyStored(id, { spec });
    expect(await outputOf(team)).toBe("b");
  });
});

describe("an import", () => {
  const taking = (id = "vm") => thing({ name: "vm", size: 2 }, { import: id });
  const recorded = async (team: Team) => (await team.run(listResources)).map(([address]) => address);

  async function whileAliceImports() {
    const team = new Team();
    const unset = { links: null, secret: null, zone: null, parent: null };
    for (const id of ["vm", "other"])
      team.cloud.objects.set(id, { ...unset, id, name: "vm", size: 1, etag: "0" });
    const pause = pauseAt("update vm", { slow: true });
    const alice = team.apply({ spec: { a: taking() }, gate: pause.gate });
    await pause.reached;
    return { team, finish: () => (pause.resume(), alice) };
  }

  test("holds its object against another address, and no other object", async () => {
    const { team, finish } = await whileAliceImports();
    await expect(team.apply({ actor: "bob", spec: { b: taking() } })).rejects.toMatchObject({
      failure: "claimed",
      message: expect.stringMatching(/^alice holds a /),
    });
    await team.apply({ actor: "bob", spec: { b: taking("other") } });
    await finish();
    expect(await recorded(team)).toEqual(["a", "b"]);
  });

  test("is stale once it has waited for the other", async () => {
    const { team, finish } = await whileAliceImports();
    const bob = team
      .apply({ actor: "bob", spec: { b: taking() }, lockTimeout: LEASE })
      .catch((error) => error);
    await team.clock.pass(SECOND);
    await finish();
    await team.clock.pass(SECOND);
    expect([(await bob).failure, await recorded(team)]).toEqual(["stale", addresses("a")]);
  });

  test("waits for a create that may be making its object", async () => {
    const team = new Team();
    const pause = pauseAt("create vm", { landed: true, slow: true });
    const alice = team.apply({ spec: { vm: thing() }, gate: pause.gate });
    await pause.reached;
    await expect(team.apply({ spec: { b: taking("id-001") } })).rejects.toMatchObject({ failure: "claimed" });
    pause.resume();
    await alice;
    expect(await recorded(team)).toEqual(["vm"]);
  });
});
