import fc from "fast-check";
import { describe, expect, test, vi } from "vitest";
import { forget, listResources, pullState, pushState } from "../../kernel/host.ts";
import { markKey, resourceKey } from "../../kernel/ports/keys.ts";
import { addressOf } from "../../plugins/cue/spec/addresses.ts";
import { output, thing } from "./rig/blueprint.ts";
import { failing, faults, type Gate } from "./rig/steps.ts";
import { actionsOf, addresses, Team } from "./rig/team.ts";

const specOf = (size: number) => ({
  net: thing({ size }),
  web: thing({ links: ["@net.id"] }),
  tag: output("@net.etag"),
});
const NET = "resources/net.json";
const log = (sequence: number) => `log/000000000${sequence}.json`;

/** Two transactions, and the record of `net` as the first left it. */
async function withHistory() {
  const team = await Team.applied(specOf(1));
  const old = team.text(NET);
  team.spec = specOf(2);
  await team.apply();
  const edit = (key: string, from: string | RegExp, to: string) =>
    team.overwrite(key, team.text(key).replace(from, to));
  const remove = (...keys: string[]) => keys.forEach((key) => team.store.objects.delete(key));
  return { team, old, edit, remove };
}

test.each([
  [`${NET} was edited after it was logged`, ({ edit }) => edit(NET, '"size": 2', '"size": 3')],
  [
    "outputs/tag.json was edited after it was logged",
    ({ edit }) => edit("outputs/tag.json", "etag-", "tag-"),
  ],
  [`${NET} is older than the log says (write 2 of 4)`, ({ team, old }) => team.overwrite(NET, old)],
  [`${NET} is in the log, but missing`, ({ remove }) => remove(NET)],
  [`${NET} was written by no logged transaction`, ({ edit }) => edit(NET, '"counter": 4', '"counter": 5')],
  [`${NET} was written by no logged transaction`, ({ remove }) => remove(log(3), log(4))],
  [
    "resources/db.json was written by no logged transaction",
    ({ team }) =>
      team.overwrite("resources/db.json", team.text(NET).replace('"address": "net"', '"address": "db"')),
  ],
  [
    `${NET} in memory is damaged: it holds the record of web`,
    ({ team }) => team.overwrite(NET, team.text("resources/web.json")),
  ],
  [`${log(1)} is not the entry that ${log(2)} follows`, ({ edit }) => edit(log(1), "alice", "bob")],
  [`${log(3)} is missing`, ({ remove }) => remove(log(3))],
  [`${log(5)} holds entry 4`, ({ team }) => team.overwrite(log(5), team.text(log(4)))],
  [`${log(1)} in memory is damaged: it is empty`, ({ team }) => team.overwrite(log(1), "")],
  ["meta.json is missing", ({ remove }) => remove("meta.json")],
])("verification finds that %s", async (problem, tamper) => {
  const history = await withHistory();
  expect(await history.team.problems()).toEqual([]);
  await tamper(history);
  expect(await history.team.problems()).toContain(problem);
});

test.each([
  ["is damaged: it is empty", /[^]*/, ""],
  ["is damaged: it is cut short, or not JSON", /"revision"[^]*/, ""],
  ['is damaged: its "resource" is missing or malformed', '"edges": []', '"edges": 3'],
  ["has format 3, and this pravo reads up to 2", '"format": 2', '"format": 3'],
])("a record that %s is named, and never overwritten", async (fault, from, to) => {
  const { team, edit } = await withHistory();
  const id = await team.storePlan({ spec: specOf(3) });
  await edit(NET, from, to);
  const before = new Map(team.store.objects);

  for (const run of [
    () => team.apply(),
    () => team.apply({ destroy: true }),
    () => team.applyStored(id, { spec: specOf(3) }),
    () => team.recover(),
    () => team.run((root) => forget(root, addresses("net"))),
  ]) {
    await expect(run()).rejects.toMatchObject({ failure: "bad-state", message: `${NET} in memory ${fault}` });
  }
  expect(team.store.objects).toEqual(before);
});

describe.each([
  ["with", async () => {}],
  ["without", async (team: Team) => void team.store.objects.delete("cache/ledger")],
  [
    "with a damaged",
    (team: Team) =>
      team.overwrite("cache/ledger", team.text("cache/ledger").replace("resources/net", "resources/nut")),
  ],
])("a state %s digest of its log", (_, spoil) => {
  test.each([
    [`${NET} in memory is in the log, but missing`, ({ remove }) => remove(NET)],
    ["outputs/tag.json in memory is in the log, but missing", ({ remove }) => remove("outputs/tag.json")],
    [
      `${NET} in memory is older than the log says (write 2 of 4)`,
      ({ team, old }) => team.overwrite(NET, old),
    ],
  ])("stops at %s", async (message, damage) => {
    const history = await withHistory();
    const { team } = history;
    const made = [...team.cloud.changes];
    await damage(history);
    await spoil(team);
    for (const run of [() => team.plan(), () => team.apply(), () => team.apply({ destroy: true })])
      await expect(run()).rejects.toMatchObject({ failure: "bad-state", message });
    expect(team.cloud.changes).toEqual(made);
  });

  test("is still used when only its old log entries are lost or damaged", async () => {
    const { team, remove } = await withHistory();
    remove(log(1));
    await team.overwrite(log(2), "");
    await spoil(team);
    expect(await team.apply({ spec: specOf(3) })).toMatchObject({ applied: { change: 1 } });
  });
});

test("a digest that outlives its log faults nothing, and is written anew", async () => {
  const { team } = await withHistory();
  const later = team.text("cache/ledger");
  team.store.objects.clear();
  await team.apply({ spec: { db: thing() } });
  const own = team.text("cache/ledger");
  await team.overwrite("cache/ledger", later);
  await team.apply({ spec: { db: thing() }, justMade: true });
  expect(team.text("cache/ledger")).toBe(own);
});

test("a lost record can be given up, and its object imported", async () => {
  const { team, remove } = await withHistory();
  remove(NET, "outputs/tag.json");
  await team.run((root) => forget(root, addresses("net", "tag")));
  await team.apply({ spec: { ...specOf(2), net: thing({ size: 2 }, { import: "id-001" }) } });
  expect([team.cloud.objects.size, await team.problems()]).toEqual([2, []]);
});

describe("the index", () => {
  const fleetOf = (size) =>
    Object.fromEntries(Array.from({ length: 20 }, (_, i) => [`node${i}`, thing({ size: i ? 0 : size })]));

  async function planOf(team: Team) {
    let fetched = 0;
    const gate: Gate = ({ call, target }, perform) => {
      if (call === "get" && target.startsWith("resources/")) fetched++;
      return perform();
    };
    return { plan: await team.plan({ spec: fleetOf(3), gate, noWrite: true }), fetched };
  }

  test.each([
    ["deleted", (team) => team.store.objects.delete("cache/index")],
    ["emptied", (team) => team.overwrite("cache/index", "")],
    ["cut short", (team) => team.overwrite("cache/index", team.text("cache/index").slice(0, 900))],
    [
      "edited",
      (team) => team.overwrite("cache/index", team.text("cache/index").replaceAll('"size":0', '"size":7')),
    ],
  ])("changes no result when it is %s, and the next apply rebuilds it", async (_, damage) => {
    const team = await Team.applied(fleetOf(1));
    await team.apply({ spec: fleetOf(2) });
    const { plan, fetched } = await planOf(team);
    expect(fetched).toBe(1);

    await damage(team);
    expect(await planOf(team)).toEqual({ plan, fetched: 20 });
    await team.apply({ spec: fleetOf(4) });
    expect((await planOf(team)).fetched).toBe(0);
  });
});

describe("keys", () => {
  test("differ in more than case for any two addresses, and fit any store", () => {
    const label = fc.oneof(
      fc.string({ unit: "binary", maxLength: 80 }),
      fc.string({ unit: fc.constantFrom(..."aA~41./") }),
    );
    const address = fc.array(fc.oneof(label, fc.nat()), { minLength: 1, maxLength: 3 }).map(addressOf);
    const all = [...new Set(fc.sample(address, { numRuns: 2000, seed: 1 }))];
    expect(new Set(all.map(resourceKey)).size).toBe(all.length);
    const keys = all.flatMap((one) => [resourceKey(one), markKey(one, "0".repeat(16))]);
    expect(keys.filter((key) => !/^(resources|marks)\/(?!\.)[a-z0-9._~-]{1,200}$/.test(key))).toEqual([]);
  });

  test("keep apart addresses that differ by case, past 200 bytes, or in another script", async () => {
    const long = "x".repeat(300);
    const names = [
      "web",
      "Web",
      "WEB",
      `${long}a`,
      `${long}b`,
      "сеть",
      "网络",
      '"é"',
      '"e\u0301"',
      '"../a"',
      "constructor",
    ];
    const team = await Team.applied(Object.fromEntries(names.map((name) => [name, thing()])));
    expect((await team.run(listResources)).map(([address]) => address)).toEqual(names.toSorted());
    expect(team.keys("resources/~57")).toEqual(["resources/~57eb.json", "resources/~57~45~42.json"]);
    expect([(await team.plan({ refresh: "all" })).changes, await team.problems()]).toEqual([[], []]);
  });
});

test("forgetting a resource leaves its object, and names what depends on it", async () => {
  const { team } = await withHistory();
  await team.run((root) => forget(root, addresses("net")));
  expect(team.warnings).toEqual(["net: these still depend on it: web"]);
  expect([team.cloud.objects.size, await team.problems()]).toEqual([2, []]);
  expect(actionsOf(await team.plan())).toEqual(["create net", "update web"]);
});

describe("a copy of a state", () => {
  const pull = (team: Team) => team.run((root) => pullState(root, "copy"));
  const push = (team: Team) =>
    team.run((root) => pushState(root, "copy"), { gate: failing("put", faults.lostReply) });

  test("restores a damaged record, or a whole state, though every reply is lost", async () => {
    const { team } = await withHistory();
    await pull(team);
    for (const damage of [() => team.overwrite(NET, "{"), async () => team.store.objects.clear()]) {
      await damage();
      await push(team);
      expect([(await team.plan()).changes, await team.problems()]).toEqual([[], []]);
    }
  });

  test("fills an empty store and its index without reading a record there", async () => {
    const team = await Team.applied(
      Object.fromEntries(Array.from({ length: 20 }, (_, i) => [`n${i}`, thing()])),
    );
    await pull(team);
    team.store.objects.clear();
    const get = vi.spyOn(team.store, "get");
    const recordsRead = () => get.mock.calls.filter(([key]) => key.startsWith("resources/"));
    await team.run((root) => pushState(root, "copy"));
    expect([(await team.plan()).changes, recordsRead()]).toEqual([[], []]);

    team.store.objects.delete("cache/index");
    await team.apply();
    get.mockClear();
    expect([(await team.plan()).changes, recordsRead()]).toEqual([[], []]);
  });

  test.each([NET, "meta.json", log(2), log(4), "reads.json", "outputs/tag.json"])(
    "mends %s, damaged or lost",
    async (key) => {
      const { team, remove } = await withHistory();
      await team.plan({ refresh: "all" });
      await pull(team);
      const good = team.text(key);
      for (const damage of [() => team.overwrite(key, '{"for'), async () => remove(key)]) {
        await damage();
        await push(team);
        expect([team.text(key), await team.problems()]).toEqual([good, []]);
      }
    },
  );

  test("mends a stored plan, and clears a damaged claim", async () => {
    const { team } = await withHistory();
    const id = await team.storePlan({ spec: specOf(3) });
    await pull(team);
    for (const key of [`plans/${id}.plan.json`, "claims/0123.json"]) await team.overwrite(key, '{"for');
    await push(team);
    expect(await team.applyStored(id, { spec: specOf(3) })).toMatchObject({ applied: { change: 1 } });
  });

  test("that is old mends what has not changed since, and rolls nothing back", async () => {
    const { team, remove } = await withHistory();
    await pull(team);
    await team.apply({ spec: (team.spec = specOf(3)) });
    remove("resources/web.json", log(1));
    await team.overwrite("meta.json", "");
    await push(team);
    expect([(await team.plan()).changes, await team.problems()]).toEqual([[], []]);

    remove("resources/web.json", NET);
    await expect(push(team)).rejects.toMatchObject({
      failure: "bad-state",
      message: `${NET} in memory is in the log, but missing`,
    });
  });

  test("is not overwritten by a damaged state", async () => {
    const { team } = await withHistory();
    await pull(team);
    await team.overwrite(NET, "{");
    await expect(pull(team)).rejects.toMatchObject({ failure: "bad-state" });
    await push(team);
    expect(await team.problems()).toEqual([]);
  });

  test("is not pushed over later history, nor over another state", async () => {
    const { team } = await withHistory();
    await pull(team);
    await team.apply({ spec: specOf(3) });
    await expect(push(team)).rejects.toThrow("memory has history that");
    team.store.objects.clear();
    await team.apply();
    await expect(push(team)).rejects.toThrow("is neither empty nor a copy of this state");
  });

  test("that is brought forward loses the marks that have gone since", async () => {
    const { team } = await withHistory();
    team.cloud.tamper("web", { size: 9 });
    await team.plan({ refresh: "all" });
    await pull(team);
    team.cloud.tamper("web", { size: null });
    await team.plan({ refresh: "all" });
    await pull(team);
    expect([...(team.folders.get("/alice/copy")?.objects.keys() ?? [])].sort()).toEqual(
      team.keys().filter((key) => !key.startsWith("cache/")),
    );
  });
});
