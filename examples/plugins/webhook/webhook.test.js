import assert from "node:assert/strict";
import { createHmac, randomBytes } from "node:crypto";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { applyPlan, builtInPlugins, initialise, inMemory, Kernel, makePlan } from "pravo";
import { deliver, signatureOf } from "./delivery.js";
import register from "./register.js";
import { endpointOf } from "./settings.js";

const key = randomBytes(32);
const env = { PRAVO_WEBHOOK_SECRET: `whsec_${key.toString("base64")}` };

/** A receiver that gives these answers in turn, and then 204. An answer is a status, or a function of the reply. */
async function receiver(t, ...answers) {
  const posts = [];
  const server = createServer(async (request, reply) => {
    posts.push({ headers: request.headers, body: Buffer.concat(await request.toArray()).toString() });
    const answer = answers.shift() ?? 204;
    if (typeof answer === "function") answer(reply);
    else reply.writeHead(answer).end();
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  t.after(() => server.close().closeAllConnections());
  return { posts, url: `http://127.0.0.1:${server.address().port}/hook/token` };
}

function isSigned({ headers, body }) {
  const signed = `${headers["webhook-id"]}.${headers["webhook-timestamp"]}.${body}`;
  const expected = `v1,${createHmac("sha256", key).update(signed).digest("base64")}`;
  return headers["webhook-signature"].split(" ").includes(expected);
}

const send = (settings, environment = env) =>
  deliver(
    endpointOf({ backoff: 0.001, ...settings }, environment),
    { id: "evt_1", body: '{"name":"Zoë"}' },
    new AbortController().signal,
  );

test("an apply is posted, signed, with its secrets masked", async (t) => {
  const { url, posts } = await receiver(t);
  const root = mkdtempSync(join(tmpdir(), "webhook-"));
  t.after(() => rmSync(root, { recursive: true }));
  mkdirSync(join(root, "cue.mod"));
  writeFileSync(join(root, "cue.mod/module.cue"), 'module: "example.com/site"\n');
  writeFileSync(
    join(root, "main.cue"),
    `package site
import ("pravo.dev/pravo", "pravo.dev/providers/pravo/std")
$plugins: webhook: url: "${url}"
$std: std.#Provider
password: pravo.#SecretEnv & {name: "PASSWORD"}
login: $std.#Resource.std_value & {input: {secret: password.value, serial: 12345678901234567890}}
`,
  );
  Object.assign(process.env, env);

  const kernel = new Kernel([...builtInPlugins({ cacheDir: join(root, ".cache"), env: {} }), register()]);
  const options = { root, actor: "alice", command: "test", env: { PASSWORD: "hunter2hunter2" } };
  await kernel.run(options, (workspace) => initialise(workspace, {}));
  const { txn } = await kernel.run(options, async (workspace) =>
    applyPlan(workspace, inMemory(await makePlan(workspace))),
  );

  assert.equal(posts.length, 1);
  assert.ok(isSigned(posts[0]));
  assert.equal(posts[0].headers["webhook-id"], `txn_${txn}`);
  assert.doesNotMatch(posts[0].body, /hunter2/);
  const { type, data } = JSON.parse(posts[0].body);
  assert.equal(type, "apply.succeeded");
  assert.deepEqual(data.results[0].after.input, {
    secret: "(sensitive value)",
    serial: "12345678901234567890",
  });
});

test("the signature is that of the Standard Webhooks example", () => {
  const example = Buffer.from("MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw", "base64");
  const message = { id: "msg_p5jXN8AQM9LWM0D4loKWxJek", timestamp: 1614265330, body: '{"test": 2432232314}' };
  assert.equal(signatureOf([example], message), "v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE=");
});

test("an error, a reset and a limit are each tried again, under one id", async (t) => {
  const limited = (reply) => reply.writeHead(429, { "retry-after": "0" }).end();
  const { url, posts } = await receiver(t, 500, (reply) => reply.destroy(), limited);
  await send({ url });
  assert.deepEqual(
    posts.map((post) => [post.headers["webhook-id"], isSigned(post)]),
    Array(4).fill(["evt_1", true]),
  );
});

test("it gives up after its attempts, and does not print the URL's path", async (t) => {
  const { url, posts } = await receiver(t, 503, 503, 503);
  const message = `${new URL(url).origin} answered 503, on attempt 2 of message evt_1`;
  await assert.rejects(send({ url, attempts: 2 }), { message });
  assert.equal(posts.length, 2);
});

test("a receiver that never answers is given up", async (t) => {
  const { url } = await receiver(
    t,
    () => undefined,
    () => undefined,
  );
  await assert.rejects(send({ url, attempts: 2, timeout: 0.05 }), /did not answer in time, on attempt 2/);
});

test("a redirect, a receiver that is gone and a long Retry-After each end it at once", async (t) => {
  const { url, posts } = await receiver(
    t,
    (reply) => reply.writeHead(307, { location: "/elsewhere" }).end(),
    410,
    (reply) => reply.writeHead(503, { "retry-after": "3600" }).end(),
  );
  for (const status of [307, 410, 503])
    await assert.rejects(send({ url }), new RegExp(`answered ${status}, on attempt 1`));
  assert.equal(posts.length, 3);
});

test("while a secret is replaced, a message is signed with both", async (t) => {
  const { url, posts } = await receiver(t);
  await send({ url }, { PRAVO_WEBHOOK_SECRET: `whsec_${"A".repeat(32)} ${env.PRAVO_WEBHOOK_SECRET}\r\n` });
  assert.equal(posts[0].headers["webhook-signature"].split(" ").length, 2);
  assert.ok(isSigned(posts[0]));
});

test("events chooses types, or whole families", () => {
  const { wants } = endpointOf({ url: "https://example.com", events: ["apply.failed", "member"] }, env);
  const types = ["apply.failed", "apply.succeeded", "member.added", "plugin.required"];
  assert.deepEqual(types.filter(wants), ["apply.failed", "member.added"]);
});

test("bad settings are refused by name", () => {
  const url = "https://example.com";
  assert.throws(() => endpointOf({}, env), /url must be the URL/);
  assert.throws(() => endpointOf({ url, events: ["apply.faild"] }, env), /may hold only .*apply\.failed/);
  assert.throws(() => endpointOf({ url: "http://example.com" }, env), /must start with https/);
  assert.throws(() => endpointOf({ url: "https://a:b@example.com" }, env), /no user name or password/);
  assert.throws(() => endpointOf({ url, secret: "x" }, env), /secret is not a setting/);
  assert.throws(() => endpointOf({ url, timeout: "5s" }, env), /timeout must be a number/);
  assert.throws(() => endpointOf({ url }, {}), /PRAVO_WEBHOOK_SECRET is not set/);
  assert.throws(() => endpointOf({ url }, { PRAVO_WEBHOOK_SECRET: "whsec_c2hvcnQ=" }), /24 or more/);
});
