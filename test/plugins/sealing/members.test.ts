import { expect, onTestFinished, test, vi } from "vitest";
import * as pravo from "../../../kernel/host.ts";
import { addMember, rekeyState, sealState } from "../../../plugins/sealing/commands/members.ts";
import { thing } from "../../kernel/rig/blueprint.ts";
import { failing, faults, pauseAt } from "../../kernel/rig/steps.ts";
import { actionsOf, addresses, LEASE } from "../../kernel/rig/team.ts";
import { Crew, findings, log, NET, POLICIES, pushPolicies, refused, SECRET, specOf } from "./crew.ts";

const [bob, carol] = [{ actor: "bob" }, { actor: "carol" }];
const push = (workspace) => pravo.pushState(workspace, "copy");
const pull = (workspace) => pravo.pullState(workspace, "copy");

function leaks(crew: Crew): string[] {
  const objects = [crew.store, ...crew.folders.values()].flatMap((store) => [...store.objects]);
  return objects.filter(([, { body }]) => Buffer.from(body).includes(SECRET)).map(([key]) => key);
}

/** A running client now takes its copy of the chain for stale. */
function ageTheChain(): void {
  const now = performance.now.bind(performance);
  const spy = vi.spyOn(performance, "now").mockImplementation(() => now() + LEASE);
  onTestFinished(() => spy.mockRestore());
}

test("each role is refused what is above it, and nothing is written", async () => {
  const crew = await Crew.sealed();
  crew.spec = specOf(2);
  await crew.storePlan({ ...carol, refresh: "all" });
  for (const run of [bob, carol]) await crew.run(pull, run);
  const versions = async () => (await crew.store.list("")).filter(({ key }) => key !== "reads.json");
  const before = await versions();

  await refused(crew.plan({ actor: "mallory" }), "bad-state", "not a member's");
  await refused(crew.apply(carol), "refused", "carol is a reader");
  await refused(
    crew.run((workspace) => pravo.unlock(workspace, "any"), carol),
    "refused",
    "carol is a reader",
  );
  const forget = (workspace) => pravo.forget(workspace, addresses("web"));
  for (const job of [forget, push, rekeyState, sealState])
    await refused(crew.run<unknown>(job, bob), "refused", "only an admin");
  await refused(crew.add("mallory", "reader", bob), "refused", "only an admin");
  await refused(crew.remove("carol", bob), "refused", "only an admin");
  await refused(pushPolicies(crew, "lax", bob), "refused", "only an admin");
  expect(await versions()).toEqual(before);
});

test("a name has one key, a key one name, and the state an admin", async () => {
  const crew = await Crew.sealed();
  const add = async (name: string, owner: string) => {
    const member = { name, key: (await crew.suiteOf(owner)).me, role: "writer" } as const;
    return crew.run((workspace) => addMember(workspace, member));
  };
  await refused(add("robert", "bob"), "failed", "belongs to the member bob");
  await refused(add("bob", "mallory"), "failed", "with another key");
  await refused(add("two words", "mallory"), "failed", "cannot name a member");
  await refused(crew.remove("alice"), "failed", "last admin");
  await refused(crew.add("alice", "writer"), "failed", "last admin");
  await refused(crew.remove("dave"), "failed", "no member named dave");
});

test.each([
  ["removed", (crew: Crew) => crew.remove("bob"), "bad-state"],
  ["made a reader", (crew: Crew) => crew.add("bob", "reader"), "refused"],
] as const)("what a writer wrote stays valid once %s, and nothing later is", async (_, demote, failure) => {
  const crew = await Crew.sealed();
  const { forge, keyring } = await crew.keysOf("bob");
  const record = await crew.plaintext(NET);
  await demote(crew);

  expect(await crew.problems(carol)).toEqual([]);
  const entry = await crew.run(async (workspace) => (await workspace.state()).store.get(log(1)));
  expect(entry.signer).toBe("bob");
  for (const key of crew.keys().filter((name) => name !== "seal.json"))
    expect(() => keyring.decrypt(crew.bytes(key)), key).toThrow("does not decrypt");
  await refused(crew.apply({ ...bob, spec: specOf(2) }), failure, "bob");

  await forge(NET, record);
  await refused(crew.plan(), "bad-state", "signed by bob, who may no longer write it");
});

test("an admin who leaves has another finish the rekeying, under a key of their own", async () => {
  const crew = await Crew.sealed();
  await crew.add("bob", "admin");
  expect(await crew.remove("alice")).toMatchObject({ unfinished: "rekeying", dataKey: 2 });
  expect(await crew.problems(carol)).toEqual([]);
  expect(await crew.waiting(crew.run(rekeyState, bob))).toMatchObject({ unfinished: null, dataKey: 3 });
  expect(await crew.problems(carol)).toEqual([]);
});

test.each([
  ["sealing", () => Crew.unsealed(), (crew: Crew, run = {}) => crew.run(sealState, run), 1],
  ["removing", () => Crew.sealed(), (crew: Crew, run = {}) => crew.remove("bob", run), 2],
])(
  "%s, killed after any write, leaves the state readable and is resumed",
  async (_, start, command, dataKey) => {
    for (let skip = 0, wasKilled = true; wasKilled; skip++) {
      const crew = await start();
      await crew.apply();
      await pushPolicies(crew, "strict");
      const { gate, reached } = pauseAt("put", { skip, landed: true });
      wasKilled = await crew.waiting(
        Promise.race([reached.then(() => true), command(crew, { gate }).then(() => false)]),
      );

      expect(actionsOf(await crew.plan())).toEqual([]);
      expect(await crew.problems()).toEqual([]);
      expect(await command(crew)).toMatchObject({ unfinished: null, dataKey });
      expect(await crew.problems()).toEqual([]);
      expect(await crew.plaintext(POLICIES)).toBe("strict");
      expect(crew.keys().filter((key) => !crew.text(key).startsWith(`pravo sealed 1 ${dataKey}\n`))).toEqual([
        "seal.json",
      ]);
    }
  },
);

test("a lost reply repeats no link", async () => {
  const crew = await Crew.unsealed();
  const gate = failing("put", faults.lostReply);
  await crew.run(sealState, { gate });
  expect(await crew.run(rekeyState, { gate })).toMatchObject({ links: 4, dataKey: 2 });
});

test("sealing waits for a running apply, and stops one that has not claimed yet", async () => {
  const crew = await Crew.unsealed();
  const running = pauseAt("create net");
  const first = crew.apply({ gate: running.gate });
  await running.reached;
  await refused(crew.run(sealState), "claimed", "alice holds");
  running.resume();
  await first;

  const late = pauseAt("put claims/");
  const second = crew.apply({ gate: late.gate, spec: specOf(2) });
  await late.reached;
  await crew.run(sealState);
  late.resume();
  await refused(second, "bad-state", "is sealed");
  expect(await crew.problems()).toEqual([]);
  expect(leaks(crew)).toEqual([]);
});

test("an apply that was still planning when the state was sealed leaves no plain mark", async () => {
  const crew = await Crew.unsealed();
  await crew.apply();
  crew.cloud.tamper("net", { size: 9 });
  const { gate, reached, resume } = pauseAt("read net");
  const planning = crew.run(
    async (workspace) => {
      await pravo.prepareToApply(workspace);
      return pravo.makePlan(workspace, { refresh: "all" });
    },
    { gate },
  );
  await reached;
  await crew.run(sealState);
  resume();
  await planning;
  expect([await crew.problems(), leaks(crew)]).toEqual([[], []]);
});

test("an apply verifies wherever it runs or dies, and a rekeying beside it raises no alarm", async () => {
  const crew = await Crew.sealed();
  for (let skip = 0, size = 2, isPaused = true; isPaused; skip++) {
    const { gate, reached, resume } = pauseAt("put", { skip });
    const apply = crew.apply({ ...bob, gate, spec: specOf(size++) });
    isPaused = await Promise.race([reached.then(() => true), apply.then(() => false)]);
    await crew.run(rekeyState);
    expect(await crew.problems(carol)).toEqual([]);

    const dies = skip % 2 === 1;
    if (dies) crew.clock.jump(2 * LEASE);
    else await Promise.all([resume(), apply]);
    await crew.apply({ ...bob, spec: specOf(size++) });
  }
  expect(crew.warnings.filter((warning) => warning.includes(" in memory "))).toEqual([]);
});

test("a plan raises no alarm, whichever of its reads the others come between", async () => {
  const crew = await Crew.sealed();
  for (let skip = 0, isPaused = true; isPaused; skip++) {
    const { gate, reached, resume } = pauseAt("", { skip, landed: skip % 2 === 0 });
    const plan = crew.plan({ ...carol, gate });
    isPaused = await Promise.race([reached.then(() => true), plan.then(() => false)]);
    await crew.add("bob", "writer");
    await crew.apply({ ...bob, spec: specOf(skip + 2) });
    await crew.remove("bob");
    resume();
    await expect(plan).resolves.toHaveProperty("changes");
  }
});

test("removing a member stops their apply, whose result is rescued encrypted", async () => {
  const crew = await Crew.sealed();
  const { gate, reached, resume } = pauseAt("create db");
  const apply = crew.apply({ ...bob, gate, spec: { ...specOf(1), db: thing({ secret: SECRET }) } });
  await reached;
  await crew.remove("bob");
  ageTheChain();
  resume();

  await refused(apply, "failed", "could not be written to its record");
  expect(await crew.problems()).toEqual([]);
  expect(crew.folders.get("/bob/pravo.rescue").objects.size).toBe(1);
  expect(leaks(crew)).toEqual([]);
  await crew.add("bob", "writer");
  await crew.recover(bob);
  expect(await crew.plaintext("resources/db.json")).toContain(SECRET);
});

test("a pulled copy stays sealed, follows a rekeying, and restores a damaged or a lost state", async () => {
  const crew = await Crew.sealed();
  await pushPolicies(crew, "strict");
  await crew.run(pull);
  await crew.remove("bob");
  await crew.run(pull);
  expect(leaks(crew)).toEqual([]);

  await crew.overwrite(NET, "damaged");
  await refused(crew.run(pull), "bad-state", NET);
  await crew.run(push);
  expect(await findings(crew)).toBe("");

  crew.store.objects.clear();
  await crew.run(push);
  expect(await findings(crew, carol)).toBe("");
  expect(await crew.plaintext(POLICIES)).toBe("strict");
  const entry = await crew.run(async (workspace) => (await workspace.state()).store.get(log(1)));
  expect(entry.signer).toBe("bob");
});

test("a copy from before the sealing is not pulled into, and is sealed as it is pushed", async () => {
  const crew = await Crew.unsealed();
  await crew.apply();
  await crew.run(pull);
  await crew.run(sealState);
  await refused(crew.run(pull), "failed", "nor a sealed copy");

  crew.store.objects.delete(NET);
  await crew.run(push);
  expect(await findings(crew)).toBe("");
  expect(crew.text(NET)).not.toContain(SECRET);
});

test("a client without the plugin that declared a document still protects it", async () => {
  const crew = await Crew.sealed();
  await pushPolicies(crew, "strict");
  crew.declaresPolicies = false;
  await refused(pushPolicies(crew, "lax", bob), "refused", "only an admin");
  await crew.run(rekeyState);
  expect(await crew.plaintext(POLICIES)).toBe("strict");
});
