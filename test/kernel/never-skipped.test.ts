import { expect, onTestFinished, test, vi } from "vitest";
import type { Schema } from "../../kernel/host.ts";
import { thing } from "./rig/blueprint.ts";
import { SCHEMAS } from "./rig/cloud.ts";
import { actionsOf, HOUR, Team } from "./rig/team.ts";

test.each([
  [{}, []],
  [{ plansFromFiles: true }, []],
  [{ changesWithClock: true }, ["update net"]],
  [{ readsFromFiles: true }, ["update net"]],
])("with a young record of a type with %j, a change by hand gives the plan %j", async (flags, actions) => {
  const schema = { ...(SCHEMAS.schema("resource", "thing") as Schema), ...flags };
  const spy = vi.spyOn(SCHEMAS, "schema").mockReturnValue(schema);
  onTestFinished(() => spy.mockRestore());
  const team = await Team.applied({ net: thing({ size: 1 }) });
  team.settings.refresh = HOUR;
  team.cloud.tamper("net", { size: 9 });
  expect(actionsOf(await team.plan())).toEqual(actions);
});
