import { expect, test } from "vitest";
import { guarded, rootWith } from "../plugins/policy-sandbox/support.ts";
import { Sandbox } from "../support/cli.ts";
import { follow } from "../support/manual.ts";
import { describeWith } from "../support/tools.ts";
import { holding, useMinio } from "../team/bucket.ts";

const BUDGET = `import { budget } from "pravo/policies";
export default budget({ types: ["std_value"], max: 10, cost: ({ attributes }) => Number(attributes.input) });`;

const specOf = (state: object, resources: string) => `package shop
import "pravo.dev/providers/pravo/std"
$settings: state: ${JSON.stringify(state)}
$std: std.#Provider
${resources}
`;

describeWith(["minio"], "rules about the estate", () => {
  const { bucket, proxiedBucket } = useMinio();

  test("are written, tested and pushed as the manual says, and bind in a sealed state", async () => {
    const { state, env } = await bucket();
    const root = new Sandbox({}, env);
    const here = (text) =>
      text.replace("acme-state", state.bucket).replace("http://localhost:9000", state.endpoint);
    expect(await follow("docs/estate.md", root, here)).toBeGreaterThan(10);
    expect(await root.ok("policy", "list")).toMatch(/budget: .*forbid-relation: .*required-tags: /s);
    await root.ok("state", "verify");
  });

  test.each(["a plan of its own", "a stored plan"])(
    "two processes that each fit a budget do not both pass, the second with %s",
    async (way) => {
      const { state, direct, env, proxy } = await proxiedBucket();
      const [alice, bob] = [
        [state, "a"],
        [direct, "b"],
      ].map(
        ([place, name]) =>
          new Sandbox({ "main.cue": specOf(place, `${name}: $std.#Resource.std_value & {input: 6}`) }, env),
      );
      alice.write("policies/budget.ts", BUDGET);
      await alice.ok("init");
      await alice.ok("policy", "push");
      await bob.ok("init");
      const [id] = /plan-\w+/.exec(await bob.ok("plan", "--store"));
      const applying = way === "a stored plan" ? ["apply", id] : ["apply", "--auto-approve", "--target", "b"];

      const hold = holding(({ method, path }) => method === "PUT" && path.includes("/resources/a"));
      proxy.rule = hold.rule;
      const first = alice.start("apply", "--auto-approve");
      await hold.arrived;
      expect(await bob.ok("state", "locks")).toContain("asks:    std_value");
      expect(await bob.run(...applying)).toMatchObject({
        code: 4,
        stderr: expect.stringContaining("relies on the resources of type std_value"),
      });
      const second = bob.start(...applying, "--lock-timeout", "5m");
      await second.printed(/relies on/);
      hold.release();

      expect((await first.done).code).toBe(0);
      expect(await second.done).toMatchObject({
        code: 5,
        stderr: expect.stringContaining("would come to 12"),
      });
      expect(await bob.ok("state", "list")).not.toMatch(/^b\b/m);
    },
  );
});

const REPORT = `export default { name: "report", async beforeApply({ estate, warn, preview }) {
  const all = await estate.ofType("*");
  warn((preview ? "preview " : "binding ") + all.length + " " + JSON.stringify(all.at(-1).provider.settings));
}, async eachChange({ change, estate, warn }) {
  warn("judged " + JSON.stringify((await estate.get(change.addr))?.provider.settings));
} };`;

test("a plan of a part of a large HCL root is judged in the whole estate", async () => {
  const spec = (input: number) => `
    resource "terraform_data" "fleet" {
      count = 1200
      input = count.index
    }
    resource "terraform_data" "one" { input = ${input} }`;
  const root = new Sandbox({ "main.tf": spec(1) });
  await root.ok("init");
  await root.ok("apply", "--auto-approve");
  root.write("main.tf", spec(2));
  root.write("policies/report.js", REPORT);
  const { code, all } = await root.run("apply", "--auto-approve");
  expect(all).toMatch(/preview 1201 \{\}.*binding 1201 \{\}/s);
  expect(code).toBe(0);
});

describeWith(["providers"], "a provider's settings in an HCL root", () => {
  test.each([["sensitive"], ["ephemeral"]])(
    "reach a policy without what is %s, by any kind of plan",
    async (kind) => {
      const spec = (count: number) => `
      variable "hidden" {
        type = string
        ${kind} = true
      }
      provider "tls" {
        proxy {
          url      = "http://127.0.0.1:1"
          username = var.hidden
          password = "written-out"
        }
      }
      resource "tls_private_key" "key" {
        count     = ${count}
        algorithm = "ED25519"
      }`;
      // Reversed, so that no masking of its message could hide what the policy was given.
      const policy = REPORT.replaceAll(
        /JSON.stringify\((.*?settings)\)/g,
        "[...JSON.stringify($1)].reverse().join('')",
      );
      const root = new Sandbox(
        { "main.tf": spec(1), "policies/report.js": policy },
        { TF_VAR_hidden: "carol" },
      );
      await root.ok("init");
      const direct = await root.run("apply", "--auto-approve");
      root.write("main.tf", spec(2));
      await root.ok("plan", "--out", "saved");
      const saved = await root.run("apply", "saved");
      for (const { code, all } of [direct, saved]) {
        const given = [...all.matchAll(/(?:binding \d|judged) (\S+)/g)].map(([, text]) =>
          [...text].reverse().join(""),
        );
        expect([code, new Set(given)]).toEqual([0, new Set(['{"proxy":[{"url":"http://127.0.0.1:1"}]}'])]);
      }
    },
  );
});

test("the time between answers adds up to a policy's limit", async () => {
  const { code, stderr } = await guarded(`async beforeApply({ estate }) {
    for (let i = 0; ; i++) {
      await estate.get("n" + i);
      for (let n = 0, sum = 0; n < 2e7; n++) sum += Math.sqrt(n + sum);
    }
  }`).run("plan");
  expect([code, stderr]).toEqual([5, expect.stringContaining("ran for more than 5 s")]);
});

test("a relation is judged during the apply, where its link is unknown in the plan", async () => {
  const root = rootWith({
    "policies/rule.ts": `import { forbidRelation } from "pravo/policies";
      export default forbidRelation({
        types: ["std_file"],
        via: [{ attribute: "content", type: "std_random", key: "hex" }],
        where: ({ attributes }) => attributes.bytes < 16,
        message: "a short token may not be written down",
      });`,
  });
  const { code, all } = await root.run("apply", "--auto-approve");
  expect(all).toMatch(/file: undecided.*may not be written down: file -> token/s);
  expect([code, root.exists("out.txt")]).toEqual([5, false]);
  root.edit("main.cue", "bytes: 8", "bytes: 16");
  await root.ok("apply", "--auto-approve");
});
