import { expect, test } from "vitest";
import * as pravo from "../../kernel/host.ts";
import { addresses as hcl } from "../../plugins/terraform/spec/addresses.ts";
import { thing } from "./rig/blueprint.ts";
import { addresses, Team } from "./rig/team.ts";

const ESTATE = addresses(
  "aws_instance.web",
  "aws_instance.worker[0]",
  'module.app["eu"].aws_vpc.main',
  "module.network.aws_subnet.private",
  '"vpc-main"',
);

test.each([
  ["aws_instance.wbe", "aws_instance.web"],
  ["aws_intsance.web", "aws_instance.web"],
  ["aws_instance.Web", "aws_instance.web"],
  ["web", "aws_instance.web"],
  ["aws_vpc.main", 'module.app["eu"].aws_vpc.main'],
  ["module.app.aws_vpc.main", 'module.app["eu"].aws_vpc.main'],
  ["module.netwrok", "module.network"],
  ['aws_vpc."vpc-main"', '"vpc-main"'],
  ["vpc_main", '"vpc-main"'],
  // The type in common makes them no nearer.
  ["aws_instance.db", undefined],
  ["aws_instance.worker[7]", undefined],
  // A type alone is no group.
  ["aws_instanc", undefined],
])("%s may mean %s", (typed, meant) => {
  expect(pravo.suggestAddress(typed, ESTATE, hcl)).toBe(meant && `Did you mean ${meant}?`);
});

test("each operation that takes an address guesses at one that names nothing", async () => {
  const specOf = (size) => ({ network: thing({ size }), "web.front": thing({ size }) });
  const team = await Team.applied(specOf(1));
  team.spec = specOf(2);
  const [one, group] = addresses("netwrok", "wbe");
  const guesses = (attempt, meant) =>
    expect(attempt).rejects.toMatchObject({ diagnostics: [{ next: `Did you mean ${meant}?` }] });

  await guesses(
    team.run((workspace) => pravo.showResource(workspace, one)),
    "network",
  );
  await guesses(
    team.run((workspace) => pravo.readRevisions(workspace, one, { limit: 1 })),
    "network",
  );
  await guesses(
    team.run((workspace) => pravo.acceptDrift(workspace, [one])),
    "network",
  );
  await guesses(
    team.run((workspace) => pravo.forget(workspace, [group])),
    "web",
  );
  for (const flag of ["target", "exclude", "replace"])
    await guesses(
      team.run((workspace) => pravo.makePlan(workspace, { [flag]: [group] })),
      "web",
    );

  const id = await team.storePlan();
  await guesses(team.applyStored(id, { only: [group] }), "web");
  const slip = `plan-${id[5] === "0" ? "1" : "0"}${id.slice(6, 11)}`;
  await guesses(team.applyStored(slip), id);
});
