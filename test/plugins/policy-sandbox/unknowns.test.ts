import { expect, test } from "vitest";
import { describeWith } from "../../support/tools.ts";
import { guarded } from "./support.ts";

describeWith(["providers"], "a port that a random_integer has yet to choose", () => {
  const withPortUpTo = (min, max) =>
    guarded(
      `eachChange({ change, deny }) {
        if (change.type === "std_value" && change.after.input.port < 1024) deny("ports below 1024 are forbidden");
      }`,
      {
        "main.cue": `package demo
import (
	"pravo.dev/providers/hashicorp/random"
	"pravo.dev/providers/pravo/std"
)
$random: random.#Provider
$std: std.#Provider
chosen: $random.#Resource.random_integer & {min: ${min}, max: ${max}}
server: $std.#Resource.std_value & {input: port: chosen.result}
`,
      },
    );

  test("is undecided in the plan, and a low one stops its resource from being created", async () => {
    const root = withPortUpTo(1, 1023);
    await root.ok("init");
    const { code, all } = await root.run("apply", "--auto-approve");
    expect(all).toContain("server: undecided: policy guard");
    expect(all).toContain("server: refused by policy guard: ports below 1024 are forbidden");
    expect(all).not.toContain("server: Creating");
    expect(code).toBe(5);
    expect(await root.ok("state", "list")).toBe("chosen\n");
  });

  test("passes if it is high", async () => {
    const root = withPortUpTo(1024, 2000);
    await root.ok("init");
    expect(await root.ok("apply", "--auto-approve")).toContain("server: Creation complete");
  });
});

test("a value that only the provider's call decides is denied before that call", async () => {
  const root = guarded(`eachChange({ change }) { try { change.after.hex; } catch {} }`);
  const { code, stderr } = await root.run("apply", "--auto-approve");
  expect(stderr).toContain(
    "token: refused by policy guard: it needs a value that is unknown until the change is made: after.hex of token is unknown",
  );
  expect(code).toBe(5);
  expect(await root.ok("state", "list")).toBe("");
});

test("reading an unknown in beforeApply denies, caught or not, and the plan is not saved", async () => {
  const root = guarded(`beforeApply({ plan }) { try { JSON.stringify(plan); } catch {} }`);
  const { code, stdout, stderr } = await root.run("plan", "--out", "saved.json");
  expect(stdout).toContain("2 to add");
  expect(stderr).toMatch(/after.hex of token is unknown, .* \(at policies\/guard.ts:3:\d+\).* eachChange/);
  expect([code, root.exists("saved.json")]).toEqual([5, false]);
});

test.each([
  [
    "another change",
    "eachChange({ change }) { try { globalThis.last?.after.hex; } catch {} globalThis.last = change; }",
  ],
  [
    "an earlier hook",
    "beforeApply({ plan }) { globalThis.first = plan.changes[0]; }, eachChange() { try { first.after.hex; } catch {} }",
  ],
])("an unknown that was put aside from %s denies", async (_, hooks) => {
  const { code, stderr } = await guarded(hooks).run("plan");
  expect(stderr).toMatch(/outside its turn|used what an earlier hook was given/);
  expect(code).toBe(5);
});
