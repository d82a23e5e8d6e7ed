import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { p256 } from "../../../examples/plugins/p256/suite.js";
import * as pravo from "../../../kernel/host.ts";
import { approvePlan } from "../../../plugins/approvals/commands.ts";
import { approvals } from "../../../plugins/approvals/index.ts";
import { nacl } from "../../../plugins/crypto-nacl/suite.ts";
import { readActs } from "../../../plugins/sealing/commands/acts.ts";
import { addMember, rekeyState, sealState, sealStatus } from "../../../plugins/sealing/commands/members.ts";
import { changeSuite } from "../../../plugins/sealing/commands/suite-change.ts";
import { requireIdentity } from "../../../plugins/sealing/identity/index.ts";
import { encodeChainFile, encodeLink } from "../../../plugins/sealing/link.ts";
import { SignedKeys } from "../../../plugins/sealing/signed-keys.ts";
import { pauseAt } from "../../kernel/rig/steps.ts";
import { actionsOf, LEASE } from "../../kernel/rig/team.ts";
import { Crew, findings, log, NET, POLICIES, pushPolicies, refused, specOf } from "./crew.ts";

const [bob, carol] = [{ actor: "bob" }, { actor: "carol" }];
const SUITES = [
  { name: "nacl", load: async () => nacl },
  { name: "p256", load: async () => p256 },
];
const plugin: pravo.Plugin = {
  name: "p256",
  apiVersion: 1,
  apply: ({ crypto }) => crypto.register(SUITES[1]),
};
const uninstall = (crew: Crew) => crew.plugins.splice(crew.plugins.indexOf(plugin), 1);

async function start(): Promise<Crew> {
  const crew = await Crew.sealed();
  crew.plugins.push(plugin);
  await pushPolicies(crew, "strict");
  return crew;
}

async function wordOf(crew: Crew, name: string, suites = SUITES): Promise<string> {
  const identity = await requireIdentity({ configDir: join(crew.home, name), env: {} }, "failed");
  return (await SignedKeys.of(identity, suites)).word;
}

const wordsOf = (crew: Crew) => Promise.all(["bob", "carol", "mallory"].map((name) => wordOf(crew, name)));

async function change(crew: Crew, suite: string, run = {}, words?: string[]) {
  const given = words ?? (await wordsOf(crew));
  return crew.waiting(crew.run((workspace) => changeSuite(workspace, suite, given), run));
}

const signerOf = async (crew: Crew, key: string) =>
  (await crew.run(async (workspace) => (await workspace.state()).store.get(key))).signer;

test("a change of suite, killed after any write, leaves the state readable and is resumed", async () => {
  let kills = 0;
  for (let wasKilled = true; wasKilled; kills++) {
    const crew = await start();
    const texts = () => Promise.all([NET, log(1), log(2), POLICIES].map((key) => crew.plaintext(key)));
    const before = await texts();
    const { gate, reached } = pauseAt("put", { skip: kills, landed: true });
    const first = change(crew, "p256", { gate }).then(() => false);
    wasKilled = await Promise.race([reached.then(() => true), first]);

    expect(await crew.problems(carol)).toEqual([]);
    expect(await change(crew, "p256", {}, [])).toMatchObject({ suite: "p256", unfinished: null, dataKey: 2 });
    crew.forgetAll();
    expect(await crew.problems(bob)).toEqual([]);
    expect(await texts()).toEqual(before);
    expect(await signerOf(crew, log(1))).toBe("bob");
    expect(crew.keys().filter((key) => !crew.text(key).startsWith("pravo sealed 1 2\n"))).toEqual([
      "seal.json",
    ]);
  }
  expect(kills).toBeGreaterThan(6);
});

test("it names each member whose key it lacks, and why, and writes nothing", async () => {
  const crew = await start();
  const before = await crew.store.list("");
  const [bobs, , mallorys] = await wordsOf(crew);
  const lacking = (words: string[], detail: string) =>
    expect(change(crew, "p256", {}, words)).rejects.toMatchObject({
      failure: "failed",
      diagnostics: [{ detail }],
    });

  await refused(change(crew, "p256", {}, []), "failed", "lacks the p256 key of bob, carol");
  await lacking([bobs], "- carol: no --key is theirs");
  const narrow = await wordOf(crew, "carol", SUITES.slice(0, 1));
  await lacking([bobs, narrow], "- carol: their --key was printed where p256 is not installed");
  const spliced = `${narrow}+${mallorys.split("+")[1]}`;
  await lacking([bobs, spliced], "- carol: their --key is mistyped, or is not signed by both of its keys");
  await refused(change(crew, "p256", {}, [bobs, "p256:abc"]), "failed", "--key number 2 is not");
  await refused(change(crew, "rot13"), "failed", 'suite "rot13", which no plugin provides');
  await refused(change(crew, "p256", bob), "refused", "only an admin");
  expect(await crew.store.list("")).toEqual(before);
});

test("every client refuses a link in which an admin chose another member's key", async () => {
  const crew = await start();
  const { suite, chain } = await crew.keysOf("alice");
  const [bobs, , mallorys] = await wordsOf(crew);
  const carols = `${await wordOf(crew, "carol", SUITES.slice(0, 1))}+${mallorys.split("+")[1]}`;
  const words = [await wordOf(crew, "alice"), bobs, carols];
  const members = Object.fromEntries(chain.members.map(({ key }, i) => [key, words[i]]));
  const [previous, time] = [chain.head.hash, new Date().toISOString()];
  const text = encodeLink({ previous, by: suite.me, time, suite: { name: "p256", members, documents: {} } });
  const signature = suite.sign({ purpose: "link", lineage: chain.lineage, message: text });
  await crew.plant(
    "seal.json",
    encodeChainFile({ ...chain.file, links: [...chain.file.links, { text, signature }] }),
  );
  await refused(crew.plan(bob), "bad-state", "gives carol a p256 key that carol has not signed");
});

test("afterwards the old keys open and sign nothing, and the members go on as before", async () => {
  const crew = await start();
  const { forge, keyring } = await crew.keysOf("bob");
  const record = await crew.plaintext(NET);
  const dba = { name: "bob", key: await wordOf(crew, "bob"), role: "writer", groups: ["dba"] } as const;
  await crew.run((workspace) => addMember(workspace, dba));
  const { members } = await change(crew, "p256");
  expect(members[1].groups).toEqual(["dba"]);
  expect(members.map(({ name, role, key }) => [name, role, key.split(":")[0]])).toEqual([
    ["alice", "admin", "p256"],
    ["bob", "writer", "p256"],
    ["carol", "reader", "p256"],
  ]);
  const file = JSON.parse(crew.text("seal.json"));
  expect(file.format).toBe(2);
  expect(() => keyring.decrypt(Buffer.from(file.documents[POLICIES], "base64url"))).toThrow(
    "does not decrypt",
  );
  expect((await crew.run(readActs)).at(-1)).toMatchObject({
    actor: "alice",
    action: "suite changed to p256",
  });

  await crew.apply({ ...bob, spec: specOf(2) });
  const key = await wordOf(crew, "mallory");
  await crew.run((workspace) => addMember(workspace, { name: "mallory", key, role: "reader" }));
  await crew.remove("carol");
  expect(await crew.problems({ actor: "mallory" })).toEqual([]);
  writeFileSync(join(crew.root, "pravo.trust"), '{"format":1,"states":[]}');
  expect(await crew.run(sealState)).toMatchObject({ wasSealed: true });

  await forge(NET, record);
  await refused(crew.plan(), "bad-state", "signed by bob, who may no longer write it");
});

test("an approved plan must be stored again, which supersedes it", async () => {
  const crew = await start();
  crew.plugins.push(approvals, {
    name: "four-eyes",
    apiVersion: 1,
    apply: ({ hooks }) => hooks.beforeApply.tap("four-eyes", (it) => it.requireApprovals({ count: 1 })),
  });
  const approve = (id: string) =>
    crew.run(async (workspace) => approvePlan(workspace, await pravo.openStoredPlan(workspace, id)), bob);
  crew.spec = specOf(2);
  const old = await crew.storePlan({ ...carol, label: "pr-1" });
  await approve(old);
  await change(crew, "p256");
  expect(crew.warnings.join()).toContain(
    `no approval counts on the open plans from before the change to p256: ${old}`,
  );
  await expect(crew.applyStored(old)).rejects.toMatchObject({
    failure: "refused",
    diagnostics: [
      {
        summary: expect.stringContaining("0 approvals"),
        next: expect.stringContaining('"pravo plan --store" again'),
      },
    ],
  });
  await refused(approve(old), "refused", "is not signed by a current member");

  const next = await crew.storePlan({ ...carol, label: "pr-1" });
  expect((await crew.listed(old)).conflicts).toEqual([`superseded by ${next}`]);
  await approve(next);
  await crew.applyStored(next);
  expect(actionsOf(await crew.plan())).toEqual([]);
});

test("it waits for a running apply, and one that was still planning follows it", async () => {
  const crew = await start();
  const running = pauseAt("update net");
  const first = crew.apply({ ...bob, gate: running.gate, spec: specOf(2) });
  await running.reached;
  await refused(change(crew, "p256"), "claimed", "bob holds");
  running.resume();
  await first;

  const planning = pauseAt("read net");
  const second = crew.apply({ ...bob, gate: planning.gate, spec: specOf(3), refresh: "all" });
  await planning.reached;
  await change(crew, "p256");
  const now = performance.now.bind(performance);
  const spy = vi.spyOn(performance, "now").mockImplementation(() => now() + LEASE);
  onTestFinished(() => spy.mockRestore());
  planning.resume();
  expect((await second).applied).toMatchObject({ change: 1 });
  expect(await crew.problems(carol)).toEqual([]);
});

test("a suite that the state has left can be uninstalled, once the change is finished and pinned", async () => {
  const crew = await start();
  await change(crew, "p256");
  const trust = join(crew.root, "pravo.trust");
  const olderPin = readFileSync(trust);
  const { gate, reached } = pauseAt("put", { skip: 1 });
  void change(crew, "nacl", { gate });
  await reached;
  uninstall(crew);
  await refused(crew.run(rekeyState), "bad-state", 'suite "p256", which no plugin provides');

  crew.plugins.push(plugin);
  await crew.waiting(crew.run(rekeyState));
  uninstall(crew);
  crew.forgetAll();
  await crew.apply({ ...bob, spec: specOf(2) });
  expect([await findings(crew, carol), await crew.plaintext(POLICIES)]).toEqual(["", "strict"]);
  expect(await crew.run(sealStatus)).toMatchObject({ suite: "nacl", dataKey: 3 });

  crew.forgetAll();
  writeFileSync(trust, olderPin);
  await refused(crew.plan(), "bad-state", "has links that pravo.trust does not pin");
});

test("a copy follows the change, and one from before it still mends the state", async () => {
  const crew = await start();
  await crew.run((workspace) => pravo.pullState(workspace, "copy"));
  await change(crew, "p256");
  await crew.overwrite(NET, "damaged");
  await crew.run((workspace) => pravo.pushState(workspace, "copy"));
  expect(await findings(crew)).toBe("");

  await crew.run((workspace) => pravo.pullState(workspace, "copy"));
  crew.store.objects.clear();
  await crew.run((workspace) => pravo.pushState(workspace, "copy"));
  expect([await findings(crew, carol), await crew.plaintext(POLICIES)]).toEqual(["", "strict"]);
});
