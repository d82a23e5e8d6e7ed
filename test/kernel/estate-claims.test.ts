import { readFile } from "node:fs/promises";
import { describe, expect, test } from "vitest";
import * as pravo from "../../kernel/host.ts";
import { thing } from "./rig/blueprint.ts";
import { pauseAt, type Gate } from "./rig/steps.ts";
import { addresses, HOUR, MINUTE, Team } from "./rig/team.ts";

const BASE = { net: thing() };
const adding = (actor: string, more) => ({ actor, spec: { ...BASE, ...more }, target: Object.keys(more) });
const claims = (team: Team) => team.keys("claims/").map((key) => JSON.parse(team.text(key)));

/** Everyone's tap takes the estate, and only alice's has a question. */
async function whereAliceAsks(ask) {
  const team = await Team.applied(BASE);
  team.tap("p", ({ beforeApply }) =>
    beforeApply.tapPromise("p", async ({ estate, context }) => context.actor === "alice" && ask(estate)),
  );
  return team;
}

/** Starts an apply, and holds it inside its first create. */
async function underway(team: Team, run) {
  const { gate, reached, resume } = pauseAt("create", { slow: true });
  const done = team.apply({ ...run, gate });
  await Promise.race([reached, done]);
  return () => (resume(), done);
}

const reserve = (team: Team, run) =>
  team.run(async (root) => {
    const plan = await pravo.makePlan(root, run);
    await pravo.reviewPlan(root, plan);
    return pravo.storePlan(root, plan, { reserveFor: HOUR });
  }, run);

const alice = adding("alice", { own: thing({}, { type: "other" }) });

describe.each([
  ["a type", (estate) => estate.ofType("vm*"), { x: thing({}, { type: "vm_large" }) }],
  ["an absent address", (estate) => estate.get("x"), { x: thing() }],
  ["dependents", (estate) => estate.dependents("net"), { x: thing({ parent: "@net.id" }) }],
])("a question about %s", (_, ask, match) => {
  const [bob, carol] = [adding("bob", match), adding("carol", { y: thing() })];

  test("keeps out a run that writes a match, and no other", async () => {
    const team = await whereAliceAsks(ask);
    const finish = await underway(team, alice);
    await expect(team.apply(bob)).rejects.toMatchObject({ failure: "claimed" });
    await expect(reserve(team, bob)).rejects.toMatchObject({ failure: "claimed" });
    await team.apply(carol);
    await finish();
    await team.apply(bob);
  });

  test("waits for a run that writes a match, and for no other", async () => {
    const team = await whereAliceAsks(ask);
    await underway(team, carol);
    const finish = await underway(team, bob);
    await expect(team.apply(alice)).rejects.toMatchObject({ failure: "claimed" });
    await finish();
    await team.apply(alice);
  });

  test("waits for a reservation of a match, and for no other", async () => {
    const team = await whereAliceAsks(ask);
    await reserve(team, carol);
    const { id } = await reserve(team, bob);
    await expect(team.apply(alice)).rejects.toThrow(/bob has reserved x/);
    await team.applyStored(id, bob);
    await team.apply(alice);
  });
});

test("a dependent that is about to let go is waited for", async () => {
  const team = await whereAliceAsks((estate) => estate.dependents("net"));
  const tied = { x: thing({ links: ["@net.id"] }) };
  await team.apply(adding("bob", tied));
  const { gate, reached } = pauseAt("update", { slow: true });
  void team.apply({ ...adding("bob", { x: thing({ links: [] }) }), gate });
  await reached;
  await expect(team.apply(alice)).rejects.toThrow("bob holds x");
});

function capped(team: Team, max: number) {
  team.tap("cap", ({ beforeApply }) =>
    beforeApply.tapPromise("cap", async ({ estate, deny }) => {
      if ((await estate.ofType("thing")).length > max) deny("over budget");
    }),
  );
  return team;
}

test("of two stored plans that each fit, the one that waits is judged on what the other has made", async () => {
  const team = capped(await Team.applied(BASE), 2);
  const [a, b] = [adding("alice", { a: thing() }), adding("bob", { b: thing() })];
  const [first, second] = [await team.storePlan(a), await team.storePlan(b)];
  const { gate, reached, resume } = pauseAt("create", { slow: true });
  const running = team.applyStored(first, { ...a, gate });
  await reached;
  await expect(team.applyStored(second, b)).rejects.toThrow(
    "a policy of alice's run relies on the resources of type thing",
  );
  const waiting = team.applyStored(second, { ...b, lockTimeout: MINUTE });
  waiting.catch(() => undefined);
  await team.clock.pass(1000);
  resume();
  await running;
  await expect(team.patiently(waiting)).rejects.toThrow("refused by cap: over budget");
  expect([await team.status(second), claims(team), await team.problems()]).toEqual(["pending", [], []]);
});

test("a run that has come and gone between a question and its claim is seen", async () => {
  const team = capped(await Team.applied(BASE), 2);
  // The third write is of the claim that has the query.
  const { gate, reached, resume } = pauseAt("put claims/", { skip: 2 });
  const late = team.apply({ ...adding("alice", { a: thing() }), gate });
  await reached;
  await team.apply(adding("bob", { b: thing() }));
  resume();
  await expect(late).rejects.toThrow("over budget");
});

describe("a question that comes up only during the apply", () => {
  const pair = (actor, name) =>
    adding(actor, { [`${name}0`]: thing({}, { type: "other" }), [name]: thing({ parent: `@${name}0.id` }) });

  async function askingLate() {
    const team = await Team.applied(BASE);
    team.tap("cap", ({ beforeApply }) =>
      beforeApply.tap("cap", ({ eachChange }) =>
        eachChange(async ({ change, estate, undecided, deny }) => {
          if (change.unknown.includes("parent")) undecided();
          else if (change.after.parent && (await estate.ofType("thing")).length > 2) deny("over budget");
        }),
      ),
    );
    return team;
  }

  test("is answered from the state as it is by then", async () => {
    const team = await askingLate();
    const finish = await underway(team, pair("alice", "a"));
    await team.apply(adding("bob", { b: thing() }));
    await expect(finish()).rejects.toThrow("a: refused by cap: over budget");
    expect(await team.problems()).toEqual([]);
  });

  test("is claimed, and so waits for a run that writes a match", async () => {
    const team = await askingLate();
    await underway(team, adding("bob", { b: thing() }));
    await expect(team.apply(pair("alice", "a"))).rejects.toThrow(
      "a policy relies on the resources of type thing",
    );
    expect(team.cloud.named("a")).toEqual([]);
  });

  test("needs no wider claim if it is about what the apply holds already", async () => {
    const team = await Team.applied(BASE);
    team.tap("p", ({ beforeApply }) =>
      beforeApply.tap("p", ({ eachChange }) =>
        eachChange(
          async ({ change, estate }) =>
            void (change.after.parent && (await estate.dependencies(change.addr))),
        ),
      ),
    );
    const calls: string[] = [];
    const gate: Gate = ({ call, target }, perform) => (calls.push(`${call} ${target}`), perform());
    await team.apply({ ...pair("alice", "a"), gate });
    expect(calls.slice(calls.indexOf("create a0")).filter((call) => call.startsWith("put claims/"))).toEqual(
      [],
    );
    expect(calls).toContain("create a");
  });

  test("does not leave two runs waiting for each other", async () => {
    const team = await askingLate();
    const started = team.clock.now;
    const runs = [pair("alice", "a"), pair("bob", "b")].map((run) => ({ ...run, lockTimeout: HOUR }));
    const finishes = [await underway(team, runs[0]), await underway(team, runs[1])];
    const outcomes = await team.patiently(Promise.allSettled(finishes.map((finish) => finish())));
    expect(outcomes.map(({ status }) => status).sort()).toEqual(["fulfilled", "rejected"]);
    expect(team.clock.now - started).toBeLessThan(MINUTE);
  });
});

describe("formats and costs", () => {
  test("only a claim with a query has the format that older releases refuse", async () => {
    const team = await whereAliceAsks((estate) => estate.ofType("vm"));
    await underway(team, alice);
    await underway(team, adding("bob", { b: thing() }));
    const by = (name) => claims(team).find(({ actor }) => actor === name);
    expect(by("alice")).toMatchObject({ format: 2, queries: { types: ["vm"], dependents: [] } });
    expect(by("bob")).toMatchObject({ format: 1, writes: { types: ["thing"], edges: [] } });
    const { id } = by("alice");
    await team.run((root) => pravo.unlock(root, id));
    expect(by("alice")).toMatchObject({ format: 1, status: "closed" });
  });

  test("a claim of format 2 is respected", async () => {
    const team = await Team.applied(BASE);
    const fixture = await readFile(new URL("../fixtures/kernel/claim-v2.json", import.meta.url), "utf8");
    await team.overwrite("claims/0554af1d53bf1664.json", fixture);
    const vm = thing({ parent: "@net.id" }, { type: "vm" });
    await expect(team.apply(adding("bob", { vm }))).rejects.toThrow("of type vm*, the dependents of net");
    await team.apply(adding("bob", { b: thing() }));
  });

  /** Bob's apply has no tap and is under way, and the next one will ask. */
  async function besideAPlainRun() {
    const team = await Team.applied(BASE);
    await underway(team, adding("bob", { b: thing() }));
    team.tap("p", ({ beforeApply }) =>
      beforeApply.tapPromise("p", async ({ estate }) => {
        await Promise.all([estate.ofType("vm"), estate.dependents("net")]);
      }),
    );
    return team;
  }

  test("a run that has no use for the estate says what it writes, and is not waited for", async () => {
    const team = await besideAPlainRun();
    expect(claims(team)).toMatchObject([{ format: 1, writes: { types: ["thing"], edges: [] } }]);
    expect(await team.apply(alice)).toMatchObject({ applied: { add: 1 } });
  });

  test("a claim that does not say what it writes may write a match", async () => {
    const team = await besideAPlainRun();
    const [claim] = claims(team);
    await team.overwrite(`claims/${claim.id}.json`, JSON.stringify({ ...claim, writes: undefined }));
    await expect(team.apply(alice)).rejects.toThrow("bob holds b");
  });

  async function requestsOf(prepare: (team: Team) => void) {
    const team = await Team.applied(BASE);
    prepare(team);
    const requests: string[] = [];
    const gate: Gate = ({ call, target }, perform) => (
      requests.push(`${call} ${target.split("/")[0]}`),
      perform()
    );
    const run = { ...adding("alice", { a: thing() }), target: addresses("a"), gate };
    await team.run(async (root) => {
      const plan = await pravo.makePlan(root, run);
      await pravo.reviewPlan(root, plan);
      await pravo.applyPlan(root, pravo.inMemory(plan), { justMade: true });
    }, run);
    return requests.sort();
  }

  test("a tap that ignores the estate costs no request, and one that asks costs no second claim", async () => {
    const plain = await requestsOf(() => undefined);
    const ignoring = (team) =>
      team.tap("p", ({ beforeApply }) =>
        beforeApply.tap("p", ({ eachChange }) => eachChange(({ change }) => void change)),
      );
    expect(await requestsOf(ignoring)).toEqual(plain);
    const ofClaims = (requests) => requests.filter((request) => request.endsWith("claims"));
    expect(ofClaims(await requestsOf((team) => capped(team, 9)))).toEqual(ofClaims(plain));
  });
});
