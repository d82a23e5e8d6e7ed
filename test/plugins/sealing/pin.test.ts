import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import * as pravo from "../../../kernel/host.ts";
import { rekeyState } from "../../../plugins/sealing/commands/members.ts";
import { pinLog } from "../../../plugins/sealing/commands/pin.ts";
import { pauseAt } from "../../kernel/rig/steps.ts";
import { LEASE } from "../../kernel/rig/team.ts";
import { MemoryStore } from "../../support/memory-store.ts";
import { Crew, findings, log, pushPolicies, refused, specOf } from "./crew.ts";

const carol = { actor: "carol" };
const trustPath = (crew: Crew) => join(crew.root, "pravo.trust");
const trustOf = (crew: Crew) => JSON.parse(readFileSync(trustPath(crew), "utf8"));

describe.each([
  ["a small state", undefined],
  ["a state that is read through its log", 4],
])("%s", (_, largeState) => {
  async function start() {
    const crew = await Crew.sealed(specOf(1, 4));
    crew.largeState = largeState;
    let size = 1;
    const apply = async (times = 1) => {
      for (let i = 0; i < times; i++) await crew.apply({ spec: (crew.spec = specOf(++size, 4)) });
    };
    await apply();
    return { crew, apply };
  }

  test("is refused by a fresh client once it is behind its pin, and only then", async () => {
    const { crew, apply } = await start();
    const goBack = crew.backUp();
    await apply();
    const [goForward, versions] = [crew.backUp(), await crew.store.list("")];
    expect(await crew.run(pinLog, carol)).toMatchObject({ pinnedLog: 6 });
    expect(await crew.store.list("")).toEqual(versions);

    goBack();
    crew.forgetAll();
    const fault = "is missing, though pravo.trust pins it: the state was rolled back";
    for (const job of [pravo.makePlan, pinLog]) await refused(crew.run<unknown>(job), "bad-state", fault);
    await refused(crew.apply(), "bad-state", fault);
    expect(await findings(crew)).toContain(fault);

    goForward();
    await apply();
    crew.forgetAll();
    expect(await findings(crew, carol)).toBe("");
  });

  test("is refused if it went on from before its pin, even with the pinned entry put back", async () => {
    const { crew, apply } = await start();
    const [goBack, unpinned] = [crew.backUp(), readFileSync(trustPath(crew))];
    await apply();
    await crew.run(pinLog);
    const [entry, pinned] = [crew.bytes(log(6)), readFileSync(trustPath(crew))];

    goBack();
    crew.forgetAll();
    writeFileSync(trustPath(crew), unpinned);
    await apply(2);
    writeFileSync(trustPath(crew), pinned);
    await refused(crew.plan(), "bad-state", "is not the entry that pravo.trust pins");
    await crew.plant(log(6), entry);
    await refused(crew.plan(carol), "bad-state", "is not the entry that log/");
  });

  test("costs a fresh client no request, however far the log has gone on from its pin", async () => {
    const { crew, apply } = await start();
    const unpinned = readFileSync(trustPath(crew));
    const requestsWith = async (trust: Buffer) => {
      writeFileSync(trustPath(crew), trust);
      crew.forgetAll();
      const steps = [];
      await crew.plan({ ...carol, noWrite: true, gate: (step, perform) => (steps.push(step), perform()) });
      return steps.length;
    };
    await crew.run(pinLog);
    const pinned = readFileSync(trustPath(crew));
    expect(await requestsWith(unpinned)).toBe(await requestsWith(pinned));

    await apply(2);
    // A writer on an older branch carries on what the caches say.
    writeFileSync(trustPath(crew), unpinned);
    await apply(2);
    expect(await requestsWith(unpinned)).toBe(await requestsWith(pinned));
  });
});

test("later changes keep the pin, and only a file with a pin has the second format", async () => {
  const crew = await Crew.sealed();
  expect(trustOf(crew).format).toBe(1);
  await crew.run(pinLog);
  const [before] = trustOf(crew).states;

  await crew.add("mallory", "reader");
  await pushPolicies(crew, "strict");
  await crew.remove("bob");
  await crew.run(rekeyState);
  expect(trustOf(crew)).toMatchObject({ format: 2, states: [{ log: before.log }] });
  expect(trustOf(crew).states[0].sequence).toBeGreaterThan(before.sequence);

  await crew.run((workspace) => pravo.pullState(workspace, "copy"));
  crew.store.objects.clear();
  await crew.run((workspace) => pravo.pushState(workspace, "copy"));
  crew.forgetAll();
  expect([await findings(crew, carol), trustOf(crew).states[0].log]).toEqual(["", before.log]);
});

test("a move keeps the pin, though it is killed half-way, and so cannot start from an older copy", async () => {
  const crew = await Crew.sealed();
  await crew.run((workspace) => pravo.pullState(workspace, "older"));
  await crew.apply({ spec: (crew.spec = specOf(2)) });
  await crew.run(pinLog);
  await crew.run((workspace) => pravo.pullState(workspace, "latest"));
  const push = (copy: string, run: object) => crew.run((workspace) => pravo.pushState(workspace, copy), run);
  const placeAt = (location: string) => ({ store: Object.assign(new MemoryStore(), { location }) });

  const there = placeAt("there");
  const { gate, reached } = pauseAt(`put ${log(2)}`);
  void push("latest", { ...there, gate });
  await reached;
  crew.clock.jump(2 * LEASE);
  await push("latest", there);
  const [first, second] = trustOf(crew).states;
  expect([second.log.sequence, second.log, await findings(crew, there)]).toEqual([4, first.log, ""]);

  const behind = placeAt("behind");
  await refused(push("older", behind), "bad-state", "lacks the entry 4 of the log that pravo.trust pins");
  expect([behind.store.objects.size, trustOf(crew).states.length]).toEqual([0, 2]);

  // The older copy still mends a state that has the entry, and fills none that has lost it.
  await crew.plant(log(1), new Uint8Array());
  expect(await push("older", {})).toMatchObject({ objects: 1 });
  crew.store.objects.clear();
  await refused(push("older", {}), "bad-state", "lacks the entry 4");
});

test("it pins no state whose members are not pinned", async () => {
  await refused((await Crew.unsealed()).run(pinLog), "failed", "is not sealed");
  const crew = await Crew.sealed();
  rmSync(trustPath(crew));
  await refused(crew.run(pinLog), "failed", "no pravo.trust pins the members");
});
