import { describe, expect, test } from "vitest";
import { output, thing } from "./rig/blueprint.ts";
import { failing, faults } from "./rig/steps.ts";
import { addresses, Team } from "./rig/team.ts";

const SECRET = "hunter2hunter2";
const spec = { net: thing({ size: 1, secret: SECRET }), web: thing({ parent: "@net.id" }), dns: thing() };

/** Gives what an observer of both hooks is told from now on. */
function observe(team: Team) {
  const told = { applies: [], events: [] };
  team.tap("audit", ({ afterApply, onEvent }) => {
    afterApply.tap("audit", (seen) => void told.applies.push({ ...seen, claims: team.keys("claims/") }));
    onEvent.tap("audit", ({ event }) => void told.events.push(event));
  });
  return told;
}

const statuses = ({ results }) => Object.fromEntries(results.map(({ addr, status }) => [addr, status]));

describe("afterApply", () => {
  test("is told of the transaction, the plan and each result, once the claim is gone", async () => {
    const team = new Team({ ...spec, key: output("@net.secret") });
    const { applies } = observe(team);
    const id = await team.storePlan();
    const { txn } = await team.applyStored(id, { actor: "bob", reason: `rotate ${SECRET}` });

    expect(applies).toMatchObject([
      {
        transaction: {
          id: txn,
          status: "succeeded",
          actor: "bob",
          planId: id,
          summary: { add: 3 },
          remaining: 0,
        },
        plan: { summary: { add: 3 } },
        context: { actor: "bob", state: team.store.location },
        claims: [],
      },
    ]);
    expect(applies[0].results).toContainEqual({
      addr: "net",
      type: "thing",
      action: "create",
      status: "done",
      error: null,
      revision: 1,
      after: { ...team.cloud.named("net")[0], secret: "(sensitive value)" },
    });
    expect(JSON.stringify(applies)).not.toContain(SECRET);
  });

  test("is told of a failure, and of what that kept from starting", async () => {
    const team = new Team(spec);
    const { applies } = observe(team);
    const quoting = async () => ({ object: null, errors: [{ summary: `${SECRET} is too weak` }] });
    await expect(team.apply({ gate: failing("create net", quoting) })).rejects.toThrow("too weak");

    expect(applies).toMatchObject([{ transaction: { status: "failed", summary: { add: 1 }, remaining: 2 } }]);
    expect(statuses(applies[0])).toEqual({ net: "failed", web: "unfinished", dns: "done" });
    expect(applies[0].results.find(({ addr }) => addr === "net").error).toBe("(sensitive value) is too weak");
  });

  test("does not call a change failed if nobody knows whether it was made", async () => {
    const team = new Team(spec);
    const { applies } = observe(team);
    await expect(team.apply({ gate: failing("create net", faults.errorAfter) })).rejects.toThrow("reset");
    expect(statuses(applies[0])).toMatchObject({ net: "unknown", web: "unfinished" });
  });

  test("is told of an interruption", async () => {
    const [team, stop] = [new Team(spec), new AbortController()];
    const { applies } = observe(team);
    const gate = failing("create net", (perform) => (stop.abort(), perform()));
    await expect(team.apply({ gate, signal: stop.signal })).rejects.toThrow("interrupted");
    expect(applies).toMatchObject([{ transaction: { status: "interrupted" }, claims: [] }]);
    expect(statuses(applies[0])).toMatchObject({ net: "done", web: "unfinished" });
  });

  test("has a result only for the changes that the run took on, and is not told of a run that logged nothing", async () => {
    const team = new Team(spec);
    const { applies } = observe(team);
    await team.applyStored(await team.storePlan(), { only: addresses("dns") });
    expect(applies).toMatchObject([{ transaction: { remaining: 2 }, results: [{ addr: "dns" }] }]);

    await team.apply({ spec: { dns: thing() } });
    team.tap("freeze", ({ beforeApply }) => beforeApply.tap("freeze", ({ deny }) => deny("no")));
    await expect(team.apply()).rejects.toMatchObject({ failure: "refused" });
    expect(applies).toHaveLength(1);
  });
});

describe("onEvent", () => {
  test("is told of a stored plan and of drift, without their secrets", async () => {
    const team = await Team.applied(spec);
    const { events } = observe(team);
    await team.drift();
    const planId = await team.storePlan({ spec: { ...spec, net: thing({ secret: SECRET }) }, label: "pr-7" });
    team.cloud.tamper("net", { secret: "swordfish-swordfish" });
    await team.drift({ actor: "cron" });

    expect(events).toMatchObject([
      { kind: "plan.stored", planId, actor: "alice", label: "pr-7", plan: { changes: [{ addr: "net" }] } },
      { kind: "drift.found", actor: "cron", drifted: [{ addr: "net", attributes: [{ path: "secret" }] }] },
    ]);
    expect(events[0].id).not.toBe(events[1].id);
    expect(JSON.stringify(events)).not.toMatch(/hunter2|swordfish/);
  });

  test("is told of the drift that stops an apply", async () => {
    const team = await Team.applied(spec);
    const id = await team.storePlan({ spec: (team.spec = { ...spec, dns: thing({ size: 2 }) }) });
    const { events } = observe(team);
    team.cloud.tamper("dns", { size: 9 });
    await expect(team.applyStored(id)).rejects.toMatchObject({ failure: "stale" });
    expect(events).toMatchObject([
      {
        kind: "drift.found",
        drifted: [{ addr: "dns", gone: false, attributes: [{ path: "size", real: 9 }] }],
      },
    ]);
  });
});

describe("an observer that fails", () => {
  const fail = () => {
    throw new Error(`cannot post ${SECRET}`);
  };

  test.each([
    ["throws", (hook) => hook.tap("bad", fail)],
    ["rejects", (hook) => hook.tapPromise("bad", async () => fail())],
    ["rejects where no promise is expected", (hook) => hook.tap("bad", async () => fail())],
    [
      "calls back with an error",
      (hook) => hook.tapAsync("bad", (_, done) => done(new Error(`cannot post ${SECRET}`))),
    ],
  ])("only warns if it %s", async (_, tap) => {
    const team = new Team(spec);
    team.tap("bad", ({ afterApply }) => tap(afterApply));
    const { applies } = observe(team);
    const { txn } = await team.apply();
    expect(team.warnings).toEqual([
      expect.stringContaining(`the observer bad, told of txn ${txn}, failed: cannot post (sensitive value)`),
    ]);
    expect(applies).toHaveLength(1);
    expect(await team.problems()).toEqual([]);
  });

  test("holds nobody up if it hangs, and is given up", async () => {
    const team = new Team(spec);
    let hang;
    const hung = new Promise<AbortSignal>((resolve) => (hang = resolve));
    team.tap("slow", ({ afterApply }) =>
      afterApply.tapPromise({ name: "slow", timeout: 5000 }, ({ context, signal }) =>
        context.actor === "alice" ? new Promise(() => hang(signal)) : Promise.resolve(),
      ),
    );
    const { applies } = observe(team);
    const applying = team.apply();
    const signal = await hung;

    await team.apply({ actor: "bob", spec: { ...spec, dns: thing({ size: 2 }) } });
    expect([applies.length, signal.aborted]).toEqual([2, false]);
    expect(await team.patiently(applying)).toMatchObject({ applied: { add: 3 } });
    expect(signal.aborted).toBe(true);
    expect(team.warnings).toEqual([expect.stringContaining("did not finish in 5 seconds")]);
  });

  test("gets the settings of its own plugin, whatever its tap is called, and no others", async () => {
    const team = new Team(spec);
    team.settings.plugins = { chat: { token: "xoxb-1" }, pager: { key: "pd-2" } };
    const handed = {};
    for (const [plugin, tap] of [
      ["chat", "pager"],
      ["pager", "page"],
      ["mute", "chat"],
    ])
      team.tap(plugin, ({ onEvent }) => onEvent.tap(tap, ({ settings }) => void (handed[plugin] = settings)));
    await team.storePlan();
    expect(handed).toEqual({
      chat: { plugins: { chat: { token: "xoxb-1" } } },
      pager: { plugins: { pager: { key: "pd-2" } } },
      mute: { plugins: {} },
    });
  });

  test("alters nothing that pravo or the next observer uses", async () => {
    const team = new Team(spec);
    team.settings.plugins = { vandal: { level: 1 } };
    team.tap("vandal", ({ onEvent }) =>
      onEvent.tap("vandal", ({ event, settings }) => {
        event.plan.changes[0].reasons.length = event.plan.changes.length = 0;
        settings.plugins.vandal.level = 2;
      }),
    );
    const { events } = observe(team);
    const id = await team.storePlan();
    expect(events[0].plan.changes).toHaveLength(3);
    expect([team.settings.plugins, team.warnings]).toEqual([{ vandal: { level: 1 } }, []]);
    expect(await team.applyStored(id)).toMatchObject({ applied: { add: 3 } });
  });
});
