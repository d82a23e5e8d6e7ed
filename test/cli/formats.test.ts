import { cpSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Sandbox } from "../support/cli.ts";
import { projectRoot } from "../support/tools.ts";

// The fixture is what users have on disk. Never write it again: add one beside it for a new version.
test("a root with a state and plans of version 1 opens whole", async () => {
  const root = new Sandbox();
  cpSync(join(projectRoot, "test/fixtures/root-v1"), root.dir, { recursive: true });

  expect(await root.json("state", "verify")).toMatchObject({ ok: true, records: 22 });
  expect(await root.ok("output", "big", "--raw")).toBe("9007199254740993");
  expect((await root.json("state", "show", "the-secret")).attributes.output).toBe("(sensitive value)");

  const plan = await root.json("plan", "--refresh=false");
  expect(plan.changes.map(({ addr, action }) => `${action} ${addr}`)).toEqual([
    "delete early",
    "create note",
  ]);
  expect(plan.stats).toMatchObject({ planned: 1, skipped: 16 });

  const { recovered } = await root.json("state", "recover");
  expect(recovered).toMatchObject([
    { addr: "lost", outcome: "dismissed" },
    { addr: "slow", outcome: "adopted" },
  ]);

  const { plans } = await root.json("plan", "list");
  expect(plans).toMatchObject([
    { status: "partial" },
    { status: "pending", reserved_until: expect.any(String) },
  ]);
  for (const saved of [...plans.map(({ id }) => id), "saved.plan"]) {
    expect(await root.ok("apply", saved)).toContain("Resources: 1 added, 0 changed, 0 destroyed");
  }
  expect(root.read("note.txt")).toBe("9007199254740993\n");
});

test("a folder's memory of version 1 vouches for records from before there were trails", async () => {
  const root = new Sandbox();
  cpSync(join(projectRoot, "test/fixtures/root-v1"), root.dir, { recursive: true });
  cpSync(join(projectRoot, "test/fixtures/checkout-v1"), root.path(".pravo"), { recursive: true });
  root.edit("main.cue", "list.Range(0, 14, 1)", "list.Range(0, 13, 1)");

  expect((await root.json("plan", "--refresh=false")).undoes).toMatchObject([
    { addr: "early", behind: null },
    { addr: "many[13]", behind: false },
  ]);
});
