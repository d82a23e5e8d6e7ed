import { expect, test } from "vitest";
import { acceptDrift, markedDrift, mask, showResource, type Address } from "../../kernel/host.ts";
import { thing } from "./rig/blueprint.ts";
import { Team } from "./rig/team.ts";

const NET = "net" as Address;

const shownBy = (team: Team) =>
  team.run(async (workspace) => {
    const marked = await markedDrift(workspace, await (await workspace.state()).snapshot(), NET);
    const rows = marked?.attributes.map(({ path, recorded, real }) => [...path, mask(recorded), mask(real)]);
    return { rows, fingerprint: marked?.fingerprint };
  });

const accept = (team: Team, shown?: string) =>
  team.run((workspace) => acceptDrift(workspace, [NET], { shown }));

async function drifted(found: object) {
  const team = await Team.applied({ net: thing({ size: 1, secret: "old" }) });
  team.cloud.tamper("net", found);
  await team.drift();
  return team;
}

test("a mark is told as the plan that left it told it", async () => {
  expect((await shownBy(await drifted({ size: 9, secret: "new", etag: "other" }))).rows).toEqual([
    ["secret", "(sensitive value)", "(sensitive value)"],
    ["size", 1, 9],
  ]);
});

test("a secret that only the plan knew stays hidden in what was found, and once that is accepted", async () => {
  const secret = "not-in-the-state-yet";
  const team = await Team.applied({ net: thing() });
  team.spec = { net: thing(), db: thing({ secret }) };
  team.cloud.tamper("net", { links: [`https://${secret}@db`] });
  expect(JSON.stringify(await team.drift())).not.toContain(secret);

  const { rows, fingerprint } = await shownBy(team);
  expect(rows).toEqual([["links", null, ["(sensitive value)"]]]);
  await accept(team, fingerprint);
  const { attributes } = await team.run((workspace) => showResource(workspace, NET));
  expect(mask(attributes)).toMatchObject({ links: ["(sensitive value)"] });
});

test.each([
  ["another value", { size: 10 }],
  ["another secret", { secret: "newer" }],
  ["a further attribute", { links: ["x"] }],
  ["no drift", { size: 1, secret: "old" }],
])("a read that finds %s than was shown accepts nothing", async (_, later) => {
  const team = await drifted({ size: 9, secret: "new" });
  const { fingerprint } = await shownBy(team);
  team.cloud.tamper("net", later);
  await expect(accept(team, fingerprint)).rejects.toMatchObject({ failure: "stale" });
  expect(team.notes()).toEqual([]);
});

test("a computed value that moves on beside the drift is no reason to refuse", async () => {
  const team = await drifted({ size: 9 });
  const { fingerprint } = await shownBy(team);
  team.cloud.tamper("net", { etag: "later" });
  await accept(team, fingerprint);
  expect(team.notes()).toEqual(["net: accepted size: 1 -> 9"]);
});

test("a loss is accepted only if a loss was shown", async () => {
  const team = await drifted({ size: 9 });
  const { fingerprint } = await shownBy(team);
  team.cloud.tamper("net", null);
  await expect(accept(team, fingerprint)).rejects.toMatchObject({ failure: "stale" });
  await accept(team, (await shownBy(team)).fingerprint);
  expect(team.notes()).toEqual(["net: accepted that it is reported gone by its provider"]);
});
