import { isKnown } from "pravo/policy";
import { budget } from "pravo/policies";
import { assertAllowed, assertDenied, assertEqual, judge, test, unknown } from "pravo/policy/test";
import type { ChangeDraft } from "pravo/policy/test";

const policy = budget({ types: ["vm*"], max: 10, unit: "cores", cost: (vm) => Number(vm.attributes.cores) });
const vm = (addr: string, cores: unknown) => ({ addr, type: "vm", attributes: { cores } });
const change = (addr: string, before: unknown, after: unknown): ChangeDraft => ({
  addr,
  type: "vm",
  before: before === null ? null : { cores: before },
  after: after === null ? null : { cores: after },
});
const withFleet = (cores: number, ...changes: ChangeDraft[]) =>
  judge(policy, { estate: [vm("a", cores), vm("b", 4), { addr: "c", type: "disk" }], changes });

test("what the plan does not change counts", async () => {
  assertAllowed(await withFleet(4, change("new", null, 2)));
  assertDenied(
    await withFleet(4, change("new", null, 3)),
    "vm* would come to 11 cores, and the budget is 10 cores. The plan adds to it with new",
  );
});

test("an update counts once, and a delete makes room", async () => {
  assertAllowed(await withFleet(4, change("a", 4, 6)));
  assertAllowed(await withFleet(4, change("a", 4, null), change("new", null, 6)));
  assertDenied(await withFleet(4, { ...change("a", 4, null), deposed: true }, change("new", null, 6)));
});

test("an estate that is over its budget may shrink, move or stay, and nothing in it may grow", async () => {
  assertEqual((await withFleet(20, change("a", 20, 19))).warnings.length, 1);
  assertAllowed(await withFleet(20, change("a", 20, 19)));
  assertAllowed(await withFleet(20, { ...change("z", 20, 20), action: "move", from: "a" }));
  assertAllowed(await withFleet(20, { type: "disk", after: {} }));
  assertDenied(await withFleet(20, change("a", 20, 10), change("b", 4, 5)), "with b");
  assertDenied(await withFleet(20, { ...change("z", 1, 1), action: "import", import: "i-1" }), "with z");
});

test("a replace into a dearer region adds to the cost", async () => {
  const regional = budget({
    types: ["vm"],
    max: 10,
    cost: ({ attributes, provider }) =>
      Number(attributes.cores) * (provider.settings.region === "dear" ? 3 : 1),
  });
  const into = (action: "replace" | "update", cores: number) =>
    judge(regional, {
      estate: [vm("a", 5)],
      changes: [{ ...change("a", 5, cores), action, provider: { settings: { region: "dear" } } }],
    });
  assertDenied(await into("replace", 5), "would come to 15");
  assertAllowed(await into("replace", 3));
  assertAllowed(await into("update", 4));
});

test("an unknown cost is denied, unless the price allows for it", async () => {
  assertDenied(await withFleet(1, change("new", null, unknown)), "attributes.cores of new is unknown");
  const cautious = budget({
    types: ["vm"],
    max: 10,
    cost: (each) => (isKnown(each, "cores") ? Number(each.attributes.cores) : 8),
  });
  assertAllowed(await judge(cautious, { estate: [vm("a", 2)], changes: [change("new", null, unknown)] }));
  assertDenied(await judge(cautious, { estate: [vm("a", 3)], changes: [change("new", null, unknown)] }));
});

test("a cost that is no number fails, and fractions add up", async () => {
  const failure = await withFleet(1, change("new", null, "many")).catch((error: unknown) => String(error));
  assertEqual(typeof failure === "string" && failure.includes("the cost of new is NaN"), true);
  const small = budget({ types: ["vm", "v*"], max: 0.3, cost: (each) => Number(each.attributes.cores) });
  assertAllowed(await judge(small, { estate: [vm("a", 0.1)], changes: [change("new", null, 0.2)] }));
});

test("without a price, it counts", async () => {
  const two = budget({ types: ["vm"], max: 2 });
  const changes = [change("new", null, unknown)];
  assertAllowed(await judge(two, { estate: [vm("a", 9)], changes }));
  assertDenied(await judge(two, { estate: [vm("a", 9), vm("b", 9)], changes }), "would come to 3");
});
