import { expect, test } from "vitest";
import { readFirstPage } from "../../bin/history.ts";
import { readHistory } from "../support/transactions.ts";
import { thing } from "./rig/blueprint.ts";
import type { Gate } from "./rig/steps.ts";
import { actionsOf, DAY, Team } from "./rig/team.ts";

const fleetOf = (size: number, more = {}, length = 20) => ({
  ...Object.fromEntries(Array.from({ length }, (_, i) => [`n${i}`, thing({ size: i ? 0 : size })])),
  ...more,
});

async function large(spec = fleetOf(1)) {
  const team = new Team(spec);
  team.largeState = 8;
  await team.apply();
  return team;
}

/** What `job` asks of the records and the log. */
async function requestsOf(job: (gate: Gate) => Promise<unknown>) {
  const requests: string[] = [];
  await job(({ call, target }, perform) => (requests.push(`${call} ${target}`), perform()));
  return requests.filter((request) => /^(get|list) (resources|outputs|log|cache\/ledger)/.test(request));
}

/** An apply that dies in the middle of its create. */
async function die(team: Team, spec) {
  let isDead = false;
  const gate: Gate = async ({ call }, perform) => {
    isDead ||= call === "create";
    if (isDead) throw new Error("killed");
    return perform();
  };
  await expect(team.apply({ spec, gate })).rejects.toThrow();
}

test("a plan lists no record, and an apply fetches just those that it uses", async () => {
  const team = await large();
  const spec = fleetOf(2);
  expect(await requestsOf((gate) => team.plan({ spec, gate }))).toEqual([
    "get log/0000000002.json",
    "get log/0000000003.json",
  ]);
  const applying = await requestsOf((gate) => team.apply({ spec, gate }));
  expect(applying.filter((request) => !request.startsWith("get log/"))).toEqual(["get resources/n0.json"]);
  expect([(await team.plan({ spec })).changes, await team.problems()]).toEqual([[], []]);
});

test("the log tells what an outdated index lacks", async () => {
  const team = await large();
  const old = team.text("cache/index");
  await team.apply({ spec: fleetOf(2, { db: thing() }) });
  await team.overwrite("cache/index", old);
  const { records } = await team.run(async (root) => (await root.state()).snapshot());
  expect([...records.values()].map(({ key }) => key)).toEqual(team.keys("resources/"));
  expect(actionsOf(await team.plan()).sort()).toEqual(["delete db", "update n0"]);
  expect((await requestsOf((gate) => team.plan({ gate }))).filter((each) => !each.includes(" log/"))).toEqual(
    ["get resources/db.json", "get resources/n0.json"],
  );
});

test("an index that is ahead of the log is not believed", async () => {
  const team = await large();
  const backup = [...team.store.objects].filter(([key]) => !key.startsWith("cache/"));
  await team.apply({ spec: fleetOf(2) });
  for (const key of team.keys("log/")) team.store.objects.delete(key);
  for (const [key, object] of backup) team.store.objects.set(key, object);
  expect((await team.plan({ refresh: "false" })).changes).toEqual([]);
});

test("the records of a killed apply are fetched until a day after its claim is gone", async () => {
  const team = await large();
  await die(team, fleetOf(1, { db: thing() }));
  const fetched = async () =>
    (await requestsOf((gate) => team.plan({ gate }))).filter((each) => each.includes("db.json"));
  expect((await team.plan()).warnings).toMatchObject([{ address: "db" }]);
  for (const size of [2, 3]) {
    expect(await fetched()).not.toEqual([]);
    await team.clock.pass(2 * DAY);
    await team.apply({ spec: (team.spec = fleetOf(size)) });
  }
  expect(await fetched()).toEqual([]);
  expect((await team.plan()).warnings).toMatchObject([{ address: "db" }]);
});

test.each([
  ["lost", (team: Team, key: string) => team.store.objects.delete(key)],
  ["edited", (team: Team, key: string) => team.overwrite(key, team.text(key).replace("n1", "n2"))],
])("a part of the index that is %s changes no plan, and the next apply restores it", async (_, damage) => {
  const team = await large();
  const options = { spec: fleetOf(2), noWrite: true };
  const plan = await team.plan(options);
  for (const prefix of ["cache/shards/", "cache/index"]) {
    await damage(team, team.keys(prefix)[0] ?? "");
    expect(await team.plan(options)).toEqual(plan);
    await team.apply();
    expect(await requestsOf((gate) => team.plan({ ...options, gate }))).not.toContain("list resources/");
  }
});

test("a lost record stops drift and an apply that needs it", async () => {
  const team = await large();
  team.store.objects.delete("resources/n0.json");
  const made = [...team.cloud.changes];
  for (const run of [() => team.drift(), () => team.apply({ spec: fleetOf(2) })])
    await expect(run()).rejects.toMatchObject({ failure: "bad-state", message: /n0.json .* but missing/ });
  expect(team.cloud.changes).toEqual(made);
});

test("a secret that is rotated leaves the index", async () => {
  const withSecret = (secret: string) => fleetOf(1, { db: thing({ secret }) });
  const team = await large(withSecret("correct-horse-battery"));
  await team.apply({ spec: withSecret("another-horse-battery") });
  expect(team.keys("cache/").filter((key) => team.text(key).includes("correct-horse"))).toEqual([]);
});

test("many read times are put away, and still count", async () => {
  const team = await large(fleetOf(1, {}, 1001));
  await team.clock.pass(2 * DAY);
  await team.drift();
  expect(team.text("reads.json").length).toBeLessThan(200);
  team.settings.refresh = DAY;
  expect((await team.plan()).stats).toMatchObject({ withinAge: 1001, notRead: 0 });
  // The last entry is short, however much the transaction wrote.
  expect(team.text(team.keys("log/").at(-1) ?? "").length).toBeLessThan(400);
  expect(await team.problems()).toEqual([]);
});

test("the first page of a long log takes no listing, and is how the whole log starts", async () => {
  const team = await Team.applied(fleetOf(1, {}, 1));
  const pagesOf = async (root) => {
    const pages = [];
    for await (const page of readFirstPage(root)) pages.push(page);
    return pages;
  };
  expect(await team.run(pagesOf)).toEqual([]);
  for (let size = 2; size <= 101; size++) await team.apply({ spec: fleetOf(size, {}, 1) });
  const pages = await team.run(pagesOf);
  expect(pages[0]).toHaveLength(1);
  expect(pages.flat()).toEqual((await team.run(readHistory)).slice(0, 100));
  expect(await requestsOf((gate) => team.run(pagesOf, { gate }))).not.toContain("list log/");
});
