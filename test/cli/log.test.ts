import { readdirSync, rmSync } from "node:fs";
import { expect, test } from "vitest";
import { policy } from "../plugins/policy-sandbox/support.ts";
import { launcher } from "../support/cli.ts";
import { expectInOrder, initialised, type Root } from "./support.ts";

const VALUE = "v: $std.#Resource.std_value & {input: 1}";
const TIME = expect.stringMatching(/^\d{4}-.*Z$/);

function people(root: Root) {
  const as = (name: string, ...args: string[]) => {
    root.env.PRAVO_CONFIG_DIR = root.path(`keys/${name}`);
    return root.ok(...args);
  };
  const keyOf = async (name: string): Promise<string> =>
    JSON.parse(await as(name, "id", "new", "--name", name, "--no-passphrase", "--json")).key;
  return { as, keyOf };
}

test("the log names a plan's author and approvers, and each admin's act, after the plan is gone", async () => {
  const root = await initialised(["std"], VALUE);
  const { as, keyOf } = people(root);
  const [alice, bob, carol] = [await keyOf("alice"), await keyOf("bob"), await keyOf("carol")];
  root.write("policies/p.ts", policy("beforeApply: (it) => it.requireApprovals({ count: 1 })", "eyes"));
  await as("alice", "seal", "init", "--reason", "audit");
  await as("alice", "seal", "add", "bob", bob, "--role", "reader", "--reason", "JOINED-1");
  await as("alice", "seal", "add", "carol", carol, "--role", "writer");
  await as("alice", "policy", "push", "--reason", "four eyes");
  await as("alice", "policy", "push");

  const stored = await as(
    "bob",
    "plan",
    "--store",
    "--json",
    "--label=pr-1",
    "--for=alice",
    "--reason=TICKET-42",
  );
  const { id } = JSON.parse(stored);
  await as("carol", "plan", "approve", id);
  await as("alice", "apply", id);
  await as("alice", "seal", "add", "bob", bob, "--role", "writer");
  await as("alice", "seal", "remove", "carol", "--reason", "LEFT-1");
  await as("alice", "policy", "remove", "eyes", "--reason", "INCIDENT-9");
  await as("alice", "seal", "rekey");
  for (const folder of ["plans", "plugins/approvals"])
    rmSync(root.path(`pravo.state/${folder}`), { recursive: true });

  const { transactions, acts } = JSON.parse(await as("bob", "state", "log", "--json"));
  expect(transactions).toMatchObject([
    {
      actor: "alice",
      plan: id,
      author: {
        name: "bob",
        key: bob,
        for: { name: "alice", key: alice },
        reason: "TICKET-42",
        label: "pr-1",
      },
      required: [{ count: 1, role: "writer", by: expect.stringContaining("eyes") }],
      approvals: [{ name: "carol", key: carol, role: "writer", time: TIME }],
      failed: false,
    },
  ]);
  const { author, approvals, began } = transactions[0];
  expect(author.time < approvals[0].time && approvals[0].time < began).toBe(true);
  expect(acts.map((act) => [act.action, (act.member ?? act.policy)?.name, act.reason])).toEqual([
    ["sealed", "alice", "audit"],
    ["member added", "bob", "JOINED-1"],
    ["member added", "carol", null],
    ["policy added", "eyes", "four eyes"],
    ["role changed", "bob", null],
    ["member removed", "carol", "LEFT-1"],
    ["policy removed", "eyes", "INCIDENT-9"],
    ["rekeyed", undefined, null],
  ]);
  expect(new Set(acts.map(({ key }) => key))).toEqual(new Set([alice]));
  expect(root.read("pravo.state/seal.json")).not.toMatch(/JOINED-1|LEFT-1|INCIDENT-9/);

  expectInOrder(
    await as("bob", "state", "log"),
    "alice  policy added\n  reason:  four eyes\n",
    `planned by: bob (${bob})`,
    `for:     alice (${alice})\n    reason:  TICKET-42\n`,
    "required: 1 approval by the role writer",
    `approved by: carol\n    carol (${carol}), writer, ${approvals[0].time}\n`,
    `member removed\n  reason:  LEFT-1\n  member:  carol (${carol}), writer\n`,
  );
});

test("policies are followed in an unsealed state, and into its sealing", async () => {
  const root = await initialised(["std"], VALUE);
  const { as, keyOf } = people(root);
  for (const hooks of ["onGc() {}", "beforePlan() {}"]) {
    root.write("policies/p.ts", policy(hooks));
    await root.ok("policy", "push", "--actor", "alice", "--reason", hooks);
  }
  const before = (await root.json("state", "log")).acts;
  expect(before).toMatchObject([
    { action: "policy added", actor: "alice", key: null, reason: "onGc() {}" },
    { action: "policy updated", reason: "beforePlan() {}" },
  ]);
  expect(before[0].policy.digest).not.toBe(before[1].policy.digest);

  await keyOf("alice");
  await as("alice", "seal", "init");
  expect((await root.json("state", "log")).acts).toMatchObject([...before, { action: "sealed" }]);
});

test("a failed apply logs what failed and why, what never started, and its counts", async () => {
  const secret = "a-secret-folder";
  const root = await initialised(
    ["std"],
    `${VALUE}
_folder: (pravo.#SecretEnv & {name: "FOLDER"}).value
bad: $std.#Resource.std_file & {path: "\\(_folder)/file", content: v.id}
after: $std.#Resource.std_value & {input: bad.content}`,
    { FOLDER: secret },
  );
  root.write(secret, "a file, where a folder must be");
  const { all } = await root.spawn("bash", [
    "-c",
    `"$@" apply --auto-approve --refresh=false 2>&1`,
    "-",
    process.execPath,
    launcher,
  ]).done;
  expect(all).toMatch(
    /Error: bad[^]*\nApply stopped\. Resources: 1 added, 0 changed, 0 destroyed; 2 changes not finished\. \[txn \w+\]\n$/,
  );

  const [logged] = (await root.json("state", "log")).transactions;
  expect(logged).toMatchObject({
    failed: true,
    summary: { add: 1, change: 0, destroy: 0 },
    remaining: 2,
    changes: [
      { addr: "v", outcome: "created", error: null },
      { addr: "bad", outcome: "create failed", error: expect.stringContaining("(sensitive value)") },
      { addr: "after", outcome: "not started", error: null },
    ],
  });
  expectInOrder(
    await root.ok("state", "log", "bad"),
    `  bad: create failed\n    ${logged.changes[1].error.split("\n")[0]}\n`,
    "  stopped: 1 added, 0 changed, 0 destroyed; 2 changes not finished\n",
  );
  for (const name of readdirSync(root.path("pravo.state/log")))
    expect(root.read(`pravo.state/log/${name}`)).not.toContain(secret);
});
