import { expect, test } from "vitest";
import { guarded, policy } from "./support.ts";

test("a policy asks the estate, and is asked again once an unknown in it is known", async () => {
  const root = guarded(`
    async beforeApply({ estate, warn, preview }) {
      const [all, [token], absent] = await Promise.all([estate.ofType("std_*"), estate.dependencies("file"), estate.get("no")]);
      if (preview) warn([all.map(({ addr }) => addr), token.attributes.bytes, isKnown(token, "hex"), token.provider.addr, absent].join(" "));
    },
    async eachChange({ change, estate, deny }) {
      for (const token of await estate.dependencies(change.addr)) deny("length " + token.attributes.hex.length);
    }`);
  const { code, all } = await root.run("apply", "--auto-approve");
  expect(all).toContain("policy guard: file,token 8 false $std");
  expect(all).toContain("file: undecided: policy guard");
  expect(all).toContain("file: refused by policy guard: length 16");
  expect([code, root.exists("out.txt")]).toEqual([5, false]);
});

test("a secret of a resource that the plan leaves alone is masked in what a policy says", async () => {
  const root = guarded(`async beforeApply({ estate, warn }) {
    const old = await estate.get("old");
    if (old.attributes.input) warn("it has " + old.attributes.input);
  }`);
  root.env.KEY = "a-long-and-private-key";
  const secret =
    'key: pravo.#SecretEnv & {name: "KEY"}\nold: $std.#Resource.std_value & {input: key.value}\n';
  root.edit("main.cue", "import ", 'import "pravo.dev/pravo"\nimport ');
  root.write("main.cue", root.read("main.cue") + secret);
  await root.ok("apply", "--auto-approve");
  const { all } = await root.run("plan", "--target", "token");
  expect(all).toContain("it has (sensitive value)");
});

test.each([
  [
    "forgets an await",
    "eachChange({ estate, deny }) { if (estate.get('token').attributes) deny(); }",
    /did not wait for estate.get\. Is an await missing/,
  ],
  [
    "hands an async function to some",
    "beforeApply({ estate }) { [1].some(async () => await estate.ofType('*')); }",
    /did not wait for estate.ofType/,
  ],
  [
    "reads an unknown in beforeApply",
    "async beforeApply({ estate }) { try { (await estate.get('token')).attributes.hex; } catch {} }",
    /attributes.hex of token is unknown, and beforeApply read it/,
  ],
  [
    "catches the error of a bad address",
    "async beforeApply({ estate }) { await estate.get('a[').catch(() => 0); }",
    /guard .* "a\[", which is no address/,
  ],
])("a policy that %s refuses the run", async (_, hooks, reason) => {
  const { code, stderr } = await guarded(hooks).run("plan");
  expect(stderr).toMatch(reason);
  expect(code).toBe(5);
});

test("a policy's test is told of a forgotten await too", async () => {
  const root = guarded("", {
    "policies/guard.ts": policy(
      "async beforeApply({ estate }) { [1].forEach(async () => await estate.get('a')); }",
    ),
    "policies/guard.test.ts": `import { judge, test } from "pravo/policy/test";
      import guard from "./guard.ts";
      test("it passes", () => judge(guard, { changes: [], estate: [{ addr: "a", type: "t" }] }));`,
  });
  const { code, all } = await root.run("policy", "test");
  expect(all).toContain("Is an await missing?");
  expect(code).toBe(1);
});
