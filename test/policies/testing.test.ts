import { expect, test } from "vitest";
import { guarded, rootWith } from "../plugins/policy-sandbox/support.ts";
import { projectRoot } from "../support/tools.ts";

const HEAD = `import { assertAllowed, assertDenied, assertEqual, judge, test, unknown } from "pravo/policy/test";\n`;

test("the ready policies pass their own tests", async () => {
  const { stdout } = await rootWith({}).run("-C", projectRoot, "policy", "test", "policies/ready", "--json");
  const { tests } = JSON.parse(stdout);
  expect(tests.filter(({ failure }) => failure)).toEqual([]);
  expect(new Set(tests.map(({ file }) => file)).size).toBe(13);
});

test("a plan is read from what --json printed or --out wrote", async () => {
  const root = guarded(`eachChange({ change }) { change.after.content; }`, {
    "policies/guard.test.ts": `${HEAD}import guard from "./guard.ts";
import printed from "./plans/printed.json";
import saved from "./plans/saved.plan";
for (const plan of [printed, saved])
  test("undecided", async () => assertEqual((await judge(guard, { plan })).undecided, ["file"]));`,
    "policies/plans/printed.json": "",
  });
  root.write(
    "policies/plans/printed.json",
    await root.ok("plan", "--json", "--out", "policies/plans/saved.plan"),
  );
  expect(await root.ok("policy", "test")).toContain("2 tests passed, 0 failed.");
});

test("each failure is reported at its line, and the other tests still run", async () => {
  const root = guarded(`eachChange({ change, deny }) { if (change.after.size > 1) deny("too large"); }`, {
    "policies/a.test.ts": `${HEAD}import guard from "./guard.ts";
const sized = (size: number) => judge(guard, { changes: [{ type: "disk", after: { size } }] });
test("wrong", async () => assertAllowed(await sized(2)));
test("a throw is no denial", async () => assertDenied(await judge(guard, { changes: [{ type: "disk" }] })));
test("no await", () => assertAllowed(sized(2)));
test("wrong scene", () => judge(guard, { resources: [] }));
test("hangs", () => new Promise(() => {}));
test("right", async () => assertDenied(await sized(2), /large/));`,
    "policies/b.test.ts": "",
    "policies/c.test.js": "nonsense(",
  });
  const { code, stdout } = await root.run("policy", "test", "--json");
  expect(JSON.parse(stdout).tests.map(({ failure }) => failure)).toEqual([
    expect.stringMatching(/but it denied "resource1: too large" \(at policies\/a.test.ts:4:27\)/),
    expect.stringMatching(/threw in eachChange of resource1: .* \(at policies\/guard.ts:3:/),
    expect.stringContaining("await it"),
    expect.stringContaining("reaches no hook of guard"),
    expect.stringContaining("never settles"),
    null,
    "declares no test",
    expect.stringContaining("does not load"),
  ]);
  expect(code).toBe(1);
});
