import { cpSync, readdirSync, readFileSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { GetObjectCommand, ListObjectsV2Command, PutObjectCommand } from "@aws-sdk/client-s3";
import { expect, onTestFinished, test } from "vitest";
import { Sandbox } from "../../support/cli.ts";
import { startMinio } from "../../support/minio.ts";
import { describeWith, projectRoot } from "../../support/tools.ts";

/** Runs the CLI in `root` with the identity in the folder `name`, and keeps all that it prints. */
function actors(sandbox: Sandbox, root: string, printed: string[] = []) {
  return (name: string) =>
    async (code: number, ...args: string[]) => {
      sandbox.env.PRAVO_CONFIG_DIR = sandbox.path(name);
      const outcome = await sandbox.run("-C", root, ...args);
      printed.push(outcome.all);
      expect(outcome.code, outcome.all).toBe(code);
      return outcome.all;
    };
}

/** Base64 depends on where the text starts, so each of its three forms is cut to the part that never varies. */
function encodingsOf(secret: string): string[] {
  const shifted = ["", "a", "ab"].map((pad) =>
    Buffer.from(pad + secret)
      .toString("base64")
      .slice(4, -4),
  );
  return [secret, Buffer.from(secret).toString("hex"), ...shifted];
}

const spec = (state: object, more = "") => `package vault

import (
	"pravo.dev/pravo"
	"pravo.dev/providers/hashicorp/random"
	"pravo.dev/providers/pravo/std"
)

$settings: pravo.#Settings & {state: ${JSON.stringify(state)}}
$random: random.#Provider
$std:    std.#Provider

password: $random.#Resource.random_password & {length: 32, special: false}
secret:   pravo.#Output & {value: password.result, sensitive: true}
for i in [0, 1, 2, 3] for j in [0, 1, 2, 3] {
	"copy\\(i)\\(j)": $std.#Resource.std_value & {input: password.result}
}
${more}`;

describeWith(["minio"], "a state on MinIO", () => {
  test("holds its password nowhere once it is sealed, and refuses a stranger and a flipped byte", async () => {
    const minio = await startMinio();
    onTestFinished(minio.stop);
    const state = await minio.newState();
    const sandbox = new Sandbox({ "root/main.cue": spec(state) }, minio.env);
    const printed: string[] = [];
    const [alice, mallory] = ["alice", "mallory"].map(actors(sandbox, "root", printed));
    await alice(0, "id", "new", "--name", "alice", "--no-passphrase");
    await mallory(0, "id", "new", "--name", "mallory", "--no-passphrase");
    await alice(0, "init");
    await alice(0, "apply", "--auto-approve");
    const forms = encodingsOf(
      await sandbox.ok("-C", "root", "output", "secret", "--raw", "--show-sensitive"),
    );

    const { bucket: Bucket, prefix } = state;
    const fetch = async (Key: string) =>
      Buffer.from(
        await (await minio.client.send(new GetObjectCommand({ Bucket, Key }))).Body.transformToByteArray(),
      );
    async function leaks() {
      const { Contents } = await minio.client.send(new ListObjectsV2Command({ Bucket }));
      const objects = await Promise.all(Contents.map(async ({ Key }) => [Key, await fetch(Key)] as const));
      const files = readdirSync(sandbox.dir, { recursive: true, encoding: "utf8" })
        .filter((name) => statSync(sandbox.path(name)).isFile())
        .map((name) => [name, readFileSync(sandbox.path(name))] as const);
      return [...objects, ...files, ["output", printed.join()] as const]
        .filter(([, content]) => forms.some((form) => content.includes(form)))
        .map(([name]) => name);
    }
    expect(await leaks()).toContain(`${prefix}/cache/index`);

    sandbox.env.PRAVO_LOG = "trace";
    await alice(0, "seal", "init");
    sandbox.write("root/main.cue", spec(state, "late: $std.#Resource.std_value & {input: password.result}"));
    await alice(0, "plan", "--store", "--refresh=all");
    await alice(0, "plan", "--out", "late.plan");
    await mallory(7, "show", "late.plan");
    await alice(0, "apply", "late.plan", "--actor", "somebody");
    await alice(0, "state", "pull", "backup");
    expect(await leaks()).toEqual([]);
    expect(await alice(0, "state", "log", "late")).toContain("signed by: alice");
    expect(await mallory(7, "plan")).toContain("not a member's");

    const Key = `${prefix}/resources/password.json`;
    const Body = await fetch(Key);
    Body[Body.length - 1] ^= 1;
    await minio.client.send(new PutObjectCommand({ Bucket, Key, Body }));
    expect(await alice(7, "plan")).toContain("resources/password.json");
  });
});

// The fixture is what users have on disk. Never write it again: add one beside it for a new version.
test("a sealed root of version 1 opens whole, and its pushed policy binds", async () => {
  const sandbox = new Sandbox();
  cpSync(join(projectRoot, "test/fixtures/sealed-v1"), sandbox.dir, { recursive: true });
  const alice = actors(sandbox, "root")("alice");

  expect(JSON.parse(await alice(0, "seal", "status", "--json"))).toMatchObject({
    data_key: 2,
    members: [{ name: "alice", role: "admin" }],
    unfinished: null,
  });
  expect(await alice(0, "state", "verify")).toContain("3 records and 4 log entries");
  expect(await alice(0, "state", "log")).toContain("signed by: bob");
  expect(await alice(0, "output", "answer", "--raw")).toBe("42");
  expect(await alice(5, "destroy", "--auto-approve")).toContain("refused by");
});

test("one root pins a state for each tag, and another root of its module holds them to those pins", async () => {
  const header = 'package p\nimport "pravo.dev/providers/pravo/std"\n$std: std.#Provider\n';
  const sandbox = new Sandbox({
    "cue.mod/module.cue": 'module: "example.com/estate"\nlanguage: version: "v0.9.0"\n',
    "net/main.cue": `${header}_env: string @tag(env)\n$settings: state: path: "../states/\\(_env)"`,
    "app/main.cue": `${header}net: $std.#Data.std_state & {state: path: "../states/prod"}`,
  });
  const [inNet, inApp] = ["net", "app"].map((root) => actors(sandbox, root)("alice"));
  await inNet(0, "id", "new", "--name", "alice", "--no-passphrase");
  for (const env of ["prod", "dev"]) await inNet(0, "seal", "init", "-t", `env=${env}`);
  const { states } = JSON.parse(sandbox.read("net/pravo.trust"));
  expect(states.map(({ state }) => state)).toEqual(["../states/dev", "../states/prod"]);

  await inApp(0, "init");
  expect(await inApp(0, "plan")).not.toContain("pravo.trust");
  cpSync(sandbox.path("states/dev"), sandbox.path("states/prod"), { recursive: true });
  expect(await inApp(7, "plan")).toContain("is not the chain that pravo.trust pins");
});

test("a root with pravo.trust uses no state that the file does not name, however that is spelt", async () => {
  const sandbox = new Sandbox({
    "root/main.cue": "package p\n_at: string @tag(at)\n$settings: state: path: _at",
    "root/policies/where.js":
      'export default { name: "where", beforePlan: ({ context, warn }) => warn(`at ${context.state}.`) };',
  });
  const run = actors(sandbox, "root")("alice");
  const at = (state: string, code: number, ...args: string[]) => run(code, ...args, "-t", `at=${state}`);
  await run(0, "id", "new", "--name", "alice", "--no-passphrase");
  await at("scratch", 0, "init");
  await at("dev", 0, "seal", "init");
  const withoutProd = sandbox.read("root/pravo.trust");
  await at("prod", 0, "seal", "init");

  symlinkSync("prod", sandbox.path("root/alias"));
  expect(await at("./alias/", 0, "plan")).toMatch(/at \S+\/root\/prod\.\n/);
  await at("alias", 1, "seal", "allow-unsealed");

  expect(await at("scratch", 7, "apply", "--auto-approve")).toContain("pravo seal allow-unsealed");
  await at("scratch", 0, "seal", "allow-unsealed");
  await at("scratch", 0, "apply", "--auto-approve");
  await at("scratch", 0, "seal", "init");
  expect(JSON.parse(sandbox.read("root/pravo.trust"))).not.toHaveProperty("unsealed");

  await at("prod", 0, "state", "pull", "copy");
  sandbox.write("root/pravo.trust", withoutProd);
  expect(await at("prod", 7, "plan")).toContain("is sealed, and this root's pravo.trust does not name it");
  await at("prod", 0, "seal", "status");
  await at("moved", 0, "state", "push", "copy");
  await at("moved", 0, "plan");
});
