import { cpSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Root } from "../cli/support.ts";
import { projectRoot } from "../support/tools.ts";

const link = (root: Root) => root.ok("plugins", "link", join(projectRoot, "examples/plugins/p256"));

// The fixture is sealed-v1, with a reader, a pinned log and then another suite. Never write it again.
test("a root that changed its suite opens whole, with a plan file from before", async () => {
  const root = new Root();
  const fixture = join(projectRoot, "test/fixtures/sealed-p256-v2");
  cpSync(join(fixture, "root"), root.dir, { recursive: true });
  root.env.PRAVO_IDENTITY = join(fixture, "alice/identity.json");
  expect(await root.exits(7, "plan")).toContain('needs the crypto suite "p256"');

  await link(root);
  expect(await root.json("seal", "status")).toMatchObject({ crypto: "p256", data_key: 3, pinned_log: 4 });
  expect(await root.ok("state", "verify")).toContain("3 records and 4 log entries");
  expect(await root.ok("state", "log")).toMatch(/signed by: bob[^]*suite changed to p256\n +reason: +FIPS/);
  expect(await root.exits(5, "destroy", "--auto-approve")).toContain("refused by");
  expect(await root.ok("show", "nacl.plan")).toContain("No changes");
});

test("an HCL root is told that its setting is not its suite, until an admin changes that", async () => {
  const root = new Root({
    "main.tf": 'resource "terraform_data" "db" { input = 1 }',
    "pravo.hcl": 'crypto = "nacl"',
  });
  const asBob = async (...args: string[]) => {
    root.env.PRAVO_IDENTITY = "bob.json";
    return (await root.json(...args).finally(() => delete root.env.PRAVO_IDENTITY)).key;
  };
  const warnings = async (...args: string[]) => (await root.run(...args)).stderr;
  await root.ok("id", "new", "--name", "alice", "--no-passphrase");
  await root.ok("init");
  await root.ok("seal", "init");
  await root.ok(
    "seal",
    "add",
    "bob",
    await asBob("id", "new", "--name", "bob", "--no-passphrase"),
    "--role",
    "writer",
  );
  await root.apply();
  root.edit("main.tf", "1", "2");
  await root.apply();
  const history = await root.json("history", "terraform_data.db");

  root.edit("pravo.hcl", "nacl", "p256");
  expect(await warnings("plan")).toMatch(
    /crypto is "p256", which no plugin provides, and \S+ is sealed with nacl/,
  );
  await link(root);
  expect(await warnings("plan")).toContain('"pravo seal rekey --crypto p256"');

  const key = await asBob("id", "show", "--signed");
  expect(await root.run("seal", "rekey", "--crypto", "p256", "--key", `${key}\r`)).toMatchObject({
    code: 0,
    stderr: "",
  });
  expect(await root.run("plan")).toMatchObject({ code: 0, stderr: "" });
  expect(await root.json("history", "terraform_data.db")).toEqual(history);
});

test("a setting that names no suite is reported before the state is sealed", async () => {
  const root = new Root({ "main.cue": 'package p\n$settings: crypto: "p265"' });
  expect(await root.exits(0, "plan")).toContain('the setting crypto is "p265", which no plugin provides');
});
