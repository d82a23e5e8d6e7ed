import { cpSync, renameSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Sandbox } from "../support/cli.ts";
import { describeWith, projectRoot } from "../support/tools.ts";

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

describeWith(["providers"], "a state of version 1 with echoes of a short secret", () => {
  test("is masked as it is read, plans nothing, and stays masked as it is written on", async () => {
    const root = new Sandbox({}, { PW: "zq7x" });
    cpSync(join(projectRoot, "test/fixtures/echoes-v1"), root.dir, { recursive: true });
    renameSync(root.path("state"), root.path("pravo.state"));
    await root.ok("init");
    async function expectMaskedAndSkipped() {
      expect(await root.ok("plan", "--detailed-exitcode")).toContain("planned 0 of");
      for (const command of ["state show pet", "eval", "plan --destroy"])
        expect(await root.ok(...command.split(" "))).not.toContain("zq7x");
      const mask = "(sensitive value)";
      expect(await root.json("output", "name")).toEqual({ id: mask, copied: mask, plain: "open" });
    }
    await expectMaskedAndSkipped();
    expect((await root.json("output", "name", "--show-sensitive")).id).toBe("zq7x-accurate-raven");

    root.edit("main.cue", "other:", "more: $std.#Resource.std_value & {input: 1}\nother:");
    expect(await root.ok("apply", "--auto-approve")).not.toContain("zq7x");
    root.edit("main.cue", "{prefix: pw.value}", "{prefix: pw.value, $lifecycle: prevent_destroy: false}");
    expect(await root.ok("apply", "--auto-approve")).not.toContain("zq7x");
    expect(JSON.parse(root.read("pravo.state/resources/pet.json")).format).toBe(2);
    await expectMaskedAndSkipped();

    const full = await root.ok("plan", "--full", "--out", "full.plan");
    expect(full + (await root.ok("apply", "full.plan"))).not.toContain("zq7x");
    expect(await root.ok("plan", "--detailed-exitcode")).toContain("planned 0 of");
    expect(await root.json("state", "verify")).toMatchObject({ ok: true });
  });
});
