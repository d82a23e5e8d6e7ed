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

/** The object repeats a secret that is in no record, and its mark is as earlier releases left it. */
async function markedWithoutEchoes() {
  const team = await Team.applied({ net: thing() });
  team.spec = { net: thing(), db: thing({ secret: "not-in-the-state-yet" }) };
  team.cloud.tamper("net", { size: 9, links: ["not-in-the-state-yet"] });
  await team.drift();
  const [key] = team.keys("marks/");
  await team.overwrite(key, JSON.stringify({ ...JSON.parse(team.text(key)), echoes: undefined }));
  return team;
}

test("a mark that nobody searched shows no value until a read, which turns no plan stale", async () => {
  const team = await markedWithoutEchoes();
  expect((await shownBy(team)).rows).toEqual([]);
  const id = await team.storePlan();
  await team.drift();
  expect((await shownBy(team)).rows).toEqual([
    ["links", null, ["(sensitive value)"]],
    ["size", null, 9],
  ]);
  expect(await team.status(id)).toBe("pending");
});

test("accepting a mark that nobody searched keeps the secret hidden in the record", async () => {
  const team = await markedWithoutEchoes();
  await accept(team);
  const { attributes } = await team.run((workspace) => showResource(workspace, NET));
  expect(mask(attributes)).toMatchObject({ size: 9, links: ["(sensitive value)"] });
});

test("a mark gains the echoes of a later run's secrets, and loses none", async () => {
  const secrets = ["the-first-secret", "the-second-secret"];
  const team = await Team.applied({ net: thing() });
  team.cloud.tamper("net", { links: secrets });
  for (const secret of secrets) {
    team.spec = { net: thing(), db: thing({ secret }) };
    await team.drift();
  }
  expect((await shownBy(team)).rows).toEqual([["links", null, ["(sensitive value)", "(sensitive value)"]]]);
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
