import { describe, expect, test } from "vitest";
import { applyPlan, openStoredPlan, readOutputs } from "../../kernel/host.ts";
import { readHistory } from "../support/transactions.ts";
import { lookup, output, thing, type Blueprint } from "./rig/blueprint.ts";
import { failing, faults, pauseAt } from "./rig/steps.ts";
import { actionsOf, addresses, LEASE, Team } from "./rig/team.ts";

const main = {
  net: thing({ size: 1 }),
  web: thing({ size: 1, parent: "@net.id" }),
  dns: thing({ size: 1 }),
};
const resized = { web: thing({ size: 2, parent: "@net.id" }) };
const another = { dns: thing({ size: 9 }) };

/** A plan of `main` with `edits`, and its apply from a checkout that has `merged` as well. */
async function pullRequest(edits: Blueprint, options = {}, base: Blueprint = main) {
  const team = await Team.applied(base);
  const id = await team.storePlan({ spec: { ...base, ...edits }, ...options });
  const before = team.cloud.changes.length;
  return {
    team,
    id,
    made: () => team.cloud.changes.slice(before),
    replan: (merged: Blueprint, run = {}) =>
      team.applyStored(id, { spec: { ...base, ...edits, ...merged }, replan: true, ...run }),
  };
}

describe("a plan whose files have changed", () => {
  test("is applied as itself after another plan, but only with replan", async () => {
    const { team, id, made, replan } = await pullRequest(resized);
    await team.apply({ spec: { ...main, ...another } });
    await expect(replan(another, { replan: false })).rejects.toMatchObject({ failure: "stale" });

    await replan(another);
    expect(made()).toEqual(["update dns", "update web"]);
    expect(await team.status(id)).toBe("applied");
    expect((await team.run(readHistory)).at(-1)?.begin.plan).toBe(id);
    expect((await team.plan({ spec: { ...main, ...resized, ...another } })).changes).toEqual([]);
    expect(await team.problems()).toEqual([]);
  });

  test("leaves alone what another plan has yet to apply", async () => {
    const { made, replan } = await pullRequest(resized);
    await replan({ ...another, extra: thing(), zone: lookup("z"), name: output("@zone.id") });
    expect(made()).toEqual(["update web"]);
  });

  test("is made again with the --replace or the --destroy that shaped it", async () => {
    const replacing = await pullRequest({}, { replace: addresses("web") });
    await replacing.replan(another);
    expect(replacing.made()).toEqual(["delete web", "create web"]);

    const destroying = await pullRequest({}, { destroy: true });
    await destroying.replan(another);
    expect(destroying.team.cloud.objects.size).toBe(0);
  });

  test("is judged by the policies", async () => {
    const { team, id, made, replan } = await pullRequest(resized);
    team.tap("guard", ({ beforeApply }) =>
      beforeApply.tap("guard", ({ plan, planId, deny }) =>
        deny(`${planId} ${plan.changes.map(({ addr }) => addr).join()}`),
      ),
    );
    await expect(replan(another)).rejects.toThrow(`refused by guard: ${id} web`);
    expect(made()).toEqual([]);
  });

  test("keeps current an output that it shares with the other plan", async () => {
    const base = { ...main, sizes: output(["@web.size", "@dns.size"]) };
    const { team, replan } = await pullRequest(resized, {}, base);
    await team.apply({ spec: { ...base, ...another } });
    await replan(another);
    expect([...(await team.run(readOutputs)).values()]).toMatchObject([{ value: [2, 9] }]);
  });

  test("writes a shared output with what is applied, while the other plan is not", async () => {
    const { team, replan } = await pullRequest(
      resized,
      {},
      { ...main, sizes: output(["@web.size", "@dns.size"]) },
    );
    await replan(another);
    expect([...(await team.run(readOutputs)).values()]).toMatchObject([{ value: [2, 1] }]);
  });

  test.each([false, true])(
    "shares a list that both plans edit (the other is applied: %s)",
    async (isFirst) => {
      const names = (...all: string[]) => output(all.map((name) => `@${name}.name`));
      const team = await Team.applied({ old: thing(), all: names("old") });
      const adding = await team.storePlan({ spec: { old: thing(), web: thing(), all: names("old", "web") } });
      const removing = await team.storePlan({ spec: { all: names() } });
      team.clock.jump(1000);

      const merged = { spec: { web: thing(), all: names("web") }, replan: true };
      for (const id of isFirst ? [removing, adding] : [adding, removing]) await team.applyStored(id, merged);
      expect(await team.plan(merged)).toMatchObject({ changes: [], outputs: [] });
    },
  );

  test("needs no known inputs while its files are its own", async () => {
    const { made, replan } = await pullRequest({ db: thing(), app: thing({ parent: "@db.id" }) });
    await replan({});
    expect(made()).toEqual(["create db", "create app"]);
  });
});

test.each<[string, Blueprint, Blueprint]>([
  ["web: size is 2 in the plan, and 3 now", resized, { web: thing({ size: 3, parent: "@net.id" }) }],
  ['web: the plan has "update", and no change is planned now', resized, { web: main.web }],
  [
    'web: the plan has "update", and "replace" is planned now',
    resized,
    { web: thing({ size: 2, parent: "@net.id", zone: "b" }) },
  ],
  ['net: "update" is planned now, and the plan does not have it', resized, { net: thing({ size: 2 }) }],
  [
    'dns: "update" is planned now, and the plan does not have it',
    resized,
    { dns: thing({ size: "@web.size" }) },
  ],
  [
    "app: its input parent is unknown until apply, and cannot be compared",
    { db: thing(), app: thing({ parent: "@db.id" }) },
    another,
  ],
  ["web: it read net, and now reads dns, net", resized, { web: { ...resized.web, dependsOn: ["dns"] } }],
  [
    "web: its type, its $lifecycle, its provider's settings or what is sensitive in it has changed",
    resized,
    { web: { ...resized.web, lifecycle: { preventDestroy: false } } },
  ],
  [
    "db: secret differs, and is sensitive",
    { db: thing({ secret: "first" }) },
    { db: thing({ secret: "second" }) },
  ],
  [
    'the output note: value is "a" in the plan, and "b" now',
    { ...resized, note: output("a") },
    { note: output("b") },
  ],
])("replan refuses, and says that %s", async (reason, edits, merged) => {
  const { team, id, made, replan } = await pullRequest(edits);
  await expect(replan(merged)).rejects.toMatchObject({
    failure: "stale",
    diagnostics: [{ detail: `- ${reason}` }],
  });
  expect(made()).toEqual([]);
  expect(await team.status(id)).toBe("pending");
});

test("replan refuses a plan whose resource another apply has changed, or that has drifted", async () => {
  const overtaken = await pullRequest(resized);
  await overtaken.team.apply({ spec: { ...main, web: thing({ size: 5, parent: "@net.id" }) } });
  await expect(overtaken.replan(another)).rejects.toMatchObject({
    diagnostics: [{ detail: "- web changed in state (revision 2, plan expected 1)" }],
  });

  const drifted = await pullRequest(resized);
  drifted.team.cloud.tamper("web", { size: 7 });
  await expect(drifted.replan(another)).rejects.toMatchObject({
    diagnostics: [{ detail: "- web: the current size is 1 in the plan, and 7 now" }],
  });
});

test("replan refuses a --replace of a resource that has left the spec", async () => {
  const { team, id } = await pullRequest({}, { replace: addresses("dns") });
  const spec = { net: main.net, web: main.web };
  await expect(team.applyStored(id, { spec, replan: true })).rejects.toMatchObject({
    failure: "stale",
    diagnostics: [{ detail: '- dns: the plan has "replace", and "delete" is planned now' }],
  });
});

test("replan does not cross an upgrade of a provider", async () => {
  const { team, id } = await pullRequest(resized);
  const applying = team.run(async (root) => {
    const stored = await openStoredPlan(root, id);
    const inputs = { ...stored.plan.inputs, providers: { "test/cloud": "0.9.0" } };
    return applyPlan(root, { ...stored, plan: { ...stored.plan, inputs } }, { replan: true });
  });
  await expect(applying).rejects.toMatchObject({
    failure: "stale",
    diagnostics: [{ detail: expect.stringContaining("(0.9.0, now 1.0.0)") }],
  });
});

test("replan refuses a delete that was planned under other settings of its provider", async () => {
  const team = await Team.applied(main);
  const id = await team.storePlan({ spec: { net: main.net, web: main.web } });
  const applying = team.run(
    async (root) => {
      const stored = await openStoredPlan(root, id);
      expect(stored.plan.changes).toMatchObject([
        { settings: team.record("dns")?.resource?.provider.settings },
      ]);
      const changes = stored.plan.changes.map((change) => ({ ...change, settings: "another region" }));
      return applyPlan(root, { ...stored, plan: { ...stored.plan, changes } }, { replan: true });
    },
    { spec: { net: main.net, web: main.web, extra: thing() } },
  );
  await expect(applying).rejects.toMatchObject({
    failure: "stale",
    diagnostics: [{ detail: expect.stringContaining("its provider's settings") }],
  });
});

describe("a replanned apply resumes", () => {
  const edits = { web: thing({ size: 1, parent: "@net.id", zone: "b" }), db: thing() };

  test.each(["create db", "delete web", "create web"])("after a kill at %s", async (step) => {
    const { team, id, made, replan } = await pullRequest(edits);
    const { gate, reached } = pauseAt(step);
    void replan(another, { gate, parallelism: 1 });
    await reached;
    team.clock.jump(2 * LEASE);

    await replan(another, { allowCreate: addresses("db", "web") });
    expect(made().sort()).toEqual(["create db", "create web", "delete web"]);
    expect(await team.status(id)).toBe("applied");
  });

  test("after a kill between the halves of a replace that creates first", async () => {
    const lifecycle = { createBeforeDestroy: true };
    const { team, id, made, replan } = await pullRequest({ web: { ...edits.web, lifecycle } });
    const { gate, reached } = pauseAt("delete web");
    void replan(another, { gate });
    await reached;
    team.clock.jump(2 * LEASE);

    await replan(another);
    expect(made()).toEqual(["create web", "delete web"]);
    expect(await team.status(id)).toBe("applied");
  });

  test("after a create that failed half-way, unless that resource has been edited since", async () => {
    const { team, replan } = await pullRequest(edits);
    await expect(replan(another, { gate: failing("create db", faults.halfDone) })).rejects.toThrow(
      "half-way",
    );
    await expect(replan({ db: thing({ size: 4 }) })).rejects.toMatchObject({
      diagnostics: [{ detail: "- db: size is null in the plan, and 4 now" }],
    });
    await replan(another);
    expect(team.cloud.named("db")).toHaveLength(1);
    expect(actionsOf(await team.plan({ spec: { ...main, ...edits } }))).toEqual([]);
  });
});
