import { describe, expect, test } from "vitest";
import { readOutputs } from "../../kernel/host.ts";
import { readHistory } from "../support/transactions.ts";
import { lookup, output, thing } from "./rig/blueprint.ts";
import { failing, faults, pauseAt } from "./rig/steps.ts";
import { actionsOf, addresses, LEASE, Team } from "./rig/team.ts";

const estate = (zone = "east") => ({
  net: thing({ zone }),
  found: lookup("@net.id"),
  web: thing({ parent: "@net.id" }),
  dns: thing({ links: ["@web.id", "@found.id"] }),
  url: output("@dns.etag"),
});

async function expectConverged(team: Team) {
  const plan = await team.plan({ refresh: "all", full: true });
  expect([plan.changes, plan.outputs]).toEqual([[], []]);
  expect(await team.problems()).toEqual([]);
}

describe("an apply", () => {
  test("creates in dependency order, writes outputs, and leaves nothing to do", async () => {
    const team = new Team(estate());
    expect(await team.apply()).toMatchObject({ applied: { add: 3, change: 0, destroy: 0 }, left: 0 });
    expect(team.cloud.changes).toEqual(["create net", "create web", "create dns"]);
    expect(team.cloud.named("dns")).toMatchObject([{ links: ["id-002", "found-id-001"] }]);
    expect([...(await team.run(readOutputs))]).toEqual([["url", { value: "etag-3", sensitive: [] }]]);
    expect(team.keys("claims/")).toEqual([]);
    await expectConverged(team);
  });

  test("replaces dependents around what they stand on, as one revision each", async () => {
    const team = await Team.applied(estate());
    team.spec = estate("west");
    await team.apply();
    expect(team.cloud.changes.slice(3)).toEqual([
      "delete web",
      "delete net",
      "create net",
      "create web",
      "update dns",
    ]);
    expect(["net", "web", "dns"].map((name) => team.record(name)?.revision)).toEqual([2, 2, 2]);
    await expectConverged(team);
  });

  test("replaces a resource that reads drift which the spec has come to match", async () => {
    const specOf = (size) => ({ net: thing({ size }), web: thing({ parent: "@net.etag" }) });
    const team = await Team.applied(specOf(1));
    team.cloud.tamper("net", { size: 2, etag: "moved" });
    team.spec = specOf(2);
    await team.apply();
    expect(team.cloud.changes.slice(2)).toEqual(["delete web", "create web"]);
    await expectConverged(team);
  });

  test("destroys dependents first, and keeps a record of each", async () => {
    const team = await Team.applied(estate());
    await team.apply({ destroy: true });
    expect(team.cloud.changes.slice(3)).toEqual(["delete dns", "delete web", "delete net"]);
    expect(team.record("net")).toMatchObject({ resource: null, revision: 0, stamp: null, counter: 4 });
    expect((await team.run(readOutputs)).size).toBe(0);
  });

  test("of a part that is not closed names the smallest set that is", async () => {
    const team = new Team({ ...estate(), other: thing() });
    await expect(team.apply({ only: addresses("web") })).rejects.toMatchObject({
      diagnostics: [{ next: "The smallest closed set is: --only net,web" }],
    });
    expect(await team.apply({ only: addresses("net", "web") })).toMatchObject({ left: 2 });
    expect(team.cloud.changes).toEqual(["create net", "create web"]);
  });

  test("that is interrupted starts nothing new, records what came back and releases its claim", async () => {
    const team = new Team(estate());
    const [pause, stop] = [pauseAt("create net"), new AbortController()];
    const applying = team.apply({ gate: pause.gate, signal: stop.signal });
    await pause.reached;
    stop.abort();
    pause.resume();
    await expect(applying).rejects.toThrow("interrupted; all that finished is recorded");
    expect(team.keys("claims/")).toEqual([]);
    expect(actionsOf(await team.plan())).toEqual(["create web", "create dns"]);
  });

  test("is not changed by the loss of any reply", async () => {
    const team = new Team(estate());
    await team.apply({ gate: failing("put", faults.lostReply) });
    expect(team.cloud.objects.size).toBe(3);
    expect(await team.run(readHistory)).toMatchObject([{ ends: [{ sequence: 2 }] }]);
    await expectConverged(team);
  });

  test("refuses a store that ignores conditions before any provider call", async () => {
    const team = new Team(estate());
    const put = team.store.put.bind(team.store);
    team.store.put = (key, body) => put(key, body, team.store.objects.get(key)?.version ?? "absent");
    await expect(team.apply()).rejects.toThrow("ignores conditional writes");
    expect(team.cloud.changes).toEqual([]);
  });
});

describe("a partial plan resumes", () => {
  async function replacing() {
    const team = await Team.applied(estate());
    team.spec = estate("west");
    return { team, id: await team.storePlan() };
  }

  test.each(["delete web", "delete net", "create net", "create web", "update dns"])(
    "after the provider refused to %s",
    async (call) => {
      const { team, id } = await replacing();
      await expect(team.applyStored(id, { gate: failing(call, faults.refusal) })).rejects.toThrow(
        "the cloud refused",
      );
      expect(await team.status(id)).toBe("partial");
      await team.applyStored(id);
      expect(team.cloud.changes).toHaveLength(8);
      expect(team.record("net")?.revision).toBe(2);
      expect(await team.status(id)).toBe("applied");
      await expectConverged(team);
    },
  );

  test("after a create that failed half-way, by replacing what it left", async () => {
    const team = new Team(estate());
    const id = await team.storePlan();
    await expect(team.applyStored(id, { gate: failing("create web", faults.halfDone) })).rejects.toThrow(
      "half-way",
    );
    expect(team.record("web")?.resource?.tainted).toBe(true);
    await team.applyStored(id);
    expect(team.cloud.changes.slice(2)).toEqual(["delete web", "create web", "create dns"]);
    await expectConverged(team);
  });

  test("after a result that missed its record has been recovered", async () => {
    const team = new Team(estate());
    const id = await team.storePlan();
    const gate = failing("put resources/net", faults.errorBefore, 1);
    await expect(team.applyStored(id, { gate })).rejects.toThrow("could not be written to its record");
    await team.recover({ actor: "bob" });
    expect(await team.applyStored(id)).toMatchObject({ applied: { add: 2 } });
    await expectConverged(team);
  });

  test("after a call with no answer, which it warns of when it is allowed to make the call again", async () => {
    const team = new Team(estate());
    const id = await team.storePlan();
    await expect(team.applyStored(id, { gate: failing("create web", faults.errorAfter) })).rejects.toThrow(
      "was reset",
    );
    await team.applyStored(id, { allowCreate: addresses("web") });
    expect(team.warnings).toEqual([expect.stringMatching(/^web: the create .* was interrupted/)]);
    await expectConverged(team);
  });

  test("after an update that failed half-way", async () => {
    const { team, id } = await replacing();
    await expect(team.applyStored(id, { gate: failing("update", faults.halfDone) })).rejects.toThrow(
      "half-way",
    );
    await team.applyStored(id);
    await expectConverged(team);
  });

  test.each([false, true])(
    "after a crash at each step of a replace (the step landed: %s)",
    async (landed) => {
      const statuses = new Set();
      for (let skip = 0; ; skip++) {
        const { team, id } = await replacing();
        const crash = pauseAt("", { skip, landed });
        if (await Promise.race([crash.reached, team.applyStored(id, { gate: crash.gate })])) break;
        team.clock.jump(LEASE);

        const status = await team.status(id);
        statuses.add(status);
        const { warnings } = await team.plan({ noWrite: true });
        const allowCreate = warnings.flatMap(({ address }) => address ?? []);
        await (status === "applied" ? team.apply() : team.applyStored(id, { allowCreate }));

        await expectConverged(team);
        for (const name of ["net", "web", "dns"]) {
          const isReported = warnings.some(({ address }) => address === name);
          expect(team.cloud.named(name).length).toBeLessThanOrEqual(isReported ? 2 : 1);
          expect(team.record(name)?.revision).toBe(2);
        }
      }
      expect([...statuses]).toEqual(["pending", "partial", "applied"]);
    },
  );
});
