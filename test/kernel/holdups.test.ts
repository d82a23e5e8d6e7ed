import { expect, test } from "vitest";
import * as pravo from "../../kernel/host.ts";
import { thing } from "./rig/blueprint.ts";
import { HOUR, Team } from "./rig/team.ts";

const BASE = { net: thing() };
const alice = { actor: "alice", spec: { ...BASE, web: thing({ parent: "@net.id" }) } };

test.each([
  ["what it changes", "bob", alice.spec, false, ["web"]],
  ["what it relies on", "bob", { net: thing({ size: 2 }) }, false, ["net"]],
  ["what a policy asks for", "bob", { ...BASE, db: thing() }, true, ["db"]],
  ["something else", "bob", { ...BASE, db: thing() }, false, []],
  ["what it changes, by its own author", "alice", alice.spec, false, []],
])(
  "a plan is said to be held up if its apply is, by a reservation of %s",
  async (_, actor, spec, asks, held) => {
    const team = await Team.applied(BASE);
    const id = await team.storePlan(alice);
    await team.storePlan({ actor, spec, reason: "Another", reserveFor: HOUR });
    if (asks)
      team.tap("budget", ({ beforeApply }) =>
        beforeApply.tapPromise("budget", async ({ estate }) => void (await estate.ofType("thing"))),
      );

    const holdups = await team.run(async (workspace) => {
      const stored = await pravo.openStoredPlan(workspace, id);
      await pravo.previewPlan(workspace, stored);
      return pravo.holdupsOf(workspace, stored);
    }, alice);
    expect(holdups.flatMap(({ addresses }) => addresses)).toEqual(held);
    const outcome = await team.applyStored(id, alice).then(
      () => "applied",
      ({ failure }) => failure,
    );
    expect(outcome).toBe(held.length > 0 ? "claimed" : "applied");
  },
);
