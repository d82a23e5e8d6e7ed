import { budget, requiredTags, waive } from "pravo/policies";
import { assertAllowed, assertDenied, assertEqual, judge, test, unknown } from "pravo/policy/test";

const until = "2030-06-01T00:00:00+02:00";
const tags = waive(requiredTags({ tags: ["owner"] }), [{ addr: "legacy.*", until, reason: "OPS-7" }]);
const on = (now: string, change: object) =>
  judge(tags, {
    context: { now },
    changes: [{ addr: "legacy.vm", type: "vm", after: { tags: {} }, ...change }],
  });
const [EARLY, LATE] = ["2030-05-31T21:59:59Z", "2030-05-31T22:00:00Z"];

test("a waiver holds until its end, and says so", async () => {
  const verdict = await on(EARLY, {});
  assertAllowed(verdict);
  assertEqual(verdict.warnings, [`legacy.vm: waived until ${until}: OPS-7`]);
  assertDenied(await on(LATE, {}), `its tags lack owner (its waiver ended at ${until})`);
});

test("it covers no other address, and no move into its own", async () => {
  assertDenied(await on(EARLY, { addr: "web" }));
  assertDenied(await on(EARLY, { action: "update", from: "web" }));
});

test("an unknown holds up nothing that is waived", async () => {
  const replace = { action: "replace", after: { tags: unknown } };
  assertAllowed(await on(EARLY, replace));
  assertDenied(await on(LATE, replace), "unknown");
});

test("without an address, it is for the whole policy", async () => {
  const none = waive(budget({ types: ["vm"], max: 0 }), [{ until, reason: "the launch" }]);
  const changes = [{ type: "vm", after: {} }];
  assertAllowed(await judge(none, { changes, context: { now: EARLY } }));
  assertDenied(await judge(none, { changes, context: { now: LATE } }), "its waiver ended");
});

test("a waiver that would do nothing, or never end, is refused", () => {
  const refusals = [
    { until: "2030-06-01", reason: "r" },
    { until, reason: " " },
    { addr: "a", until, reason: "r" },
  ].map((waiver) => {
    try {
      return waive(budget({ types: [], max: 0 }), [waiver]).name;
    } catch (error) {
      return error instanceof TypeError;
    }
  });
  assertEqual(refusals, [true, true, true]);
});
