import { describe, expect, test } from "vitest";
import * as pravo from "../../kernel/host.ts";
import { looksAlike } from "../../kernel/model/names.ts";
import { approvalStatus } from "../../kernel/verdict/requirements.ts";
import { leaveGroups } from "../../plugins/sealing/commands/members.ts";
import { refused, type Crew } from "../plugins/sealing/crew.ts";
import { crewNeeding } from "./rig/approving.ts";

const DBA = { groups: ["dba"] };
const chainFormat = (crew: Crew) => JSON.parse(crew.text("seal.json")).format;
const leave = (crew: Crew, name: string, group: string) =>
  crew.run((root) => leaveGroups(root, name, [group]));

describe("a group", () => {
  test("counts its own members' approvals, and says when it has too few", async () => {
    const crew = await crewNeeding({ count: 2, group: "dba" });
    expect(chainFormat(crew)).toBe(1);
    await crew.add("bob", "writer", DBA);
    await crew.add("alice", "admin", DBA);
    expect(chainFormat(crew)).toBe(2);
    const id = await crew.storePlan();
    await crew.approve(id, "bob");
    await crew.approve(id, "carol");
    await refused(
      crew.applyStored(id),
      "refused",
      "this plan has 1 approval from dba, and rule requires 2 approvals by the group dba; the group dba has too few members who may approve this plan: 1 of the 2 needed",
    );

    await crew.add("mallory", "writer", DBA);
    const { approvals } = await crew.run(async (root) =>
      pravo.previewPlan(root, await pravo.openStoredPlan(root, id)),
    );
    expect(approvals?.unmet).toEqual([
      { count: 2, role: "writer", group: "dba", by: "rule", missing: 1, candidates: ["mallory"] },
    ]);
    await crew.approve(id, "mallory");
    await crew.applyStored(id);
  });

  test("is kept through a change of role, has one spelling, and is left only by its members", async () => {
    const crew = await crewNeeding();
    await crew.add("bob", "writer", { groups: ["sre", "dba", "sre"] });
    const { members } = await crew.add("bob", "admin");
    expect(members[1]).toMatchObject({ name: "bob", role: "admin", groups: ["dba", "sre"] });
    await refused(crew.add("carol", "writer", { groups: ["DBA"] }), "failed", "could be taken for dba");
    await refused(crew.add("carol", "writer", { groups: ["a,b"] }), "failed", "cannot name a group");
    await refused(leave(crew, "bob", ""), "failed", 'bob is not in the group ""');
    await refused(crew.add("bob", "writer", { actor: "carol", ...DBA }), "refused", "only an admin");
    await leave(crew, "bob", "dba");
    expect((await leave(crew, "bob", "dba")).members[1].groups).toEqual(["sre"]);
  });

  test("adds to the approvals that are missing, unless it shares a member with another", () => {
    const member = (name: string, ...groups: string[]) => ({
      name,
      key: name,
      role: "writer" as const,
      groups,
    });
    const required = ["dba", "sec"].map((group) => ({
      count: 1,
      role: "writer" as const,
      group,
      by: "rule",
    }));
    expect(approvalStatus([], required, [member("a", "dba"), member("b", "sec")]).missing).toBe(2);
    expect(approvalStatus([], required, [member("a", "dba", "sec")]).missing).toBe(1);
  });
});

test("an applier applies, and nothing that it signs counts, even once it is a writer", async () => {
  const crew = await crewNeeding({ count: 1, role: "reader" });
  await crew.add("mallory", "applier");
  expect(chainFormat(crew)).toBe(2);
  const id = await crew.storePlan();
  await refused(
    crew.approve(id, "mallory"),
    "refused",
    "mallory is an applier of this state, and only a writer or an admin",
  );
  await crew.signAnyway(id, "mallory", "2999-01-01T00:00:00.000Z");
  await crew.has("0 approvals", id);

  const other = await crew.storePlan({ label: "other" });
  await crew.approve(other, "bob");
  await crew.add("mallory", "writer");
  await crew.has("0 approvals", id);
  await crew.add("mallory", "applier");
  await crew.applyStored(other, { actor: "mallory" });
  expect(await crew.problems()).toEqual([]);
});

describe("an approval does not revive", () => {
  test.each([
    ["its member is removed and added", {}, (crew) => crew.remove("bob")],
    ["a writer is lowered and raised", {}, (crew) => crew.add("bob", "applier")],
    ["an admin is lowered and raised", { role: "admin" }, (crew) => crew.add("bob", "writer")],
    ["a group is left and rejoined", { group: "dba" }, (crew) => leave(crew, "bob", "dba")],
  ] as const)("when %s, until it is given again", async (_, rule, lose) => {
    const crew = await crewNeeding({ count: 1, ...rule });
    const appoint = () => crew.add("bob", "admin", "group" in rule ? DBA : {});
    await appoint();
    const id = await crew.storePlan();
    await crew.approve(id, "bob");
    await lose(crew);
    await appoint();
    await refused(crew.applyStored(id), "refused", "this plan has 0 approvals");
    expect(chainFormat(crew)).toBe(2);

    expect(await crew.approve(id, "bob")).toMatchObject({ isNew: true });
    await crew.applyStored(id);
  });

  test("if the first release gave it, whose approvals count after a return as ever", async () => {
    const crew = await crewNeeding({ count: 1 });
    await crew.remove("bob");
    await crew.add("bob", "writer");
    expect(chainFormat(crew)).toBe(1);
    // The chain goes by the real clock.
    crew.clock.now = Date.now() + 1;
    const id = await crew.storePlan();
    await crew.signAnyway(id, "bob");
    expect((await crew.described())[0].approvals.approvers).toEqual(["bob"]);
    await crew.remove("bob");
    await crew.add("bob", "writer");
    await crew.has("0 approvals", id);
  });

  test("and loses nothing when its member gains a role, or leaves another group", async () => {
    const crew = await crewNeeding({ count: 1, role: "admin", group: "dba" });
    await crew.add("bob", "writer", { groups: ["sre"] });
    const id = await crew.storePlan();
    await crew.approve(id, "bob");
    await crew.add("bob", "admin", DBA);
    await leave(crew, "bob", "sre");
    expect(await crew.approve(id, "bob")).toMatchObject({ isNew: false });
    await crew.applyStored(id);
  });
});

describe("--for", () => {
  test("takes a stranger, who cannot approve after joining, and any spelling of a member", async () => {
    const crew = await crewNeeding({ count: 1 });
    const [forStranger, forBob] = [
      await crew.storePlan({ for: "Mallory" }),
      await crew.storePlan({ for: "@Bob" }),
    ];
    await crew.add("mallory", "writer");
    await refused(crew.approve(forStranger, "mallory"), "refused", "was stored for mallory");
    await crew.signAnyway(forStranger, "mallory");
    await crew.has("0 approvals", forStranger);
    await refused(crew.approve(forBob, "bob"), "refused", "was stored for bob");

    await crew.run((root) => pravo.prepareToStore(root, { for: "dependabot[bot]" }));
    await crew.run((root) => pravo.prepareToStore(root, { for: "carl" }));
    expect(crew.warnings).toEqual([expect.stringContaining("--for names carl, who is not a member")]);
  });

  test.each([
    ["bob", "BOB", true],
    ["bob", " bob\r", true],
    ["bob", "b\u043eb", true],
    ["bob", "ｂｏｂ", true],
    ["bob", "bo\u200bb", true],
    ["jose.garcia", "José García", true],
    ["Иван", "иван", true],
    ["bob", "rob", false],
    ["dev1", "dev2", false],
    ["राम", "रमा", false],
    ["--", "..", false],
  ])("takes %s for %s: %s", (a, b, isAlike) => expect(looksAlike(a, b)).toBe(isAlike));
});
