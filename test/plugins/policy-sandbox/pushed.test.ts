import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readPushed, updatePushed } from "../../../plugins/policy-sandbox/pushed.ts";
import { MemoryStore } from "../../support/memory-store.ts";
import { projectRoot } from "../../support/tools.ts";
import { guarded, policy, rootWith } from "./support.ts";

const OBJECT = "pravo.state/plugins/policy-sandbox/policies.json";
const V1 = readFileSync(join(projectRoot, "test/fixtures/policy-sandbox/policies-v1.json"), "utf8");

test("a pushed policy binds whatever happens to the checkout, until it is removed", async () => {
  const root = rootWith({
    "policies/guard.ts": `import { isOpen } from "./lib/door.ts";\n${policy('beforeApply: ({ deny }) => isOpen || deny("closed")')}`,
    "policies/lib/door.ts": "export const isOpen = false;\n",
  });
  const origins = async () =>
    (await root.json("policy", "list")).policies.map(({ file, pushed }) => [file, pushed?.actor]);

  expect(await root.ok("policy", "push", "--actor", "ana")).toBe("guard: added\n");
  root.edit("policies/lib/door.ts", "\n", "\r\n");
  expect(await origins()).toEqual([["policies/guard.ts", "ana"]]);

  root.edit("policies/lib/door.ts", "false", "true");
  expect(await origins()).toEqual([
    ["policies/guard.ts", undefined],
    [null, "ana"],
  ]);

  rmSync(root.path("policies"), { recursive: true });
  const { code, stderr } = await root.run("apply", "--auto-approve");
  expect([code, stderr]).toEqual([5, "Error: refused by pushed policy guard: closed\n"]);

  expect((await root.run("policy", "remove", "gaurd")).stderr).toContain("It holds guard.");
  await root.ok("policy", "remove", "guard");
  await root.ok("apply", "--auto-approve");
  await root.ok("state", "verify");
});

test("a push replaces by name, keeps the rest, and is all or nothing", async () => {
  const root = guarded("onGc() {}", { [OBJECT]: V1, "policies/old.ts": policy("onGc() {}", "guard") });
  expect((await root.run("policy", "push")).stderr).toContain("have the same name, guard");
  expect(root.read(OBJECT)).toBe(V1);

  root.edit("policies/old.ts", "guard", "old");
  expect(await root.ok("policy", "push")).toBe("guard: added\nold: updated\n");
  rmSync(root.path("policies/old.ts"));
  expect(await root.ok("policy", "push")).toBe("guard: unchanged\n");
  expect(await root.ok("policy", "list")).toMatch(
    /old\n {2}from: {2}the state \(pushed by .*\)\n {2}hooks: onGc/,
  );
});

test("a policy in format 1 binds a plan that was made before it was pushed", async () => {
  const root = rootWith({});
  const { id } = await root.json("plan", "--store");
  root.write(OBJECT, V1);
  const { code, stderr } = await root.run("apply", id);
  expect([code, stderr]).toEqual([5, "Error: refused by pushed policy old: still in force\n"]);
});

test.each([
  [V1.slice(0, 80), "is damaged"],
  [V1.replace('"format": 1', '"format": 2'), "has format 2"],
])("pushed policies that cannot be read refuse the run (%#)", async (text, reason) => {
  const { code, stderr } = await rootWith({ [OBJECT]: text }).run("plan");
  expect(stderr).toContain(reason);
  expect(code).toBe(5);
});

test("pushes that race all land", async () => {
  const store = new MemoryStore();
  const [old] = JSON.parse(V1).policies;
  const names = ["a", "b", "c"];
  await Promise.all(
    names.map((name) =>
      updatePushed(store, (current) => [...current, { ...old, name }], { actor: name, time: old.time }),
    ),
  );
  expect((await readPushed(store)).map(({ name }) => name)).toEqual(names);
});
