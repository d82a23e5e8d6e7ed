import { describe, expect, test } from "vitest";
import { thing } from "./rig/blueprint.ts";
import { Tangle } from "./rig/tangle.ts";
import { actionsOf, Team } from "./rig/team.ts";

const ADMIN = {
  addr: "role",
  attributes: [{ path: "members", recorded: [], real: ["admin"] }],
  left_as_is: ["members"],
};

async function drifted(rest = {}) {
  const team = await Team.applied({ role: thing({ size: 1 }), ...rest }, new Tangle());
  team.cloud.attach("role", "admin");
  expect((await team.drift()).drifted).toMatchObject([ADMIN]);
  return team;
}

describe("a drift that an apply would leave as it is", () => {
  test.each([
    ["changes nothing", { role: thing({ size: 1 }) }],
    ["is unrelated", { role: thing({ size: 1 }), other: thing() }],
    ["updates another attribute", { role: thing({ size: 2 }) }],
    ["rewrites the record", { role: thing({ size: 1 }, { lifecycle: { preventDestroy: true } }) }],
    ["moves it", { site: thing({ name: "role", size: 1 }, { from: "role" }) }],
    ["moves and updates it", { site: thing({ name: "role", size: 2 }, { from: "role" }) }],
  ])("outlasts an apply that %s", async (_, spec) => {
    const team = await drifted();
    team.spec = spec;
    await team.apply();

    const addr = Object.keys(spec)[0];
    expect((await team.plan({ refresh: "false" })).drift).toMatchObject([{ address: addr }]);
    expect(await team.drift()).toMatchObject({ drifted: [{ ...ADMIN, addr }], pending_changes: 0 });
    team.cloud.detach("role", "admin");
    expect((await team.drift()).drifted).toEqual([]);
  });

  test("stays when the spec is edited to match another drift of the same object", async () => {
    const team = await drifted();
    team.cloud.tamper("role", { size: 9 });
    team.spec = { role: thing({ size: 9 }) };
    await team.apply();
    expect((await team.drift()).drifted).toMatchObject([ADMIN]);
  });

  test("ends when the spec is edited to match it", async () => {
    const team = await drifted();
    team.spec = { role: thing({ size: 1, members: ["admin"] }) };
    await team.apply();
    expect([(await team.drift()).drifted, team.cloud.changes]).toEqual([[], ["create role"]]);
  });

  test("is what its readers see", async () => {
    const team = await drifted({ audit: thing({ links: "@role.members" }) });
    await team.apply();
    expect(team.cloud.named("audit")).toMatchObject([{ links: ["admin"] }]);
    expect(await team.drift()).toMatchObject({ drifted: [ADMIN], pending_changes: 0 });
  });
});

describe("drift accept", () => {
  test("ends one drift and leaves another, and the log says what and who", async () => {
    const team = await drifted({ user: thing() });
    team.cloud.attach("user", "keys");
    await team.accept("role");

    expect((await team.drift()).drifted.map(({ addr }) => addr)).toEqual(["user"]);
    expect(team.notes()).toEqual(['role: accepted members: [] -> ["admin"]']);
    expect([team.record("role")?.changed?.actor, await team.problems()]).toEqual(["alice", []]);
  });

  test("of a value that the spec sets leaves the change pending, and logs no secret", async () => {
    const team = await Team.applied({ role: thing({ secret: "first" }) });
    team.cloud.tamper("role", { secret: "second" });
    expect((await team.accept("role")).pending).toEqual(["role"]);

    expect(actionsOf(await team.plan({ refresh: "false" }))).toEqual(["update role"]);
    expect(await team.drift()).toMatchObject({ drifted: [], pending_changes: 1 });
    expect(team.notes().join()).not.toMatch(/first|second/);
  });

  test("of a loss leaves the create pending", async () => {
    const team = await Team.applied({ role: thing() });
    team.cloud.tamper("role", null);
    await team.accept("role");
    expect(await team.drift()).toMatchObject({ drifted: [], summary: { add: 1 } });
  });

  test("writes no transaction where nothing has drifted, and refuses an unknown address", async () => {
    const team = await Team.applied({ role: thing() });
    expect(await team.accept("role")).toEqual({ accepted: [], pending: [] });
    await expect(team.accept("rôle")).rejects.toThrow("the state holds no resource rôle");
    expect(team.keys("log/")).toHaveLength(2);
  });
});
