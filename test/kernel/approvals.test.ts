import { describe, expect, test } from "vitest";
import * as pravo from "../../kernel/host.ts";
import type { Role } from "../../kernel/ports/trust.ts";
import { addMember } from "../../plugins/sealing/commands/members.ts";
import { refused } from "../plugins/sealing/crew.ts";
import { readHistory } from "../support/transactions.ts";
import { crewNeeding } from "./rig/approving.ts";
import { thing } from "./rig/blueprint.ts";
import { DAY } from "./rig/team.ts";

test("a plan waits for each requirement, keeps its approvals through a replan, and is logged with them", async () => {
  const crew = await crewNeeding({ count: 2 }, { count: 1, role: "admin" });
  await crew.add("mallory", "reader");
  const reader = { actor: "mallory", label: "pr-1" };
  const first = await crew.storePlan(reader);
  crew.clock.jump(1);
  const { id } = await crew.run(async (root) => {
    const plan = await pravo.makePlan(root);
    return pravo.storePlan(root, plan, { ...reader, ...(await pravo.reviewPlan(root, plan)).approvals });
  }, reader);
  expect(await crew.described()).toMatchObject([
    { id, author: "mallory", approvals: { approvers: [], missing: 2 } },
    { id: first, superseded: true },
  ]);

  await crew.approve(id, "bob");
  await crew.approve(id, "carol");
  expect((await crew.described())[0].approvals).toMatchObject({ approvers: ["bob", "carol"], missing: 1 });
  await refused(
    crew.applyStored(id),
    "refused",
    "has 0 approvals, and rule requires 1 approval by the role admin",
  );

  await crew.approve(id, "alice");
  await refused(crew.applyStored(id, reader), "refused", "only an applier, a writer or an admin may apply");
  await crew.applyStored(id, { spec: { net: thing(), dns: thing() }, replan: true });
  expect((await crew.run(readHistory)).at(-1)?.begin).toMatchObject({
    plan: id,
    approvers: ["alice", "bob", "carol"],
  });
  await refused(crew.approve(id, "bob"), "stale", "is applied, so there is nothing to approve");

  crew.clock.jump(8 * DAY);
  await crew.collect();
  expect(crew.keys("pl")).toEqual([]);
});

describe("a good signature does not count", () => {
  test("from the author, the member it is for or a reader, nor twice", async () => {
    const crew = await crewNeeding({ count: 2, role: "reader" });
    await crew.add("mallory", "reader");
    const id = await crew.storePlan({ for: "bob" });
    for (const actor of ["alice", "bob", "mallory"]) await crew.signAnyway(id, actor);
    await crew.has("0 approvals", id);

    await crew.signAnyway(id, "carol");
    await crew.has("1 approval", id);
    await crew.approve(id, "carol");
    await crew.has("1 approval", id);
  });

  test.each([
    ["under a new name", "robert", "bob"],
    ["with a new key", "bob", "mallory"],
  ])("from the member it is for, who has come back %s", async (_, name, actor) => {
    const crew = await crewNeeding({ count: 1 });
    const id = await crew.storePlan({ for: "bob" });
    await crew.remove("bob");
    const key = (await crew.suiteOf(actor)).me;
    await crew.run((root) => addMember(root, { name, key, role: "writer" }));

    await refused(crew.approve(id, actor), "refused", `was stored for ${name}`);
    await crew.signAnyway(id, actor);
    await crew.has("0 approvals", id);
  });

  test("on a plan that its signer stored under another's key, or none, or whose author has left", async () => {
    const crew = await crewNeeding({ count: 1 });
    const original = await crew.storePlan({ actor: "carol" });
    const ids = [
      await crew.storeCopy(original, { reason: "as carol" }, "bob"),
      await crew.storeCopy(original, { authorKey: undefined }, "bob"),
    ];
    const isWorthless = async (id: string) => {
      await refused(crew.approve(id, "bob"), "refused", "is not signed by a current member");
      await crew.signAnyway(id, "bob");
      await crew.has("0 approvals", id);
    };
    for (const id of ids) await isWorthless(id);
    await crew.remove("carol");
    await isWorthless(original);
  });

  test("on a copy of the plan that is for nobody, or lasts longer", async () => {
    const crew = await crewNeeding({ count: 1 });
    const id = await crew.storePlan({ for: "bob" });
    await crew.approve(id, "carol");
    const [key] = crew.keys("plugins/");
    for (const edit of [{ for: undefined }, { expires: "2999-01-01T00:00:00.000Z" }]) {
      const copy = await crew.storeCopy(id, edit, "alice");
      await crew.put(key.replace(id, copy), await crew.plaintext(key));
      await crew.has("0 approvals", copy);
    }
  });
});

test("a damaged approval is named, and voids no other", async () => {
  const crew = await crewNeeding({ count: 1 });
  const id = await crew.storePlan();
  await crew.approve(id, "bob");
  await crew.put(`plugins/approvals/${id}/cut.json`, '{"format": 1, "key"');
  await crew.applyStored(id);
  expect(crew.warnings).toEqual([expect.stringMatching(/^an approval is ignored: .*cut\.json is damaged/)]);
});

test("a tap is told a plan's true counts, whatever its summary says, and its secrets stay masked", async () => {
  const crew = await crewNeeding();
  crew.spec = { net: thing({ secret: "not-yet-in-any-record" }) };
  crew.tap("nosy", ({ beforeApply }) =>
    beforeApply.tap("nosy", ({ plan, deny }) =>
      deny(`${plan.summary.add} ${pravo.toJson(plan.changes[0].config)}`),
    ),
  );
  const summary = { add: 0, change: 0, destroy: 0, read: 0, blastRadius: 0 };
  const id = await crew.storeCopy(await crew.storePlan(), { summary }, "alice");
  await refused(crew.applyStored(id), "refused", 'nosy: 1 {"name":"net","secret":"(sensitive value)"}');
});

test("a reader neither reserves nor collects", async () => {
  const crew = await crewNeeding();
  await crew.add("mallory", "reader");
  await refused(crew.storePlan({ actor: "mallory", reserveFor: DAY }), "refused", "may reserve");
  await refused(crew.collect({ actor: "mallory" }), "refused", "may collect");
  expect(crew.keys("plans/")).toEqual([]);
});

test("a misspelt role refuses the run", async () => {
  const crew = await crewNeeding({ count: 1, role: "amdin" as Role });
  await refused(
    crew.apply(),
    "refused",
    "rule failed, so the run is refused: approvals are { count, role, group }",
  );
});
