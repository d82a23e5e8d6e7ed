import { expect, test } from "vitest";
import { policy } from "../plugins/policy-sandbox/support.ts";
import { initialised } from "./support.ts";

test("every command that keeps a reason masks a #SecretEnv in it, though the spec has a mistake", async () => {
  const spec = `v: $std.#Resource.std_value & {input: (pravo.#SecretEnv & {name: "PW"}).value}`;
  const root = await initialised(["std"], spec, { PW: "zq7x" });
  const because = (...args: string[]) => root.ok(...args, "--reason", "was zq7x");
  await root.ok("plan", "--out", "saved.plan");
  await because("apply", "saved.plan");
  await because("state", "rm", "v");

  root.declare(`broken: 1 & 2\n${spec}`);
  root.write("policies/p.ts", policy("eachChange() {}"));
  await root.ok("id", "new", "--name", "ada", "--no-passphrase");
  const own = root.env.PRAVO_CONFIG_DIR;
  root.env.PRAVO_CONFIG_DIR = root.path(".bob");
  await root.ok("id", "new", "--name", "bob", "--no-passphrase");
  const { key } = await root.json("id", "show");
  root.env.PRAVO_CONFIG_DIR = own;
  await because("seal", "init");
  await because("seal", "add", "bob", key, "--role", "reader");
  await because("seal", "remove", "bob");
  await because("seal", "rekey");
  await because("policy", "push");
  await because("policy", "remove", "guard");

  delete root.env.PW;
  const log = await root.ok("state", "log");
  expect(log).not.toContain("zq7x");
  expect(log.match(/reason: +was \(sensitive value\)/g)).toHaveLength(8);
});
