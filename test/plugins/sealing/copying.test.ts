import { describe, expect, test } from "vitest";
import * as pravo from "../../../kernel/host.ts";
import { failing, faults, pauseAt } from "../../kernel/rig/steps.ts";
import { LEASE } from "../../kernel/rig/team.ts";
import { MemoryStore } from "../../support/memory-store.ts";
import { Crew, findings, refused, specOf } from "./crew.ts";

const UNFINISHED = "the copy into it has not finished";
const elsewhere = (location = "there") => Object.assign(new MemoryStore(), { location });

describe.each(["sealed", "unsealed"] as const)("the copy of a state that is %s", (kind) => {
  async function start() {
    const crew = await Crew[kind]();
    await crew.apply();
    await crew.storePlan({ spec: specOf(2) });
    const reopened = [];
    crew.tap("audit", ({ onEvent }) =>
      onEvent.tap("audit", ({ event, context }) => {
        if (event.kind === "state.reopened") reopened.push(context.state);
      }),
    );
    return {
      crew,
      reopened,
      retire: () => crew.waiting(crew.run(pravo.retireState, { reason: "moved" })),
      pull: (run = {}) => crew.run((root) => pravo.pullState(root, "copy"), run),
      push: (run: object) => crew.run((root) => pravo.pushState(root, "copy"), run),
    };
  }

  test.each(["meta.json", "log/", "plans/"])("is not used if its push is killed at %s", async (key) => {
    const { crew, reopened, retire, pull, push } = await start();
    await retire();
    await pull();
    const [store, { gate, reached }] = [elsewhere(), pauseAt(`put ${key}`, { landed: true })];
    void push({ store, gate });
    await reached;
    crew.clock.jump(2 * LEASE);

    await refused(crew.plan({ store }), "bad-state", UNFINISHED);
    await refused(crew.apply({ store }), "bad-state", UNFINISHED);
    expect(await findings(crew, { store })).toContain(UNFINISHED);
    expect(reopened).toEqual([]);

    await push({ store });
    await push({ store });
    expect([await findings(crew, { store }), reopened]).toEqual(["", ["there"]]);
    expect(await crew.apply({ store, spec: specOf(2) })).toMatchObject({ applied: { add: 0, change: 1 } });
  });

  test("is not pushed if its pull has failed half-way", async () => {
    const [{ pull, push }, store] = [await start(), elsewhere()];
    await expect(pull({ gate: failing("get plans/", faults.errorBefore) })).rejects.toThrow("reset");
    await refused(push({ store }), "bad-state", UNFINISHED);
    expect(store.objects.size).toBe(0);
    await pull();
    await push({ store });
  });

  test("tells of a trial, and of the reopening once the move is made", async () => {
    const [{ reopened, retire, pull, push }, store] = [await start(), elsewhere()];
    await pull();
    expect([await push({ store }), reopened]).toMatchObject([{ isOfOpenState: true }, []]);
    await retire();
    await pull();
    expect([await push({ store }), reopened]).toMatchObject([{ isOfOpenState: false }, ["there"]]);
  });
});

test("a new place takes no copy from before a member's removal", async () => {
  const [crew, store] = [await Crew.sealed(), elsewhere()];
  const push = (copy: string) => crew.run((root) => pravo.pushState(root, copy), { store });
  await crew.run((root) => pravo.pullState(root, "older"));
  await crew.remove("bob");
  await crew.run((root) => pravo.pullState(root, "latest"));
  crew.forgetAll();

  await refused(push("older"), "bad-state", "lacks a change to the members");
  expect(store.objects.size).toBe(0);
  await push("latest");
  await refused(crew.plan({ store, actor: "bob" }), "bad-state", "is not a member's");
});
