import { describe, expect, test } from "vitest";
import { reviewPlan, type HookSubjects } from "../../kernel/host.ts";
import { thing } from "./rig/blueprint.ts";
import { Team } from "./rig/team.ts";

const specOf = (zone: string) => ({ net: thing({ zone }), web: thing({ parent: "@net.id" }) });

function reviewing(team: Team, review: Parameters<HookSubjects["beforeApply"]["eachChange"]>[0]): Team {
  team.tap("guard", ({ beforeApply }) => beforeApply.tap("guard", ({ eachChange }) => eachChange(review)));
  return team;
}

describe("eachChange", () => {
  test("denies a change that the plan shows before any change is made", async () => {
    const team = reviewing(new Team(specOf("east")), ({ change, deny }) => {
      if (change.addr === "web") deny("no servers");
    });
    await expect(team.apply()).rejects.toMatchObject({
      failure: "refused",
      message: "web: refused by guard: no servers",
    });
    expect(team.cloud.changes).toEqual([]);
  });

  test("is asked again once an undecided value is known, just before the provider is called", async () => {
    const team = reviewing(new Team(specOf("east")), ({ change, deny, undecided }) => {
      if (change.unknown.includes("parent")) undecided();
      else if (JSON.stringify(change.config).includes("id-001")) deny("not in that network");
    });
    await expect(team.apply()).rejects.toThrow("web: refused by guard: not in that network");
    expect(team.warnings).toEqual([expect.stringMatching(/^web: undecided: guard/)]);
    expect([team.cloud.changes, team.record("web")]).toEqual([["create net"], undefined]);
  });

  test("denies a change that is undecided to the last", async () => {
    const team = reviewing(new Team(specOf("east")), ({ undecided }) => undecided());
    await expect(team.apply()).rejects.toThrow("net: refused by guard: it needs a value that is unknown");
    expect(team.cloud.changes).toEqual([]);
  });

  test("denies an undecided replace before anything is destroyed", async () => {
    const team = reviewing(await Team.applied(specOf("east")), ({ change, undecided }) => {
      if (change.unknown.includes("parent")) undecided();
    });
    await expect(team.apply({ spec: specOf("west") })).rejects.toThrow(
      "a replace destroys before that is known",
    );
    expect(team.cloud.changes).toHaveLength(2);
  });

  test("refuses the run if it throws, and is named", async () => {
    const team = reviewing(new Team(specOf("east")), () => Promise.reject(new Error("oops")));
    await expect(team.apply()).rejects.toMatchObject({
      failure: "refused",
      message: "guard failed, so the run is refused: oops",
    });
  });
});

test("a plan that lacks approvals can be kept, and is not applied", async () => {
  const team = new Team(specOf("east"));
  team.tap("pair", ({ beforeApply }) =>
    beforeApply.tap("pair", ({ requireApprovals }) => requireApprovals({ count: 2 })),
  );
  const lack = "this plan has 0 approvals, and pair requires 2 approvals by the role writer or higher";

  const plan = await team.plan();
  expect(await team.run((root) => reviewPlan(root, plan))).toMatchObject({
    warnings: [{ summary: lack }],
    denials: [],
  });
  await expect(team.applyStored(await team.storePlan())).rejects.toMatchObject({
    failure: "refused",
    message: lack,
  });
  expect(team.cloud.changes).toEqual([]);
});

test("a plugin's objects are in the state, apart from those of other plugins", async () => {
  const team = new Team();
  const listed: string[][] = [];
  for (const name of ["Audit", "audit"]) {
    team.tap(name, ({ beforePlan }) =>
      beforePlan.tapPromise(name, async ({ storage }) => {
        await storage(name).put("note", new Uint8Array(), "absent");
        listed.push((await storage(name).list("")).map(({ key }) => key));
      }),
    );
  }
  await team.plan();
  expect(listed).toEqual([["note"], ["note"]]);
  expect(team.keys("plugins/")).toEqual(["plugins/audit/note", "plugins/~41udit/note"]);
});
