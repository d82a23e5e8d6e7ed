import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import * as pravo from "../../../kernel/host.ts";
import { readActs } from "../../../plugins/sealing/commands/acts.ts";
import { rekeyState, sealState } from "../../../plugins/sealing/commands/members.ts";
import { pauseAt } from "../../kernel/rig/steps.ts";
import { LEASE } from "../../kernel/rig/team.ts";
import { MemoryStore } from "../../support/memory-store.ts";
import { Crew, pushPolicies, refused, SECRET, specOf } from "./crew.ts";

const reason = "moved to Oslo";
const retire = (crew: Crew, run = {}) => crew.waiting(crew.run(pravo.retireState, { reason, ...run }));
const elsewhere = () => Object.assign(new MemoryStore(), { location: "memory://oslo" });

function observe(crew: Crew) {
  const events = [];
  crew.tap("audit", ({ onEvent }) =>
    onEvent.tap(
      "audit",
      ({ event, settings }) => void events.push({ ...event, to: settings.plugins.audit?.to }),
    ),
  );
  return events;
}

test("the reason of an admin's act gives away no secret of a record", async () => {
  const crew = await Crew.sealed(specOf(1, 16));
  const events = observe(crew);
  const run = { reason: `${SECRET} got out` };
  await crew.add("mallory", "reader", run);
  crew.settings.plugins = { audit: {} };
  await crew.run((root) => pravo.requirePlugin(root, "audit"), run);
  const masked = { reason: "(sensitive value) got out" };
  expect(events).toMatchObject([masked, masked]);
  expect((await crew.run(readActs)).slice(-2)).toMatchObject([masked, masked]);
});

test("a required plugin is carried through the sealing, is an admin's to lift, and cannot be rolled back", async () => {
  const crew = await Crew.unsealed();
  const events = observe(crew);
  const require = (to, run?) => {
    crew.settings.plugins = { audit: { to } };
    return crew
      .run((root) => pravo.requirePlugin(root, "audit"), run)
      .finally(() => (crew.settings.plugins = {}));
  };
  const unrequire = (run?) => crew.run((root) => pravo.unrequirePlugin(root, "audit"), run);
  await require("first");
  await crew.run(sealState);
  await crew.add("bob", "writer");
  await refused(require("mine", { actor: "bob" }), "refused", "only an admin may require a plugin");
  await refused(unrequire({ actor: "bob" }), "refused", "only an admin may stop requiring");

  const rollBack = crew.backUp();
  await require("second");
  expect(crew.text("seal.json")).not.toContain("second");
  expect(JSON.parse(crew.text("seal.json")).format).toBe(2);
  const rollForward = crew.backUp();
  rollBack();
  crew.forgetAll();
  await refused(crew.plan({ actor: "bob" }), "bad-state", "rolled back");

  rollForward();
  await crew.add("bob", "admin");
  await crew.remove("bob");
  await unrequire();
  expect(events.map(({ kind, member, to }) => [kind, member?.role, to].filter(Boolean).join(" "))).toEqual([
    "plugin.required first",
    "state.sealed first",
    "member.added writer first",
    "plugin.required second",
    "member.changed admin second",
    "member.removed admin second",
    "state.rekeyed second",
    "plugin.unrequired second",
  ]);
});

test("a retired state refuses its admins too, and an apply that was about to claim", async () => {
  const [crew, pause] = [await Crew.sealed(), pauseAt("put claims/")];
  const applying = crew.apply({ actor: "bob", spec: specOf(2), gate: pause.gate });
  await pause.reached;
  await refused(retire(crew, { actor: "bob" }), "refused", "only an admin may retire");
  await retire(crew);
  const before = new Map(crew.store.objects);
  pause.resume();

  await refused(applying, "refused", reason);
  await refused(crew.add("mallory", "reader"), "refused", reason);
  await refused(crew.run(rekeyState), "refused", reason);
  await refused(pushPolicies(crew, "{}"), "refused", reason);
  await refused(crew.storePlan({ actor: "carol", spec: specOf(2) }), "refused", reason);
  expect(crew.store.objects).toEqual(before);
  expect(crew.text("seal.json")).not.toContain("Oslo");
  expect(await crew.problems()).toEqual([]);
});

test("a copy opens in its new place, and the store alone cannot reopen the old one", async () => {
  const [crew, store] = [await Crew.sealed(), elsewhere()];
  const [rollBack, old] = [crew.backUp(), { actor: "bob", spec: specOf(3) }];
  await retire(crew);
  const asRetired = crew.backUp();
  await crew.run((root) => pravo.pullState(root, "copy"));
  await refused(
    crew.run((root) => pravo.pushState(root, "copy")),
    "refused",
    reason,
  );
  await crew.run((root) => pravo.pushState(root, "copy"), { store });
  expect(await crew.apply({ store, actor: "bob", spec: specOf(2) })).toMatchObject({
    applied: { change: 1 },
  });
  expect((await crew.run(readActs, { store })).slice(-2)).toMatchObject([
    { action: "retired", actor: "alice", reason },
    { action: "reopened", actor: "alice" },
  ]);

  await crew.run((root) => pravo.pullState(root, "newer"), { store });
  await refused(
    crew.run((root) => pravo.pushState(root, "newer")),
    "refused",
    reason,
  );
  crew.forgetAll();
  rollBack();
  await refused(crew.apply(old), "bad-state", "rolled back");
  asRetired();
  for (const [key, { body }] of store.objects) await crew.plant(key, body);
  await refused(crew.apply(old), "bad-state", "retired and then reopened");
});

test("a push and an undoing that are killed before their pin are finished by running them again", async () => {
  const [crew, store] = [await Crew.sealed(), elsewhere()];
  const trust = join(crew.root, "pravo.trust");
  await retire(crew);
  const pinned = readFileSync(trust);
  await crew.run((root) => pravo.pullState(root, "copy"));
  const push = (gate?) => crew.run((root) => pravo.pushState(root, "copy", 2 * LEASE), { store, gate });
  const pause = pauseAt("put seal.json", { landed: true });
  await Promise.race([pause.reached, push(pause.gate)]);
  await push();
  expect(await crew.apply({ store, spec: specOf(2) })).toMatchObject({ applied: { change: 1 } });

  const undo = () => crew.run(pravo.reopenState, { reason: "the move is off" });
  await undo();
  writeFileSync(trust, pinned);
  await refused(crew.plan(), "bad-state", "retired and then reopened");
  expect(await undo()).toMatchObject({ isNew: false });
  await crew.plan();
});
