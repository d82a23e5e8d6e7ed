import { cpSync, readdirSync, rmSync } from "node:fs";
import { devNull } from "node:os";
import { join } from "node:path";
import {
  DeleteObjectsCommand,
  GetObjectCommand,
  ListObjectsV2Command,
  PutObjectCommand,
} from "@aws-sdk/client-s3";
import { expect, onTestFinished, test } from "vitest";
import { Root } from "../cli/support.ts";
import { playJob } from "../support/actions.ts";
import { Sandbox } from "../support/cli.ts";
import { askKms, kmsEndpoint, newKmsKey } from "../support/kms.ts";
import { startMinio, type Minio } from "../support/minio.ts";
import { startMoto } from "../support/moto.ts";
import { describeWith, projectRoot } from "../support/tools.ts";

/** Gives a function that puts the bucket back as it is now. */
async function backUp({ client }: Minio, Bucket: string) {
  const keys = async () =>
    (await client.send(new ListObjectsV2Command({ Bucket }))).Contents.map(({ Key }) => ({ Key }));
  const read = async ({ Key }) => {
    const { Body } = await client.send(new GetObjectCommand({ Bucket, Key }));
    return { Bucket, Key, Body: await Body.transformToByteArray() };
  };
  const objects = await Promise.all((await keys()).map(read));
  return async () => {
    await client.send(new DeleteObjectsCommand({ Bucket, Delete: { Objects: await keys() } }));
    for (const object of objects) await client.send(new PutObjectCommand(object));
  };
}

describeWith(["moto_server", "minio"], "the workflows of examples/team", () => {
  test("hold no key, and refuse a bucket that was rolled back", async () => {
    const [moto, minio] = await Promise.all([startMoto(), startMinio()]);
    onTestFinished(async () => void (await Promise.all([moto.stop(), minio.stop()])));
    const kms = await kmsEndpoint(({ action, body }) => askKms(moto, action, body));
    const git = { GIT_CONFIG_GLOBAL: devNull, GIT_CONFIG_NOSYSTEM: "1" };
    const env = { ...moto.env, ...minio.env, ...git, AWS_ENDPOINT_URL_KMS: kms.endpoint };
    const state = await minio.newState();
    const home = new Sandbox();
    const repo = new Root({}, { ...env, PRAVO_CONFIG_DIR: home.path("alice") });
    cpSync(join(projectRoot, "examples/team/.github"), repo.path(".github"), { recursive: true });

    const declare = (size: number) =>
      repo.write(
        "network/main.cue",
        `package p\nimport "pravo.dev/providers/pravo/std"\n$std: std.#Provider
$settings: state: ${JSON.stringify(state)}\nvpc: $std.#Resource.std_value & {input: ${size}}\n`,
      );
    const commit = async (script: string) => {
      const author = "git config user.name alice; git config user.email alice@example.com";
      const { code, all } = await repo.spawn("sh", ["-ec", `git init -q -b main; ${author}; ${script}`]).done;
      expect(code, all).toBe(0);
    };
    const alice = (...args: string[]) => repo.ok("-C", "network", ...args);
    const job = async (code: number, workflow: string, ref = "main", beforeLast?: () => Promise<unknown>) => {
      const context = {
        "matrix.root": "network",
        "github.token": "token",
        "github.event.number": "1",
        "github.event.pull_request.user.login": "dave",
      };
      const caches = home.path("caches");
      const outcome = await playJob({
        workflow,
        repository: repo.dir,
        ref,
        env,
        context,
        caches,
        beforeLast,
      });
      expect(outcome.code, outcome.log).toBe(code);
      return outcome.log;
    };

    declare(1);
    await repo.ok("id", "new", "--name", "alice", "--no-passphrase");
    await alice("init");
    await alice("seal", "init");
    const arn = await newKmsKey(moto);
    for (const [name, role] of Object.entries({ planner: "reader", applier: "applier" })) {
      repo.env.PRAVO_IDENTITY = `identities/${name}.json`;
      const { key } = await repo.json("id", "new", "--name", name, "--kms", arn);
      delete repo.env.PRAVO_IDENTITY;
      await alice("seal", "add", name, key, "--role", role);
    }
    await alice("apply", "--auto-approve");
    await commit("git add .; git commit -qm Begin");
    declare(2);
    await commit("git switch -qc pr-1; git commit -qam Grow");
    await job(0, "plan", "pr-1");
    const rollBack = await backUp(minio, state.bucket);

    // The nightly job reads the state before the merge is applied, and saves its memory after.
    const first = await job(0, "drift", "main", async () => {
      await commit('git switch -q main; git merge -q --no-ff -m "Merge #1" pr-1');
      expect(await job(0, "apply")).toContain("1 changed");
    });
    expect(first).toContain("::warning::No job has left its memory of network");
    expect(readdirSync(home.path("caches/main"))).toHaveLength(2);
    const decrypted = kms.calls.filter(({ action }) => action === "Decrypt");
    expect(decrypted.map(({ body }) => body.EncryptionContext["pravo:identity"])).toEqual([
      "planner",
      "planner",
      "applier",
      "applier",
    ]);
    await alice("seal", "pin");

    await rollBack();
    const seen = "is missing, though this client has seen it";
    expect(await job(7, "apply")).toContain(seen);
    expect(await job(7, "plan", "pr-1")).toContain(seen);

    // GitHub has evicted the caches, and the pin has been committed.
    rmSync(home.path("caches"), { recursive: true });
    await commit("git commit -qam Pin");
    expect(await job(7, "drift")).toContain("is missing, though pravo.trust pins it");
  });
});
