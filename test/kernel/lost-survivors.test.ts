import { expect, test } from "vitest";
import * as pravo from "../../kernel/host.ts";
import { thing } from "./rig/blueprint.ts";
import { Tangle } from "./rig/tangle.ts";
import { HOUR, Team } from "./rig/team.ts";

const specIn = (zone) => ({ x: thing({ slot: "x", zone }, { lifecycle: { createBeforeDestroy: true } }) });

test("an object that a stalled delete of its predecessor took along is not recorded as there", async () => {
  const team = await Team.applied(specIn("east"), new Tangle());
  team.settings.refresh = HOUR;
  team.spec = specIn("west");

  // Bob plans just before Alice's delete, and applies while she has yet to record it.
  const { cloud } = team;
  const apply = cloud.apply.bind(cloud);
  let bobsOutcome;
  cloud.apply = async (call) => {
    if (call.proposal.after) return apply(call);
    cloud.apply = apply;
    const plan = await team.plan({ actor: "bob" });
    const answer = await apply(call);
    await team.run(async (workspace) => pravo.unlock(workspace, (await pravo.listClaims(workspace))[0].id));
    bobsOutcome = await team
      .run((workspace) => pravo.applyPlan(workspace, pravo.inMemory(plan), { justMade: true }), {
        actor: "bob",
      })
      .catch(pravo.messageOf);
    return answer;
  };
  await expect(team.patiently(team.apply())).rejects.toThrow("could not be written to its record");
  expect(bobsOutcome).toBe("x: it is reported gone by its provider");

  await team.patiently(team.apply({ justMade: true }));
  expect(cloud.named("x")).toMatchObject([{ zone: "west" }]);
});
