import { cpSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Sandbox } from "../support/cli.ts";
import { projectRoot } from "../support/tools.ts";
import { ended, value } from "./team.ts";

const spec = (resources: string) => `package team

import (
	"pravo.dev/pravo"
	std "pravo.dev/providers/pravo/std"
)

$settings: pravo.#Settings
$std:      std.#Provider
${resources}`;

const TWO_APPROVALS = `import { definePolicy } from "pravo/policy";
export default definePolicy({ name: "two", beforeApply: (it) => it.requireApprovals({ count: 2 }) });`;

const APPROVALS = "pravo.state/plugins/approvals";
const SECRET = "the-value-of-a";

test("a plan waits without the approvals of two other current writers", async () => {
  const sandbox = new Sandbox({
    "main.cue": spec(value("a", `"${SECRET}"`)),
    "policies/two.ts": TWO_APPROVALS,
  });
  const as = (name: string, code: number, ...args: string[]) => {
    sandbox.env.PRAVO_CONFIG_DIR = sandbox.path(`keys/${name}`);
    return ended(sandbox.start(...args), code);
  };
  const newKey = async (name: string) =>
    JSON.parse(await as(name, 0, "id", "new", "--name", name, "--no-passphrase", "--json")).key;
  const add = (name: string, key: string, role: string) =>
    as("alice", 0, "seal", "add", name, key, "--role", role);
  const store = async (author: string) =>
    /as (plan-\w{8})/.exec(await as(author, 0, "plan", "--store"))?.[1] ?? "";

  const [, bob, carol, dave] = await Promise.all(["alice", "bob", "carol", "dave"].map(newKey));
  await as("alice", 0, "init");
  await as("alice", 0, "seal", "init");
  await add("bob", bob, "writer");
  await add("carol", carol, "writer");
  await add("dave", dave, "reader");
  await as("alice", 0, "policy", "push");
  rmSync(sandbox.path("policies"), { recursive: true });

  const [id, other] = [await store("alice"), await store("dave")];
  const isRefusedWith = async (held: string) =>
    expect(await as("alice", 5, "apply", id)).toContain(
      `has ${held}, and pushed policy two requires 2 approvals`,
    );

  // None, an admin's own, a reader's, and those of another plan.
  expect(await as("alice", 5, "plan", "approve", id)).toContain("nobody may approve their own plan");
  expect(await as("dave", 5, "plan", "approve", id)).toContain("dave is a reader");
  await as("bob", 0, "plan", "approve", other);
  cpSync(sandbox.path(`${APPROVALS}/${other}`), sandbox.path(`${APPROVALS}/${id}`), { recursive: true });
  await isRefusedWith("0 approvals");

  await as("bob", 0, "plan", "approve", id);
  expect(await as("bob", 0, "plan", "approve", id)).toContain("bob has already approved");
  await isRefusedWith("1 approval");

  await as("carol", 0, "plan", "approve", id);
  await as("bob", 0, "plan", "pull", id, "a.plan");
  expect(sandbox.read("a.plan")).not.toContain(SECRET);
  expect(await as("bob", 5, "apply", "a.plan")).toContain("has 0 approvals");

  await as("alice", 0, "seal", "remove", "carol");
  await isRefusedWith("1 approval");
});

test("a labelled plan is applied after another merge, unless one of its values then differs", async () => {
  const sandbox = new Sandbox({ "main.cue": spec(value("a")) });
  await sandbox.ok("init");
  const { id } = await sandbox.json("plan", "--store", "--label", "pr-1", "--for", "bob");
  expect(await ended(sandbox.start("plan", "approve", id), 1)).toContain(
    'Seal it first with "pravo seal init"',
  );

  sandbox.write("main.cue", spec(value("a", 2) + value("b")));
  const replan = ["apply", "--label", "pr-1", "--replan"];
  expect(await ended(sandbox.start(...replan), 3)).toContain("- a: input is 1 in the plan, and 2 now");
  sandbox.write("main.cue", spec(value("a") + value("b")));
  expect(await sandbox.ok(...replan)).toContain("Apply complete! Resources: 1 added");

  sandbox.write(
    "main.cue",
    spec(`${value("a", 2)}c: $std.#Resource.std_file & {path: "main.cue/c", content: ""}`),
  );
  expect(await ended(sandbox.start("apply", "--auto-approve"), 1)).toMatch(
    /^Apply stopped\. Resources: 0 added, 1 changed, 0 destroyed; 1 change not finished\. \[txn \w+\]$/m,
  );
});

// What format 1 wrote must be read for ever, so the fixture is never written again.
test("labels, approvals and a sealed plan file of format 1 are read, by members alone", async () => {
  const sandbox = new Sandbox();
  cpSync(join(projectRoot, "test/fixtures/approved-v1"), sandbox.dir, { recursive: true });
  sandbox.env.PRAVO_CONFIG_DIR = sandbox.path("config");
  sandbox.env.PRAVO_IDENTITY = sandbox.path("carol.json");
  expect((await sandbox.json("plan", "list", "--all", "--label", "pr-1")).plans).toMatchObject([
    { status: "pending", author: "ci", for: "bob", approvals: { approvers: ["carol"], missing: 0 } },
    { status: "stale", superseded: true },
  ]);

  sandbox.env.PRAVO_IDENTITY = join(projectRoot, "test/fixtures/identity/plain-v1.json");
  expect(await ended(sandbox.start("show", "sealed.plan"), 7)).toContain("sealed.plan is not encrypted to");
  sandbox.env.PRAVO_IDENTITY = sandbox.path("carol.json");
  expect(await sandbox.ok("apply", "sealed.plan")).toContain("1 added");
  expect(Object.keys(JSON.parse(sandbox.read("sealed.plan")))).toEqual(["format", "sealed"]);
  expect(await sandbox.ok("show", "sealed.plan")).toMatch(/^ {2}applied /m);
});
