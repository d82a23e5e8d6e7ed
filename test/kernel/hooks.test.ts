import { describe, expect, test } from "vitest";
import { reviewPlan } from "../../kernel/host.ts";
import { thing } from "./rig/blueprint.ts";
import { pauseAt } from "./rig/steps.ts";
import { addresses, DAY, MINUTE, SECOND, Team } from "./rig/team.ts";

const spec = { net: thing({ size: 1 }), dns: thing() };
const refusal = (message: string) => ({ failure: "refused", message });

async function review(team: Team) {
  const plan = await team.plan({ actor: "bob" });
  return team.run((root) => reviewPlan(root, plan), { actor: "bob" });
}

/** A team in which alice is in the middle of creating `net`. */
async function busy() {
  const [team, pause] = [new Team({ net: thing() }), pauseAt("create net", { slow: true })];
  const applying = team.apply({ gate: pause.gate });
  await pause.reached;
  return { team, finish: () => (pause.resume(), applying) };
}

describe("beforePlan", () => {
  test("sees the resources, and its warning joins the plan", async () => {
    const team = new Team(spec);
    team.tap("census", ({ beforePlan }) =>
      beforePlan.tap("census", ({ resources, context, warn }) =>
        warn(`${context.actor} plans ${resources.map(({ addr, type }) => `${type} ${addr}`).join(", ")}`),
      ),
    );
    expect((await team.plan()).warnings).toMatchObject([{ summary: "alice plans thing net, thing dns" }]);
  });

  test("judges a plan that was stored before it came, on all the spec's resources", async () => {
    const team = await Team.applied(spec);
    team.spec = { ...spec, web: thing() };
    const id = await team.storePlan();
    team.tap("census", ({ beforePlan }) =>
      beforePlan.tap("census", ({ resources, deny }) => deny(resources.map(({ addr }) => addr).join(", "))),
    );
    await expect(team.applyStored(id)).rejects.toMatchObject(refusal("refused by census: net, dns, web"));
    expect(team.cloud.named("web")).toEqual([]);
  });

  test("denies before any provider is called, once every tap has spoken", async () => {
    const team = await Team.applied(spec);
    for (const name of ["freeze", "audit"])
      team.tap(name, ({ beforePlan }) => beforePlan.tap(name, ({ deny }) => deny("not today")));
    await expect(team.plan({ refresh: "all" })).rejects.toMatchObject(
      refusal("refused by freeze: not today\nrefused by audit: not today"),
    );
    expect(team.cloud.reads).toEqual([]);
  });
});

describe("beforeApply", () => {
  test("is a preview when a plan is made, and binds under the claim, on the whole plan", async () => {
    const team = new Team(spec);
    const calls: unknown[] = [];
    team.tap("guard", ({ beforeApply }) =>
      beforeApply.tap("guard", ({ plan, preview, deny }) => {
        calls.push({ preview, changes: plan.changes.length, claims: team.keys("claims/").length });
        deny("too large");
      }),
    );
    expect((await review(team)).denials).toMatchObject([{ summary: "refused by guard: too large" }]);
    await expect(team.apply({ only: addresses("dns") })).rejects.toMatchObject({ failure: "refused" });
    expect(calls).toEqual([
      { preview: true, changes: 2, claims: 0 },
      { preview: false, changes: 2, claims: 1 },
    ]);
    expect([team.cloud.changes, team.keys()]).toEqual([[], ["meta.json"]]);
  });

  test("sees real values, and a secret that it repeats is masked", async () => {
    const team = new Team({ db: thing({ secret: "correct horse" }) });
    team.tap("echo", ({ beforeApply }) =>
      beforeApply.tap("echo", ({ plan, warn }) => {
        expect(plan.changes[0]?.config).toMatchObject({ secret: "correct horse" });
        warn("the secret is correct horse");
      }),
    );
    await team.apply();
    expect(team.warnings).toEqual(["the secret is (sensitive value)"]);
  });

  test("cannot alter the plan, neither for the apply nor for the next tap", async () => {
    const team = new Team(spec);
    const seen: unknown[] = [];
    team.tap("meddler", ({ beforeApply }) => {
      beforeApply.tap("meddler", (event) => {
        for (const change of event.plan.changes) Reflect.set(change.after as object, "size", 99);
        Reflect.set(event.plan.changes, "length", 0);
        Reflect.set(event, "plan", { changes: [] });
      });
      beforeApply.tap("witness", ({ plan }) => void seen.push(...plan.changes.map(({ after }) => after)));
    });
    await team.apply();
    for (const objects of [seen, [...team.cloud.objects.values()]])
      expect(objects).toMatchObject([{ size: null }, { size: 1 }]);
  });
});

describe("onConflict", () => {
  test("hears of each open plan that a new one overlaps", async () => {
    const team = new Team(spec);
    const planId = await team.storePlan({ spec: { net: thing() } });
    await team.storePlan({ spec: { web: thing() } });
    await team.storePlan({ ttl: SECOND });
    team.clock.jump(SECOND);
    team.tap("overlap", ({ onConflict }) =>
      onConflict.tap("overlap", ({ conflict, warn }) => warn(JSON.stringify(conflict))),
    );
    expect((await review(team)).warnings.map(({ summary }) => JSON.parse(summary))).toMatchObject([
      { kind: "overlap", addrs: ["net"], actor: "alice", planId },
    ]);
  });

  test("can wait for a claim, but cannot force the change that has turned stale meanwhile", async () => {
    const { team, finish } = await busy();
    const kinds: string[] = [];
    team.tap("queue", ({ onConflict }) =>
      onConflict.tap("queue", ({ conflict, wait }) => {
        kinds.push(conflict.kind);
        wait(MINUTE);
      }),
    );
    const waiting = team.apply({ actor: "bob" }).catch((error) => error);
    await team.clock.pass(10 * SECOND);
    await finish();
    await team.clock.pass(SECOND);
    expect(await waiting).toMatchObject({ failure: "stale" });
    expect([kinds, team.cloud.changes]).toEqual([["claimed", "stale"], ["create net"]]);
  });

  test("waits no longer than it asked to", async () => {
    const { team } = await busy();
    team.tap("queue", ({ onConflict }) => onConflict.tap("queue", ({ wait }) => wait(5 * SECOND)));
    const started = team.clock.now;
    const waiting = team.apply({ actor: "bob" }).catch(({ failure }) => [failure, team.clock.now - started]);
    await team.clock.pass(MINUTE);
    expect(await waiting).toEqual(["claimed", 5 * SECOND]);
  });

  test("can deny a run that would wait", async () => {
    const { team } = await busy();
    team.tap("hurry", ({ onConflict }) => onConflict.tap("hurry", ({ deny }) => deny("no queueing")));
    await expect(team.apply({ actor: "bob", lockTimeout: MINUTE })).rejects.toMatchObject(
      refusal("refused by hurry: no queueing"),
    );
  });
});

describe("onGc", () => {
  test("can keep a plan, and hears again of one that is removed", async () => {
    const team = new Team(spec);
    const [hers, his] = [await team.storePlan(), await team.storePlan({ actor: "bob" })];
    const heard: unknown[] = [];
    team.tap("archive", ({ onGc }) =>
      onGc.tap("archive", ({ plan, removed, keep }) => {
        if (plan.author === "alice") keep("it is under audit");
        else heard.push([removed, team.keys(`plans/${plan.id}`).length]);
      }),
    );
    team.clock.jump(7 * DAY);
    expect(await team.collect()).toMatchObject({
      removed: [{ id: his }],
      kept: [{ id: hers, why: "it is under audit" }],
    });
    expect(heard).toEqual([
      [false, 2],
      [true, 0],
    ]);
  });
});

test.each([
  ["beforePlan", (team) => team.plan()],
  ["beforeApply", (team) => team.apply({ spec: { dns: thing() } })],
  ["onConflict", (team) => team.apply({ actor: "bob" })],
  ["onGc", (team) => team.storePlan({ ttl: 0 }).then(() => team.collect())],
])("a tap of %s that throws refuses the run, and is named", async (hook, run) => {
  const { team } = await busy();
  team.tap("taps", (hooks) => {
    hooks[hook].tap("innocent", () => {});
    hooks[hook].tapPromise("buggy", () => Promise.reject(new TypeError("oops")));
  });
  await expect(run(team)).rejects.toMatchObject(refusal("buggy failed, so the run is refused: oops"));
  expect(team.cloud.changes).toEqual([]);
});
