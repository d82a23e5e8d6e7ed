import { describe, expect, test } from "vitest";
import * as pravo from "../../kernel/host.ts";
import { matches } from "../../kernel/state/queries.ts";
import { lookup, removed, renamed, settings, thing } from "./rig/blueprint.ts";
import { Cloud, SCHEMAS } from "./rig/cloud.ts";
import { failing, faults, type Gate } from "./rig/steps.ts";
import { addresses, Team } from "./rig/team.ts";

const names = (resources) => resources.map(({ addr }) => addr);

/** What `ask` has found, each time that the plan was judged. */
function asking(team: Team, ask) {
  const answers = [];
  team.tap("survey", ({ beforeApply }) =>
    beforeApply.tapPromise("survey", async ({ estate }) => void answers.push(await ask(estate))),
  );
  return answers;
}

const sizes = async (estate) =>
  Object.fromEntries((await estate.ofType("*")).map(({ addr, attributes }) => [addr, attributes.size]));

async function preview(team: Team, options, ask) {
  const answers = asking(team, ask);
  const review = await team.run(
    async (root) => pravo.reviewPlan(root, await pravo.makePlan(root, options)),
    options,
  );
  team.plugins.pop();
  expect(review.denials).toEqual([]);
  return answers[0];
}

const BASE = { net: thing({ size: 1 }), db: thing({ size: 2, links: ["@net.id"] }), old: thing({ size: 3 }) };

describe("the estate", () => {
  test("has what the plan leaves alone, what it changes and what it creates, and no data source", async () => {
    const team = await Team.applied(BASE);
    const spec = {
      net: BASE.net,
      db: thing({ size: 5, links: ["@net.id"] }),
      web: thing({ parent: "@found.id" }),
      found: lookup("@db.etag"),
    };
    const all = await preview(team, { spec }, (estate) => estate.ofType("th*"));
    expect(all).toMatchObject([
      { addr: "db", type: "thing", attributes: { size: 5, etag: null }, unknown: ["etag"] },
      { addr: "net", attributes: { size: 1, id: expect.any(String) }, unknown: [] },
      { addr: "web", unknown: expect.arrayContaining(["id", "parent"]) },
    ]);
    expect(Object.isFrozen(all[1].attributes)).toBe(true);
    const ask = async (estate) => [
      await estate.get("old"),
      await estate.get("found"),
      await estate.ofType("th"),
      names(await estate.dependencies("web")),
      names(await estate.dependents("db")),
      names(await estate.dependents("net")),
    ];
    expect(await preview(team, { spec }, ask)).toEqual([undefined, undefined, [], ["db"], ["web"], ["db"]]);
  });

  test("keeps what a targeted plan leaves out, and is empty after a destroy", async () => {
    const team = await Team.applied(BASE);
    const spec = { net: thing({ size: 7 }), db: thing({ size: 8 }) };
    expect(await preview(team, { spec, target: ["net"] }, sizes)).toEqual({ net: 7, db: 2, old: 3 });
    expect(await preview(team, { destroy: true }, sizes)).toEqual({});
  });

  test("follows moves, imports and forgets", async () => {
    const team = await Team.applied(BASE);
    const { id } = team.cloud.named("old")[0];
    await team.run((root) => pravo.forget(root, addresses("old")));
    const spec = {
      ...renamed({ net: BASE.net }, "net", "vpc"),
      db: removed({ forget: true }),
      taken: thing({ name: "old", size: 3 }, { import: id }),
    };
    expect(await preview(team, { spec }, sizes)).toEqual({ vpc: 1, taken: 3 });
  });

  test("follows an edge that still names where its resource was", async () => {
    const team = await Team.applied(BASE);
    const spec = renamed(BASE, "net", "vpc");
    const ties = async (estate) => [
      names(await estate.dependencies("db")),
      names(await estate.dependents("vpc")),
    ];
    expect(await preview(team, { spec, target: ["vpc"] }, ties)).toEqual([["vpc"], ["db"]]);
    await team.apply({ spec, target: addresses("vpc") });
    expect(team.record("db").resource.edges).toEqual(["net"]);
    expect(await preview(team, { spec, target: ["old"] }, ties)).toEqual([["vpc"], ["db"]]);
  });

  test("has the current object, when a deposed one is destroyed", async () => {
    const specOf = (zone, size) => ({
      net: thing({ zone, size }, { lifecycle: { createBeforeDestroy: true } }),
    });
    const team = await Team.applied(specOf("east", 1));
    team.spec = specOf("west", 2);
    await expect(team.apply({ gate: failing("delete", faults.refusal) })).rejects.toThrow();
    expect(team.record("net").resource.deposed).toHaveLength(1);
    expect(await preview(team, {}, sizes)).toEqual({ net: 2 });
  });

  test("under --only, shows an apply just its own changes, and the others the whole plan", async () => {
    const team = await Team.applied(BASE);
    team.spec = { net: BASE.net, db: BASE.db, a: thing({ size: 4 }), b: thing({ size: 5 }) };
    const id = await team.storePlan();
    const answers = asking(team, sizes);
    const each = {};
    team.tap("each", ({ beforeApply }) =>
      beforeApply.tap("each", ({ eachChange }) =>
        eachChange(async ({ change, estate }) => void (each[change.addr] = await sizes(estate))),
      ),
    );
    await team.applyStored(id, { only: addresses("a") });
    expect(answers.at(-1)).toEqual({ net: 1, db: 2, old: 3, a: 4 });
    expect([each.a, each.b]).toEqual([answers.at(-1), { net: 1, db: 2, a: 4, b: 5 }]);
  });

  test("of a stored plan has what others have done since, and is no reason for it to be stale", async () => {
    const team = await Team.applied(BASE);
    const spec = { ...BASE, a: thing({ size: 4 }), b: thing({ size: 5 }) };
    const answers = asking(team, async (estate) => (await estate.get("old"), sizes(estate)));
    const id = await team.storePlan({ spec });
    await team.applyStored(id, { spec, only: addresses("a") });
    await team.apply({ spec: { ...BASE, old: thing({ size: 9 }), a: thing({ size: 6 }) } });
    const expected = { net: 1, db: 2, old: 9, a: 6, b: 5 };

    answers.length = 0;
    await team.run(async (root) => pravo.previewPlan(root, await pravo.openStoredPlan(root, id)), { spec });
    expect([answers, await team.status(id)]).toEqual([[expected], "partial"]);
    await team.applyStored(id, {
      spec: { ...spec, old: thing({ size: 9 }), a: thing({ size: 6 }) },
      replan: true,
    });
    expect([answers.at(-1), await team.status(id)]).toEqual([expected, "applied"]);
  });

  test("does not go by what a plan claims of a record, which nobody was shown", async () => {
    const team = await Team.applied(BASE);
    team.spec = { ...BASE, old: thing({ size: 3 }, { dependsOn: ["net"] }), a: thing({ size: 1 }) };
    const plan = await team.plan();
    const lie = (change) =>
      change.next
        ? { ...change, next: { ...change.next, attributes: { ...change.next.attributes, size: 0 } } }
        : change;
    const real = { old: { value: team.record("old").resource.attributes, sensitive: [] } };
    team.tap("cap", ({ beforeApply }) =>
      beforeApply.tapPromise("cap", async ({ estate, deny }) => {
        if ((await sizes(estate)).old === 3) deny("too much");
      }),
    );
    const forged = pravo.inMemory({ ...plan, real, changes: plan.changes.map(lie) });
    await expect(team.run((root) => pravo.applyPlan(root, forged))).rejects.toThrow(
      "refused by cap: too much",
    );
    expect(team.record("a")).toBeUndefined();
  });

  test("in a large state is read from the index", async () => {
    const fleet = Object.fromEntries(Array.from({ length: 30 }, (_, i) => [`n${i}`, thing({ size: i })]));
    const team = new Team(fleet);
    team.largeState = 8;
    await team.apply();
    const requests: string[] = [];
    const gate: Gate = ({ call, target }, perform) => (requests.push(`${call} ${target}`), perform());
    expect(Object.keys(await preview(team, { gate, spec: { ...fleet, a: thing() } }, sizes))).toHaveLength(
      31,
    );
    expect(requests.filter((request) => request.includes("resources/"))).toEqual([]);
  });
});

test("of an index in shards, a question about one address reads one", async () => {
  const team = new Team(
    Object.fromEntries(Array.from({ length: 30 }, (_, i) => [`n${i}`, thing({ size: i })])),
  );
  team.largeState = 8;
  await team.run(async (root) => {
    (await root.spec()).divide = () => undefined;
    await pravo.applyPlan(root, pravo.inMemory(await pravo.makePlan(root)));
  });
  const shards: string[] = [];
  const gate: Gate = ({ target }, perform) => (target.includes("shards/") && shards.push(target), perform());
  const answers = asking(team, async (estate) => [(await estate.get("n7")).attributes.size, shards.length]);
  // In a run of its own, since this language's plans read every shard.
  const plan = await team.plan();
  await team.run((root) => pravo.reviewPlan(root, plan), { gate });
  expect([answers, team.keys("cache/shards/").length]).toEqual([[[7, 1]], 5]);
});

describe("a provider's settings", () => {
  function sited() {
    const cloud = new Cloud();
    const text = { type: "string", optional: true };
    const attributes = { region: text, pin: { ...text, sensitive: true }, secret_key: text, proxy: text };
    cloud.schemas = { ...SCHEMAS, settings: { version: 0, attributes } };
    return cloud;
  }
  const secrets = { pin: "hidden-1", secret_key: "hidden-2", proxy: "http://me:hidden-3@proxy" };
  const specOf = (region, more = {}) => ({ $cloud: settings({ region, ...secrets }), net: thing(), ...more });
  const providers = async (estate) => (await estate.ofType("*")).map(({ provider }) => provider);
  const east = { addr: "$cloud", source: "test/cloud", settings: { region: "east" }, unknown: [] };

  test("come from the spec, without any secret, and nothing of them is stored", async () => {
    const team = await Team.applied(specOf("east"), sited());
    team.spec = specOf("east", { web: thing() });
    expect(await preview(team, {}, providers)).toEqual([east, east]);
    const answers = asking(team, providers);
    await team.applyStored(await team.storePlan());
    expect(answers.at(-1)).toEqual([east, east]);
    expect(team.keys().filter((key) => /hidden|east/.test(team.text(key)))).toEqual([]);
  });

  test("are unknown for a resource that was applied under others", async () => {
    const team = await Team.applied(specOf("east"), sited());
    const spec = specOf("west", { web: thing() });
    expect(await preview(team, { spec, target: ["web"] }, providers)).toEqual([
      { ...east, settings: null, unknown: [""] },
      { ...east, settings: { region: "west" } },
    ]);
  });
});

describe("during the apply", () => {
  test("a change that waited for another's unknown is judged again, though it has none itself", async () => {
    const team = await Team.applied({ old: thing() });
    team.tap("guard", ({ beforeApply }) =>
      beforeApply.tap("guard", ({ eachChange }) =>
        eachChange(async ({ change, estate, undecided, deny }) => {
          if (change.action !== "delete") return;
          const { unknown, attributes } = await estate.get("net");
          if (unknown.includes("id")) undecided();
          else deny(`not beside ${attributes.id}`);
        }),
      ),
    );
    await expect(team.apply({ spec: { net: thing() } })).rejects.toThrow("old: refused by guard");
    expect(team.cloud.named("old")).toHaveLength(1);
  });

  test("the estate has the objects that are made, and the inputs of the changes that are admitted", async () => {
    const team = new Team({ net: thing(), a: thing({ parent: "@net.id" }), b: thing({ parent: "@net.id" }) });
    const seen = [];
    team.tap("guard", ({ beforeApply }) =>
      beforeApply.tap("guard", ({ eachChange }) =>
        eachChange(async ({ change, estate }) => {
          if (change.after.parent === null) return;
          seen.push(
            (await estate.ofType("thing")).map(({ attributes }) => attributes.parent ?? attributes.id),
          );
        }),
      ),
    );
    await team.apply();
    expect(seen.at(-1)).toEqual(["id-001", "id-001", "id-001"]);
  });
});

test.each([
  ["is not awaited", ({ estate }) => void estate.ofType("*"), "an answer of the estate was not awaited"],
  ["names no address", ({ estate }) => estate.get("a["), '"a[", which is no address'],
])("a question that %s refuses the run", async (_, ask, reason) => {
  const whole = ({ beforeApply }) => beforeApply.tapPromise("p", async (event) => ask(event));
  const each = ({ beforeApply }) => beforeApply.tap("p", ({ eachChange }) => eachChange(ask));
  for (const tap of [whole, each]) {
    const team = new Team({ net: thing() });
    team.tap("p", tap);
    await expect(team.apply()).rejects.toMatchObject({
      failure: "refused",
      message: expect.stringContaining(reason),
    });
  }
});

test("in a pattern, only * is special", () => {
  const patterns = [
    "*",
    "aws_*",
    "*_db",
    "a*s*b",
    "aws_db",
    "aws_db*",
    "aws",
    "aws.db",
    "aws_d*db",
    "*db*db",
  ];
  expect(patterns.filter((pattern) => matches(pattern, "aws_db"))).toEqual(patterns.slice(0, 6));
});
