import { describe, expect, test } from "vitest";
import { withObjections } from "../../bin/history.ts";
import * as pravo from "../../kernel/host.ts";
import { log, refused } from "../plugins/sealing/crew.ts";
import { MemoryStore } from "../support/memory-store.ts";
import { crewNeeding } from "./rig/approving.ts";
import { thing } from "./rig/blueprint.ts";
import { pauseAt, type Gate } from "./rig/steps.ts";
import { addresses, DAY, HOUR, Team, type Run } from "./rig/team.ts";

const WHY = "not on a Friday";
const spec = { net: thing(), web: thing() };

const reject = (team: Team, id: string, run?: Run) =>
  team.run(async (root) => pravo.rejectPlan(root, await pravo.openStoredPlan(root, id)), {
    actor: "bob",
    reason: WHY,
    ...run,
  });

const isRejected = (work: Promise<unknown>) => refused(work, "refused", `was rejected by bob: ${WHY}`);

async function pull(team: Team, id: string) {
  const text = await team.run(async (root) =>
    pravo.encodePlanFile((await pravo.openStoredPlan(root, id)).plan),
  );
  return () =>
    team.run((root) =>
      pravo.applyPlan(
        root,
        pravo.openPlanFile("pulled", text, async () => {}),
      ),
    );
}

/** Gives a function that puts every object back as it is now, and deletes all later ones but the log's. */
function backUpAllButLog({ store: { objects } }: Team) {
  const earlier = new Map(objects);
  return () => {
    for (const key of objects.keys()) if (!key.startsWith("log/")) objects.delete(key);
    for (const [key, object] of earlier) objects.set(key, object);
  };
}

describe("a rejected plan", () => {
  test("is applied by no road, frees its reservation, and says who rejected it and why", async () => {
    const team = new Team(spec);
    const id = await team.storePlan({ reserveFor: HOUR });
    const applyFile = await pull(team, id);
    await refused(reject(team, id, { reason: " " }), "failed", "needs a reason");
    await refused(reject(team, id, { reason: "x".repeat(2001) }), "failed", "longer than 2000");
    expect(await reject(team, id)).toMatchObject({ isNew: true, hadReservation: true });
    expect(await reject(team, id, { actor: "carol" })).toMatchObject({
      isNew: false,
      rejection: { actor: "bob" },
    });

    expect(await team.listed(id)).toMatchObject({
      status: "rejected",
      rejection: { by: "bob", reason: WHY },
      reserved_until: null,
    });
    await isRejected(team.applyStored(id));
    await isRejected(team.applyStored(id, { only: addresses("net") }));
    await isRejected(team.applyStored(id, { spec: { ...spec, dns: thing() }, replan: true }));
    await isRejected(applyFile());
    expect(withObjections([], await team.run(pravo.readLog))).toMatchObject([
      { action: "plan rejected", plan: id, actor: "bob", reason: WHY },
    ]);

    team.clock.jump(2 * DAY);
    expect((await team.collect()).removed).toEqual([]);
    expect((await team.collect({ olderThan: DAY })).removed).toMatchObject([{ id }]);
    await isRejected(applyFile());
    expect([team.cloud.objects.size, await team.problems()]).toEqual([0, []]);
  });

  test("stays rejected whatever is put back or deleted, its log entry too", async () => {
    const team = new Team(spec);
    const id = await team.storePlan();
    await team.applyStored(id, { only: addresses("net") });
    const restore = backUpAllButLog(team);
    await reject(team, id);

    for (const key of team.keys().filter((it) => /^(cache|log\/0+3|plans\/.*progress)/.test(it))) {
      const object = team.store.objects.get(key);
      team.store.objects.delete(key);
      const { diagnostics } = await team.applyStored(id).catch((error) => error);
      expect(JSON.stringify(diagnostics)).toContain("was rejected");
      team.store.objects.set(key, object);
    }
    restore();
    await isRejected(team.applyStored(id));
    expect(team.cloud.objects.size).toBe(1);
  });

  test("stays rejected in a copy of the state, which the first release then refuses too", async () => {
    const team = new Team(spec);
    const id = await team.storePlan();
    const copy = new MemoryStore();
    for (const [key, { body }] of team.store.objects) await copy.put(key, body, "absent");
    await reject(team, id);
    await team.run((root) => pravo.pullState(root, "backup"));
    await team.run((root) => pravo.pushState(root, "backup"), { store: copy });
    await isRejected(team.applyStored(id, { store: copy }));
    expect(JSON.parse(Buffer.from(copy.objects.get("meta.json").body).toString()).format).toBe(2);
  });

  test("keeps no secret in its reason", async () => {
    const team = new Team({ net: thing({ secret: "not-yet-in-any-record" }) });
    await reject(team, await team.storePlan(), { reason: "not-yet-in-any-record is weak" });
    expect(JSON.parse(team.text(log(1))).reason).toBe("(sensitive value) is weak");
  });

  test.each([
    ["small", undefined, "cache/ledger", '{"format":2,'],
    ["large", 2, "cache/index", "pravo cache 2 "],
  ])(
    "costs a %s state no reading of the log, and is forgotten long after it expires",
    async (_, large, cache, start) => {
      const team = new Team(spec);
      team.largeState = large;
      await team.apply();
      const resized = (size: number) => ({ ...spec, web: thing({ size }) });
      const id = await team.storePlan({ spec: { ...spec, dns: thing() } });
      await reject(team, id);
      for (let size = 1; size <= 5; size++) await team.apply({ spec: resized(size) });

      const asked: string[] = [];
      const gate: Gate = ({ call, target }, perform) => (asked.push(`${call} ${target}`), perform());
      await isRejected(team.applyStored(id, { gate }));
      const ofLog = new Set(asked.filter((request) => request.includes(" log/")));
      expect([...ofLog].sort()).toEqual([`get ${log(13)}`, `get ${log(14)}`]);

      // The first release takes such a cache for a damaged one, reads the log, and refuses the entry's format.
      expect([team.text(cache).startsWith(start), JSON.parse(team.text(log(3))).format]).toEqual([true, 2]);
      expect([log(4), "meta.json"].map((key) => JSON.parse(team.text(key)).format)).toEqual([1, 2]);
      team.clock.jump(40 * DAY);
      await team.apply({ spec: resized(6) });
      expect(team.text(cache).startsWith(start.replace("2", "1"))).toBe(true);
    },
  );

  test("is a reader's to see, and not to make", async () => {
    const crew = await crewNeeding({ count: 1 });
    await crew.add("mallory", "reader");
    const id = await crew.storePlan();
    await refused(reject(crew, id, { actor: "mallory" }), "refused", "may reject a plan");
    await crew.approve(id, "carol");
    await reject(crew, id);
    await refused(crew.approve(id, "carol"), "stale", "is rejected");
    await crew.remove("bob");
    await isRejected(crew.applyStored(id));
    expect(await crew.run(pravo.listPlans, { actor: "mallory" })).toMatchObject([
      { judgement: { status: "rejected" } },
    ]);
  });
});

describe("of an apply and a rejection that race, exactly one succeeds", () => {
  /** Holds `slow` before each of its steps in turn, while `fast` runs from start to end. */
  async function atEachStep(slow, fast, largeState?: number) {
    const winners = new Set<string>();
    for (let skip = 0, isOver = false; !isOver; skip++) {
      const team = new Team({ old: thing(), older: thing() });
      team.largeState = largeState;
      await team.apply();
      team.spec = { ...team.spec, net: thing() };
      const id = await team.storePlan();
      const { gate, reached, resume } = pauseAt("", { skip });
      const first = slow(team, id, { gate }).then(
        () => true,
        () => false,
      );
      isOver = await Promise.race([reached.then(() => false), first.then(() => true)]);
      const second = await fast(team, id).then(
        () => true,
        () => false,
      );
      resume();

      expect(await first).toBe(!second);
      const status = await team.status(id);
      expect([status, team.cloud.objects.size]).toEqual(
        status === "applied" ? ["applied", 3] : ["rejected", 2],
      );
      winners.add(`${status}`);
    }
    expect(winners).toEqual(new Set(["applied", "rejected"]));
  }
  const apply = (team: Team, id: string, run?: Run) => team.applyStored(id, run);

  test("wherever the apply is held", () => atEachStep(apply, reject));
  test("wherever the rejection is held, in a large state", () => atEachStep(reject, apply, 2));

  test("when the apply had judged the plan before the rejection was written", async () => {
    const team = new Team(spec);
    const id = await team.storePlan();
    const [rejecting, applying] = [pauseAt("put log/"), pauseAt("put log/")];
    const rejection = reject(team, id, { gate: rejecting.gate });
    await rejecting.reached;
    const applied = team.applyStored(id, { gate: applying.gate });
    await applying.reached;
    rejecting.resume();
    await rejection;
    applying.resume();
    await isRejected(applied);
    expect([team.cloud.objects.size, team.keys("log/"), team.keys("claims/")]).toEqual([0, [log(1)], []]);
  });
});

describe("a withdrawn approval", () => {
  test("does not count when it is put back, and can be given again", async () => {
    const crew = await crewNeeding({ count: 2 });
    const id = await crew.storePlan();
    await crew.approve(id, "bob");
    await crew.approve(id, "carol");
    const restore = backUpAllButLog(crew);
    expect(await crew.unapprove(id, "bob")).toEqual({ member: "bob", wasApproved: true });
    await crew.has("1 approval", id);
    restore();
    await crew.signAnyway(id, "bob");
    await crew.has("1 approval", id);
    expect((await crew.described())[0].approvals.approvers).toEqual(["carol"]);

    expect(await crew.approve(id, "bob")).toMatchObject({ isNew: true });
    await crew.applyStored(id);
    await refused(crew.unapprove(id, "bob"), "stale", "is applied, so it is too late");
    expect(await crew.problems()).toEqual([]);
  });

  test("is void though it was hidden at the time, and its entry cannot be deleted unseen", async () => {
    const crew = await crewNeeding({ count: 1 });
    const id = await crew.storePlan();
    await crew.approve(id, "bob");
    const restore = backUpAllButLog(crew);
    crew.store.objects.delete(crew.keys("plugins/")[0]);
    expect(await crew.unapprove(id, "bob")).toMatchObject({ wasApproved: false });
    restore();
    await crew.has("0 approvals", id);

    await crew.unapprove(id, "carol");
    restore();
    crew.store.objects.delete(log(1));
    await refused(crew.applyStored(id), "bad-state", log(1));
    crew.forgetAll();
    await refused(crew.applyStored(id), "bad-state", `${log(1)} in`);
  });

  test("stops an apply that had already counted it", async () => {
    const crew = await crewNeeding({ count: 1 });
    const id = await crew.storePlan();
    await crew.approve(id, "bob");
    const [withdrawing, applying] = [pauseAt("put log/"), pauseAt("put log/")];
    const withdrawal = crew.unapprove(id, "bob", { gate: withdrawing.gate });
    await withdrawing.reached;
    const applied = crew.applyStored(id, { gate: applying.gate });
    await applying.reached;
    withdrawing.resume();
    await withdrawal;
    applying.resume();
    await refused(applied, "refused", "bob has just withdrawn their approval");
    expect(crew.cloud.objects.size).toBe(0);
  });
});
