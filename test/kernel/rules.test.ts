import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import * as pravo from "../../kernel/host.ts";
import { MemoryStore } from "../support/memory-store.ts";
import { thing } from "./rig/blueprint.ts";
import { open, pauseAt } from "./rig/steps.ts";
import { addresses, DAY, LEASE, MINUTE, Team, type Run } from "./rig/team.ts";

const spec = { net: thing({ size: 1 }), dns: thing() };
const grown = { ...spec, web: thing() };
const refusal = (text: string) => ({ failure: "refused", message: expect.stringContaining(text) });
const metaOf = (team: Team) => JSON.parse(team.text("meta.json"));

function installFreeze(team: Team) {
  team.tap("freeze", ({ beforeApply }) =>
    beforeApply.tap("freeze", ({ settings, deny }) => {
      const { until, off } = settings.plugins.freeze ?? {};
      if (until && !off) deny(`frozen until ${until}`);
    }),
  );
}

describe("a required plugin", () => {
  const require = (team: Team) => team.run((root) => pravo.requirePlugin(root, "freeze"));
  const unrequire = (team: Team) => team.run((root) => pravo.unrequirePlugin(root, "freeze"));

  async function frozen() {
    const team = await Team.applied(spec);
    installFreeze(team);
    team.settings.plugins = { freeze: { until: "May" } };
    expect(await require(team)).toEqual({ outcome: "added", settings: { until: "May" } });
    team.spec = grown;
    return team;
  }

  test("keeps its settings, whether the spec drops them, changes them or adds to them", async () => {
    const team = await frozen();
    for (const plugins of [{}, { freeze: {} }, { freeze: { until: "May", off: true } }]) {
      team.settings.plugins = plugins;
      await expect(team.apply()).rejects.toMatchObject(refusal("frozen until May"));
    }
    expect(team.warnings.at(-1)).toContain("with other settings than the spec has");

    team.settings.plugins = {};
    expect(await require(team)).toEqual({ outcome: "unchanged", settings: { until: "May" } });
    await unrequire(team);
    expect(await team.apply()).toMatchObject({ applied: { add: 1 } });
  });

  test("binds an apply that was planned before it came", async () => {
    const team = await Team.applied(spec);
    installFreeze(team);
    const pause = pauseAt("put claims/");
    const applying = team.apply({ spec: grown, gate: pause.gate });
    await pause.reached;
    const { plugins } = team.settings;
    team.settings.plugins = { freeze: { until: "May" } };
    await require(team);
    team.settings.plugins = plugins;
    pause.resume();
    await expect(applying).rejects.toMatchObject(refusal("frozen until May"));
  });

  test("stops a machine that lacks it from planning and writing, and not from reading or lifting it", async () => {
    const team = await frozen();
    team.plugins.length = 0;
    team.settings.plugins = {};
    const forget = () => team.run((root) => pravo.forget(root, addresses("dns")));
    for (const work of [() => team.plan(), () => team.apply(), forget])
      await expect(work()).rejects.toMatchObject(refusal('requires the plugin "freeze"'));
    expect(await team.problems()).toEqual([]);

    team.settings.plugins = { freeze: { until: "May" } };
    await unrequire(team);
    team.settings.plugins = {};
    expect(await team.apply()).toMatchObject({ applied: { add: 1 } });
  });

  test("raises the state's format only while it is required, and is logged without its settings", async () => {
    const team = await frozen();
    expect(metaOf(team).format).toBe(2);
    await unrequire(team);
    expect(metaOf(team).format).toBe(1);
    expect(team.text("meta.json")).not.toContain("May");
    expect(await team.run((root) => pravo.withRuleActs(root, []))).toMatchObject([
      { action: "plugin required", plugin: "freeze", actor: "alice" },
      { action: "plugin unrequired", plugin: "freeze" },
    ]);
  });

  test("costs a plan no request", async () => {
    const requests = async (team: Team) => {
      const steps: string[] = [];
      await team.plan({ spec: grown, gate: (step, perform) => (steps.push(step.target), perform()) });
      return steps.sort();
    };
    expect(await requests(await frozen())).toEqual(await requests(await Team.applied(spec)));
  });

  test("is not lifted by pushing a copy from before", async () => {
    const team = await Team.applied(spec);
    await team.run((root) => pravo.pullState(root, "copy"));
    installFreeze(team);
    await require(team);
    await team.run((root) => pravo.pushState(root, "copy"));
    expect(await team.run(pravo.requiredPlugins)).toMatchObject([{ name: "freeze" }]);
  });
});

describe("a retirement", () => {
  const retire = (team: Team, run: Run & { timeout?: number } = {}) =>
    team.run((root) => pravo.retireState(root, run.timeout), { reason: "moved to Oslo", ...run });
  const pull = (team: Team) => team.run((root) => pravo.pullState(root, "copy"));
  const push = (team: Team, run: Run = {}) =>
    team.run((root) => pravo.pushState(root, "copy", 2 * LEASE), run);
  const retired = refusal("moved to Oslo");

  test("refuses every write with its reason, and leaves the state readable", async () => {
    const team = await Team.applied(spec);
    const id = await team.storePlan({ spec: (team.spec = grown), reserveFor: DAY });
    await team.storePlan({ spec: { ...spec, app: thing() } });
    team.cloud.tamper("net", { size: 9 });
    await pull(team);
    await retire(team);
    const before = new Map(team.store.objects);

    const writes = [
      () => team.apply(),
      () => team.applyStored(id),
      () => team.storePlan(),
      () => team.accept("net"),
      () => team.collect({ olderThan: -1 }),
      () => push(team),
      () => team.run((root) => pravo.forget(root, addresses("dns"))),
      () => team.run((root) => pravo.releaseReservations(root, id)),
      () => team.run((root) => pravo.requirePlugin(root, "rig")),
      () => team.run(async (root) => (await root.storageOf("any")).put("key", new Uint8Array(), "absent")),
    ];
    for (const write of writes) await expect(write()).rejects.toMatchObject(retired);
    team.warnings.length = 0;
    expect(await team.drift()).toMatchObject({ drifted: [{ addr: "net" }] });
    expect(team.warnings).toEqual([expect.stringContaining("was retired by alice")]);
    expect(await team.problems()).toEqual([]);
    await pull(team);
    expect(team.store.objects).toEqual(before);
    expect(await retire(team, { reason: "again" })).toMatchObject({
      isNew: false,
      order: { reason: "moved to Oslo" },
    });
  });

  test("needs a reason and a state, and can be undone", async () => {
    const team = new Team(spec);
    await expect(retire(team)).rejects.toThrow("holds no state");
    await team.apply();
    await expect(retire(team, { reason: " " })).rejects.toThrow("it takes a reason");
    await retire(team);
    await team.run(pravo.reopenState, { reason: "the move is off" });
    expect(await team.apply({ spec: grown })).toMatchObject({ applied: { add: 1 } });
  });

  test("waits for a running apply", async () => {
    const [team, pause] = [await Team.applied(spec), pauseAt("create web", { slow: true })];
    const applying = team.apply({ actor: "bob", spec: grown, gate: pause.gate });
    await pause.reached;
    await expect(retire(team)).rejects.toMatchObject({ failure: "claimed" });
    const retiring = retire(team, { timeout: MINUTE });
    pause.resume();
    expect(await applying).toMatchObject({ applied: { add: 1 } });
    expect(await team.patiently(retiring)).toMatchObject({ isNew: true });
  });

  test("leaves no write after it, wherever an apply stands when it comes", async () => {
    const outcomes = new Set();
    for (let skip = 0; ; skip++) {
      const [team, pause] = [await Team.applied(spec), pauseAt("", { skip })];
      const applying = team.apply({ spec: grown, gate: pause.gate }).then(
        () => "applied",
        ({ failure }) => failure,
      );
      if (await Promise.race([pause.reached, applying])) break;
      const isRetired = await team.patiently(
        retire(team).then(
          () => true,
          () => false,
        ),
      );
      const written = () =>
        ["resources/", "log/", "late/"].flatMap((prefix) => team.keys(prefix).map((key) => team.text(key)));
      const before = written();
      pause.resume();
      outcomes.add(`${isRetired} ${await team.patiently(applying)}`);
      if (isRetired) expect(written()).toEqual(before);
      expect(team.cloud.named("web")).toHaveLength(Number(team.record("web") !== undefined));
    }
    expect([...outcomes].sort()).toEqual(["false applied", "true applied", "true refused"]);
  });

  test("sends the result of a frozen apply to its machine, from where it reaches the new place", async () => {
    const [team, pause] = [await Team.applied(spec), pauseAt("create web", { landed: true })];
    const applying = team.apply({ spec: (team.spec = grown), gate: pause.gate });
    await pause.reached;
    team.clock.jump(2 * LEASE);
    await retire(team);
    await pull(team);
    pause.resume();
    await expect(applying).rejects.toThrow("could not be written");
    expect(team.keys("late/")).toEqual([]);

    const store = new MemoryStore();
    await push(team, { store });
    await team.apply({ store, justMade: true });
    expect(team.cloud.named("web")).toHaveLength(1);
    expect(await team.problems({ store })).toEqual([]);
  });

  test("and the push after it can each be killed after any write, and run again at once", async () => {
    for (const step of ["retire", "push"]) {
      for (let skip = 0; ; skip++) {
        const [team, store] = [await Team.applied(spec), new MemoryStore()];
        const pause = pauseAt("put ", { skip, landed: true });
        const attempt =
          step === "retire" ? (gate) => retire(team, { gate }) : (gate) => push(team, { store, gate });
        if (step === "push") await retire(team).then(() => pull(team));
        if (await Promise.race([pause.reached, attempt(pause.gate)])) break;
        await team.patiently(attempt(open));

        await expect(team.apply({ spec: grown })).rejects.toMatchObject(retired);
        if (step === "retire") continue;
        expect(await team.apply({ store, spec: grown })).toMatchObject({ applied: { add: 1 } });
        expect(await team.problems({ store })).toEqual([]);
        const acts = await team.run((root) => pravo.withRuleActs(root, []), { store });
        expect(acts.map(({ action }) => action)).toEqual(["retired", "reopened"]);
      }
    }
  });

  test("tells of a write since the last pull, which another pull and push then bring over", async () => {
    const [team, store] = [await Team.applied(spec), new MemoryStore()];
    await pull(team);
    await push(team, { store });
    await team.apply({ actor: "bob", spec: (team.spec = grown) });
    expect(await retire(team)).toMatchObject({ copy: { folder: "copy", isCurrent: false } });

    await pull(team);
    expect(await retire(team)).toMatchObject({ copy: { isCurrent: true } });
    await push(team, { store });
    expect(await team.apply({ store, spec })).toMatchObject({ applied: { destroy: 1 } });
    await expect(team.run((root) => pravo.pullState(root, "copy"), { store })).rejects.toMatchObject(
      refusal("would reopen"),
    );
  });
});

test("a state of format 2 keeps its required plugin, its retirement and the claim that made it", async () => {
  const team = new Team(spec);
  const fixture = readFileSync(new URL("../fixtures/kernel/rules-v2.json", import.meta.url), "utf8");
  for (const [key, text] of Object.entries<string>(JSON.parse(fixture))) await team.overwrite(key, text);
  expect(await team.problems()).toEqual([]);
  expect(await team.run(pravo.listClaims)).toMatchObject([{ kind: "retirement" }]);
  expect(await team.run(pravo.requiredPlugins)).toMatchObject([
    { name: "freeze", settings: { until: "May" } },
  ]);
  await expect(team.storePlan()).rejects.toMatchObject(refusal('requires the plugin "freeze"'));
  installFreeze(team);
  await expect(team.storePlan()).rejects.toMatchObject(refusal("moved to Oslo"));
});
