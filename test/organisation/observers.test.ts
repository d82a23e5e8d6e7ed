import { createHmac, randomBytes } from "node:crypto";
import { join } from "node:path";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { offlineSandbox, runText, transcriptOf } from "../installed-plugins/packages.ts";
import { serve } from "../support/loopback.ts";
import { startMinio, type Minio } from "../support/minio.ts";
import { describeWith, projectRoot } from "../support/tools.ts";

describeWith(["minio"], "in a sealed state on MinIO", () => {
  let minio: Minio;
  beforeAll(async () => void (minio = await startMinio()));
  afterAll(() => minio.stop());

  test("the manual's observer is written, tested and binds, as the manual shows", async () => {
    const state = { ...(await minio.newState()), prefix: "site" };
    const steps = transcriptOf("docs/observers.md");
    expect(steps).toHaveLength(7);
    const text = steps
      .join("")
      .replace(/^\$settings: state: .*$/m, () => `$settings: state: ${JSON.stringify(state)}`)
      .replace("acme-state", state.bucket);
    await runText(text, {}, { ...minio.env, npm_config_offline: "true" });
  });

  test("the webhook posts every act of a team in an HCL root, signed, and its failure stops nothing", async () => {
    const key = randomBytes(32);
    const [posts, bodies] = [new Map(), [] as string[]];
    let isDown = false;
    const receive = async (request, reply) => {
      const body = Buffer.concat(await request.toArray()).toString();
      const { "webhook-id": id, "webhook-timestamp": time, "webhook-signature": signature } = request.headers;
      const isSigned =
        signature === `v1,${createHmac("sha256", key).update(`${id}.${time}.${body}`).digest("base64")}`;
      // Every message is refused once.
      const isRepeat = bodies.includes(body);
      bodies.push(body);
      if (isSigned && isRepeat && !isDown) posts.set(id, JSON.parse(body));
      reply.writeHead(posts.has(id) ? 204 : 503).end();
    };
    const receiver = await serve((request, reply) => void receive(request, reply));
    onTestFinished(receiver.stop);

    const place = Object.entries(await minio.newState()).map(
      ([name, it]) => `${name} = ${JSON.stringify(it)}`,
    );
    const state = `state {\n${place.join("\n")}\n}\n`;
    const spec = (content: string) => `
      variable "password" { sensitive = true }
      resource "local_file" "note" {
        filename = "note.txt"
        content  = "${content}"
      }
      resource "terraform_data" "login" { input = var.password }`;
    const box = offlineSandbox({
      "main.tf": spec("one"),
      "pravo.hcl": `${state}plugin "webhook" {\n url = "${receiver.endpoint}"\n backoff = 0.01\n}\n`,
      "policies/calm.js": 'export default { name: "calm", beforeApply() {} };',
    });
    Object.assign(box.env, minio.env, {
      PRAVO_WEBHOOK_SECRET: `whsec_${key.toString("base64")}`,
      TF_VAR_password: "correct-horse-battery",
    });
    const as = (name: string) => ((box.env.PRAVO_CONFIG_DIR = box.path(`.${name}`)), box);
    const store = async () => (await as("alice").json("plan", "--store")).id;

    await box.ok("plugins", "link", join(projectRoot, "examples/plugins/webhook"));
    for (const name of ["alice", "bob"]) await as(name).ok("id", "new", "--name", name, "--no-passphrase");
    const bobsKey = (await as("bob").ok("id", "show")).trim();
    await as("alice").ok("init");
    await as("alice").ok("seal", "init");
    await as("alice").ok("plugins", "require", "webhook");
    box.write("pravo.hcl", state);
    await as("alice").ok("seal", "add", "bob", bobsKey, "--role", "writer");
    await as("alice").ok("policy", "push");

    const rejected = await store();
    await as("bob").ok("plan", "approve", rejected);
    await as("bob").ok("plan", "unapprove", rejected);
    await as("bob").ok("plan", "reject", rejected, "--reason", "too early");
    const planId = await store();
    await as("bob").ok("plan", "approve", planId);
    const { txn } = await as("alice").json("apply", planId);
    box.write("note.txt", "edited");
    expect(await as("bob").run("drift")).toMatchObject({ code: 2 });

    isDown = true;
    expect(await as("bob").run("apply", "--auto-approve")).toMatchObject({
      code: 0,
      stderr: expect.stringContaining("answered 503, on attempt 4"),
    });
    isDown = false;
    await as("alice").ok("policy", "remove", "calm");
    await as("alice").ok("state", "retire", "--reason", "done");

    const told = [...posts.values()].map(({ type, data }) => `${type} ${(data.transaction ?? data).actor}`);
    expect(told).toEqual([
      "state.sealed alice",
      "plugin.required alice",
      "member.added alice",
      "policy.added alice",
      "plan.stored alice",
      "plan.approved bob",
      "plan.unapproved bob",
      "plan.rejected bob",
      "plan.stored alice",
      "plan.approved bob",
      "apply.succeeded alice",
      "drift.found bob",
      "policy.removed alice",
      "state.retired alice",
    ]);
    expect(posts.get(`txn_${txn}`).data).toMatchObject({
      transaction: { planId, approvers: ["bob"] },
      results: [{ status: "done" }, { status: "done" }],
    });
    expect(bodies.join()).not.toContain("correct-horse");
  });
});
