import { describe, expect, test } from "vitest";
import { pullState, pushState, reviewPlan } from "../../kernel/host.ts";
import { thing } from "./rig/blueprint.ts";
import { Team } from "./rig/team.ts";

describe("a name is taken only once it is free", () => {
  test("by a renamed resource, though a dependent must be updated", async () => {
    const team = await Team.applied({ old: thing({ name: "net" }), web: thing({ links: ["@old.id"] }) });
    team.spec = { fresh: thing({ name: "net" }), web: thing({ links: ["@fresh.id"] }) };
    await team.apply({ parallelism: 1 });
    expect(team.cloud.changes.slice(2)).toEqual(["delete net", "create net", "update web"]);
  });

  test("by a replacement", async () => {
    const team = await Team.applied({ a: thing({ zone: "1" }), z: thing() });
    team.spec = { a: thing({ name: "z", zone: "2" }) };
    await team.apply({ parallelism: 1 });
    expect(team.cloud.changes.slice(2)).toEqual(["delete a", "delete z", "create z"]);
  });

  test("while another name lets the dependent move over first", async () => {
    const team = await Team.applied({ old: thing(), web: thing({ links: ["@old.id"] }) });
    team.spec = { fresh: thing(), web: thing({ links: ["@fresh.id"] }) };
    await team.apply({ parallelism: 1 });
    expect(team.cloud.changes.slice(2)).toEqual(["create fresh", "update web", "delete old"]);
  });
});

describe("prevent_destroy", () => {
  const guarded = { db: thing({}, { lifecycle: { preventDestroy: true } }) };

  test("makes an earlier plan to destroy stale", async () => {
    const team = await Team.applied({ db: thing() });
    const id = await team.storePlan({ destroy: true });
    await team.apply({ spec: guarded });
    await expect(team.applyStored(id)).rejects.toMatchObject({ failure: "stale" });
  });

  test("keeps the record of an object that only seems gone", async () => {
    const team = await Team.applied(guarded);
    team.cloud.tamper("db", null);
    await expect(team.apply({ destroy: true })).rejects.toThrow(
      "would forget it, but it has prevent_destroy",
    );
    expect(team.record("db")?.resource).not.toBeNull();
  });
});

test("a replace that needs an undecided change is denied before it destroys", async () => {
  const team = await Team.applied({ db: thing({ parent: "none" }) });
  team.spec = { net: thing(), db: thing({ parent: "@net.id" }) };
  team.tap("guard", ({ beforeApply }) =>
    beforeApply.tap("guard", ({ eachChange }) =>
      eachChange(({ change, undecided }) => void (change.addr === "net" && undecided())),
    ),
  );
  const plan = await team.plan();
  expect((await team.run((root) => reviewPlan(root, plan))).denials).toMatchObject([{ address: "db" }]);
  await expect(team.apply()).rejects.toMatchObject({ failure: "refused" });
  expect(team.cloud.changes).toEqual(["create db"]);
});

test("pushing an earlier copy keeps what a plugin has stored since", async () => {
  const team = await Team.applied({ db: thing() });
  const store = (text: string) =>
    team.run(async (root) => {
      const storage = await root.storageOf("rules");
      await storage.put(
        "list",
        new TextEncoder().encode(text),
        (await storage.get("list"))?.version ?? "absent",
      );
    });
  await store("one");
  await team.run((root) => pullState(root, "backup"));
  await store("two");
  await team.run((root) => pushState(root, "backup"));
  expect(team.text("plugins/rules/list")).toBe("two");
  expect(team.warnings).toEqual([expect.stringContaining("plugins/rules/list differs")]);
});

describe("a write-only value", () => {
  const spec = { db: thing({ password: "open-sesame" }) };

  test("is in no stored plan and no record, even if the provider's result holds it", async () => {
    const team = new Team(spec);
    const [plan, apply] = [team.cloud.plan.bind(team.cloud), team.cloud.apply.bind(team.cloud)];
    team.cloud.plan = (call) => plan({ ...call, config: { ...call.config, password: null } });
    team.cloud.apply = (call) => apply({ ...call, proposal: { ...call.proposal, after: call.config } });
    await team.applyStored(await team.storePlan());
    expect(team.cloud.named("db")).toMatchObject([{ password: "open-sesame" }]);
    expect(team.keys().filter((key) => team.text(key).includes("open-sesame"))).toEqual([]);
  });

  test("that a provider plans to keep is refused", async () => {
    await expect(new Team(spec).plan()).rejects.toThrow("plans to keep password, which is write-only");
  });
});
