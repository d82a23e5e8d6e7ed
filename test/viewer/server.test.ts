import { once } from "node:events";
import { cpSync } from "node:fs";
import { request } from "node:http";
import { expect, test } from "vitest";
import { Api } from "../../bin/viewer/api.ts";
import { Sandbox } from "../support/cli.ts";
import { describeWith } from "../support/tools.ts";
import { ended, startTeam, value } from "../team/team.ts";
import { served } from "./serving.ts";

/** Taken from the server, so that a new route cannot be left out. */
const API = [...new Api(undefined as never, () => undefined).routes.keys()];
const PAGES = ["/", "/plans", "/plans/file", "/estate", "/estate/db", "/graph", "/log"];
const ASSETS = ["/assets/app.js", "/assets/app.css", "/assets/icon.svg"];
const ROUTES = [...API, ...[...PAGES, ...ASSETS].map((path) => `GET ${path}`)].map((route) =>
  route.split(" "),
);

const SECRETS = {
  OLD: "old-secret-4f1d",
  NEW: "new-secret-9b7c",
  PIN: "pin~73",
  DRIFTED: "drifted-secret-22aa",
};

const withSecrets = (variable: string, more = "") => `package vault

import (
	"pravo.dev/pravo"
	"pravo.dev/providers/pravo/std"
)

$std: std.#Provider
secret: pravo.#SecretEnv & {name: "${variable}"}
pin:    pravo.#SecretEnv & {name: "PIN"}

db:   $std.#Resource.std_value & {input: {url: "postgres://app:\\(secret.value)@db", pins: [pin.value], port: 5432}}
conf: $std.#Resource.std_file & {path: "db.conf", content: "user app\\npassword \\(secret.value)\\n"}
password: pravo.#Output & {value: secret.value, sensitive: true}
${more}`;

const QUOTING_POLICY = `export default {
  name: "quoting",
  eachChange({ change, warn, deny }) {
    if (change.addr === "db") warn("it connects to " + change.after.input.url);
    if (change.addr === "extra") deny("extra holds " + change.after.input);
  },
};`;

test("no route gives away a secret, and none answers a stranger", async () => {
  const sandbox = new Sandbox({ "main.cue": withSecrets("OLD") }, SECRETS);
  await sandbox.ok("init");
  await sandbox.ok("apply", "--auto-approve", "--reason", `set it to ${SECRETS.OLD}`);
  sandbox.write("db.conf", SECRETS.DRIFTED);
  sandbox.write("main.cue", withSecrets("NEW", "extra: $std.#Resource.std_value & {input: secret.value}"));
  const { id } = await sandbox.json("plan", "--store", "--reason", `rotate to ${SECRETS.NEW}`);
  await sandbox.ok("plan", "--out", "saved.plan");
  for (const secret of Object.values(SECRETS)) expect(sandbox.read("saved.plan")).toContain(secret);
  sandbox.write("policies/quoting.js", QUOTING_POLICY);

  const viewer = await served(sandbox.start("serve", "saved.plan"));
  const { origin, port } = viewer.url;
  const shown = await viewer.get("plan", { id });
  await viewer.post("apply", shown);
  const refused = await viewer.run(id, { state: "failed" });
  expect(refused.errors[0].summary).toContain("extra holds (sensitive value)");

  let all = "";
  const fetchEveryRoute = async () => {
    for (const [plan, addr] of [
      [id, "db"],
      ["file", "conf"],
    ]) {
      for (const [method, path] of ROUTES) {
        const query = { id: plan, plan, addr, focus: addr, fingerprint: "other" };
        const response = await fetch(viewer.at(path, query), { method, headers: { origin } });
        expect(response.ok, path).toBe(method === "GET");
        expect(response.headers.get("content-security-policy")).toMatch(
          /^default-src 'none'; script-src 'self';/,
        );
        all += JSON.stringify([...response.headers]) + (await response.text());
      }
    }
  };
  await fetchEveryRoute();
  sandbox.write("policies/quoting.js", QUOTING_POLICY.replace("deny(", "warn("));
  await viewer.post("apply", shown);
  await viewer.run(id, { state: "finished" });
  await fetchEveryRoute();
  const events = (await fetch(viewer.at("/api/events"))).body
    ?.pipeThrough(new TextDecoderStream())
    .getReader();
  all += JSON.stringify(refused) + (await events?.read())?.value;
  await events?.cancel();

  for (const secret of Object.values(SECRETS)) expect(all).not.toContain(secret);
  for (const told of [
    "5432",
    "it connects to (sensitive value)",
    "rotate to (sensitive value)",
    '"drifted":true',
    "data: ",
  ])
    expect(all).toContain(told);

  /** `fetch` would not send another Host. */
  async function statusOf(method: string, url: string, headers: Record<string, string>) {
    const [response] = await once(request(url, { method, headers }).end(), "response");
    response.destroy();
    return response.statusCode;
  }
  for (const [method, path] of [...ROUTES, ["GET", "/api/events"]]) {
    const statuses = await Promise.all([
      statusOf(method, origin + path, { origin }),
      statusOf(method, `${origin + path}?token=${"0".repeat(48)}`, { origin }),
      statusOf(method, viewer.at(path), { origin: "https://elsewhere.example" }),
      statusOf(method, viewer.at(path), { origin: "null" }),
      statusOf(method, viewer.at(path), {
        host: `elsewhere.example:${port}`,
        origin: `http://elsewhere.example:${port}`,
      }),
    ]);
    expect(statuses, path).toEqual([401, 401, 403, 403, 403]);
  }
  expect(await statusOf("POST", viewer.at("/api/apply"), {})).toBe(403);
  expect(await statusOf("GET", viewer.at("/"), { host: `localhost:${port}` })).toBe(200);
  for (const path of ["/assets/main.cue", "/estate/%E0", "/api/apply"])
    expect(await statusOf("GET", viewer.at(path), {})).toBe(404);

  expect(await ended(sandbox.start("serve", "--port", port), 1)).toContain(`cannot listen on port ${port}`);
});

describeWith(["providers"], "an apply from the viewer", () => {
  test("does exactly what was shown, and Ctrl-C loses nothing", async () => {
    const { alice, bob, sandbox } = await startTeam(value("a") + value("b"));
    await alice.ok("plan", "--out", "saved.plan");
    const viewer = await served(alice.start("serve", "saved.plan"));
    const first = await viewer.get("plan", { id: "file" });
    expect(first).toMatchObject({ status: "pending", expires: null, remaining: { add: 2 } });

    const sleeper = 'slow: $time.#Resource.time_sleep & {create_duration: "1h", $depends_on: [b]}\n';
    alice.declare(value("a") + value("b") + sleeper);
    await alice.ok("plan", "--out", "saved.plan");
    expect((await viewer.post("apply", first)).status).toBe(409);

    const whole = await viewer.get("plan", { id: "file" });
    bob.declare(value("a", 2));
    await bob.apply();
    expect((await viewer.post("apply", whole)).status).toBe(409);
    expect(await viewer.get("run", { id: "file" })).toBeNull();

    const rest = await viewer.get("plan", { id: "file" });
    expect(rest).toMatchObject({ status: "partly-stale", remaining: { add: 2 } });
    expect((await viewer.post("apply", rest)).status).toBe(200);
    await viewer.printed(/slow: Creating/);
    const again = await viewer.post("apply", await viewer.get("plan", { id: "file" }));
    expect(await again.text()).toContain("being applied already");
    viewer.child.kill("SIGINT");
    expect(await ended(viewer, 0)).toContain("interrupted; all that finished is recorded");
    expect(await alice.addresses()).toEqual(["a", "b"]);
    expect(await alice.ok("state", "locks")).toBe("No claims.\n");

    // Where there is no root, the file is still shown.
    cpSync(sandbox.path("alice/saved.plan"), sandbox.path("saved.plan"));
    const alone = await served(sandbox.start("serve", "saved.plan"));
    const { changes } = await alone.get("plan", { id: "file" });
    expect(changes.items.map(({ addr, done }) => [addr, done])).toEqual([
      ["a", false],
      ["b", true],
      ["slow", false],
    ]);
    expect((await alone.get("review", { id: "file" })).errors).toHaveLength(1);
  });
});
