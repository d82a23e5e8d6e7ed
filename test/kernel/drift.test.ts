import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { driftDocument, type PlanOptions } from "../../kernel/host.ts";
import { checkoutsOf } from "./rig/arbitraries.ts";
import { output, thing } from "./rig/blueprint.ts";
import { failing, faults, pauseAt } from "./rig/steps.ts";
import { actionsOf, HOUR, MINUTE, Team } from "./rig/team.ts";

async function drift(team: Team, options: PlanOptions = {}) {
  return driftDocument(await team.plan({ refresh: "all", ...options }), { showSensitive: false }).drifted;
}

async function drifted() {
  const team = await Team.applied({ net: thing({ size: 1, secret: "old" }) });
  team.cloud.tamper("net", { size: 9, secret: "new" });
  return team;
}

describe("drift", () => {
  test("names each attribute, and leaves a mark that a plan acts on without reading", async () => {
    const team = await drifted();
    expect(actionsOf(await team.plan())).toEqual([]);
    expect((await drift(team))[0]?.attributes).toEqual([
      { path: "secret", recorded: "(sensitive value)", real: "(sensitive value)" },
      { path: "size", recorded: 1, real: 9 },
    ]);
    expect(actionsOf(await team.plan({ refresh: "false" }))).toEqual(["update net"]);
  });

  test.each([
    ["applying the spec", (team) => team.apply()],
    [
      "editing the spec to match",
      (team) => ((team.spec = { net: thing({ size: 9, secret: "new" }) }), team.apply()),
    ],
    ["undoing it by hand", (team) => team.cloud.tamper("net", { size: 1, secret: "old" })],
  ])("ends by %s", async (_, end) => {
    const team = await drifted();
    await drift(team);
    await end(team);
    expect([await drift(team), team.keys("marks/"), (await team.plan()).changes]).toEqual([[], [], []]);
  });

  test("is looked for without a write when asked", async () => {
    const team = await drifted();
    const before = new Map(team.store.objects);
    expect(await drift(team, { noWrite: true })).toHaveLength(1);
    expect(team.store.objects).toEqual(before);
  });

  test("is an error when a read fails", async () => {
    const team = await drifted();
    await expect(team.plan({ refresh: "all", gate: failing("read", faults.errorBefore) })).rejects.toThrow(
      "net: the connection was reset",
    );
  });

  test("is not an ignored attribute, nor a computed one until something reads it", async () => {
    const team = await Team.applied({
      net: thing({ size: 1 }, { lifecycle: { ignoreChanges: [["size"]] } }),
    });
    team.cloud.tamper("net", { size: 9, etag: "moved" });
    expect(await drift(team)).toEqual([]);
    team.spec = { ...team.spec, tag: output("@net.etag") };
    expect(await drift(team)).toMatchObject([{ addr: "net", action: "none" }]);
  });

  test("with a limit covers 100 overdue records in ten runs, each once", async () => {
    const names = Array.from({ length: 100 }, (_, i) => `node${i}`);
    const team = await Team.applied(Object.fromEntries(names.map((name) => [name, thing()])));
    team.settings.refresh = HOUR;
    team.clock.jump(HOUR);

    for (let run = 1; run <= 11; run++) {
      await drift(team, { refresh: { due: true, limit: 10 } });
      expect(team.cloud.reads).toHaveLength(Math.min(10 * run, 100));
      team.clock.jump(MINUTE);
    }
    expect(team.cloud.reads.toSorted()).toEqual(names.toSorted());
  });

  test("keeps the read times of a run that has ended meanwhile", async () => {
    const team = await Team.applied({ a: thing(), b: thing() });
    team.settings.refresh = HOUR;
    team.clock.jump(HOUR);
    const pause = pauseAt("read a");
    const slow = team.plan({ refresh: { due: true, limit: 1 }, gate: pause.gate });
    await pause.reached;
    await team.plan({ actor: "bob", refresh: { due: true } });
    pause.resume();
    expect((await slow).warnings).toEqual([]);
    expect((await team.plan({ refresh: { due: true } })).stats.refreshed).toBe(0);
  });
});

test.each(["apply", "drift run"])(
  "an apply's own work is never drift, wherever the other client's %s stands",
  async (held) => {
    const specOf = (size, zone) => ({ net: thing({ zone }), web: thing({ size, links: ["@net.id"] }) });
    let excused = 0;
    for (let skip = 0; ; skip++) {
      const team = await Team.applied(specOf(1, "east"));
      team.spec = specOf(2, "west");
      const apply = (gate?) => team.apply({ gate });
      const look = async (gate?) => {
        const plan = await team.plan({ actor: "bob", refresh: "all", gate });
        expect(plan.drift).toEqual([]);
        excused += plan.changing?.length ?? 0;
        return plan;
      };
      const [first, second] = held === "apply" ? [apply, look] : [look, apply];

      const pause = pauseAt("", { skip, landed: true });
      const early = first(pause.gate);
      if (await Promise.race([pause.reached, early])) break;
      await second();
      pause.resume();
      await early;
      expect(team.keys("marks/")).toEqual([]);

      expect((await team.plan({ refresh: "false" })).changes).toEqual([]);
      expect([await drift(team), team.keys("marks/"), await team.problems()]).toEqual([[], [], []]);
    }
    expect(excused).toBeGreaterThan(0);
  },
);

test("skipping is safe: with an unchanged world, a plan and a full plan give the same changes", async () => {
  const totals = { skipped: 0, changes: 0 };
  const isSame = fc.asyncProperty(checkoutsOf([..."abcdefgh"], 2), async (checkouts) => {
    const team = new Team();
    for (team.spec of checkouts) {
      const [plan, full] = [await team.plan(), await team.plan({ full: true })];
      expect([plan.changes, plan.outputs]).toEqual([full.changes, full.outputs]);
      totals.skipped += plan.stats.skipped;
      totals.changes += plan.changes.length;
      await team.apply();
    }
    expect(await team.plan({ full: true })).toMatchObject({ changes: [], outputs: [] });
  });
  await fc.assert(isSame, { numRuns: 60, seed: 1 });
  expect(Math.min(totals.skipped, totals.changes)).toBeGreaterThan(150);
});
