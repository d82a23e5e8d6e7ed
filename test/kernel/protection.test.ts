import { describe, expect, test } from "vitest";
import { planMarkdown } from "../../bin/render/markdown/plan.ts";
import { planLines } from "../../bin/render/plan.ts";
import { planRows } from "../../bin/render/stored-plans.ts";
import { CUE } from "../../bin/render/values.ts";
import { textOf } from "../../bin/terminal/screen.ts";
import * as pravo from "../../kernel/host.ts";
import { planDetail } from "../../bin/viewer/views/plan.ts";
import { output, thing } from "./rig/blueprint.ts";
import { Team } from "./rig/team.ts";

const MASKED = { showSensitive: false, notation: CUE };
const guard = (preventDestroy: boolean) => ({ lifecycle: { preventDestroy } });
const NO_APPROVALS = { approvers: [], required: [], unmet: [], missing: 0 };

/** A stored plan in each of its forms. */
async function formsOf(team: Team, id: string) {
  const examined = await team.run(async (root) =>
    pravo.examinePlan(root, await pravo.openStoredPlan(root, id)),
  );
  const { plan } = examined;
  return {
    terminal: planLines(plan, [], MASKED).map(textOf).join("\n"),
    markdown: planMarkdown({ plan }, MASKED).join("\n"),
    json: pravo.planDocument(plan, MASKED),
    row: planRows([{ ...(await team.listed(id)), approvals: NO_APPROVALS }], team.clock.now).join(),
    viewer: planDetail(
      { ...examined, txns: [] },
      undefined,
      { histories: [], running: new Set() },
      new URLSearchParams(),
    ),
  };
}

describe("prevent_destroy", () => {
  test.each([
    ["lifted", "unprotect", { db: thing({}, guard(false)) }],
    ["lifted", "update", { db: thing({ size: 2 }, guard(false)) }],
    ["lifted", "replace", { db: thing({ zone: "b" }, guard(false)) }],
    ["lifted", "move", { store: thing({ name: "db" }, { from: "db", ...guard(false) }) }],
    ["added", "protect", { db: thing({}, guard(true)) }],
    ["added", "update", { db: thing({ size: 2 }, guard(true)) }],
    ["added", "move", { store: thing({ name: "db" }, { from: "db", ...guard(true) }) }],
    ["added", "import", { found: thing({}, { import: "x", ...guard(true) }) }],
    ["added", "create", { web: thing({}, guard(true)) }],
  ])("is shown as %s with the action %s, judged and applied", async (protection, action, spec) => {
    const isLifted = protection === "lifted";
    const team = await Team.applied({ db: thing({}, guard(isLifted)) });
    team.cloud.objects.set("x", { ...team.cloud.named("db")[0], name: "found", id: "x" });
    team.spec = action === "import" || action === "create" ? { ...team.spec, ...spec } : spec;
    const [addr] = Object.keys(spec);
    const id = await team.storePlan();

    const { terminal, markdown, json, row, viewer } = await formsOf(team, id);
    const change = { addr, action, prevent_destroy: protection };
    for (const text of [terminal, markdown]) {
      expect(text).toContain(`prevent_destroy is ${protection}`);
      expect(text).toContain(isLifted ? "1 to unprotect." : "1 to protect.");
    }
    expect(json.changes).toMatchObject([change]);
    expect(row).toContain(
      isLifted ? `lifts prevent_destroy from ${addr}` : `adds prevent_destroy to ${addr}`,
    );
    expect(viewer).toMatchObject({
      changes: { items: [{ addr, action, protection }] },
      counts: { protect: Number(!isLifted), unprotect: Number(isLifted) },
      unprotects: isLifted ? [addr] : [],
    });

    const judged = [];
    team.tap("judge", ({ beforeApply }) =>
      beforeApply.tap("judge", ({ eachChange }) => eachChange(({ change }) => void judged.push(change))),
    );
    await team.applyStored(id);
    expect(judged[0]).toMatchObject(change);
    expect(team.record(addr).resource.preventDestroy).toBe(isLifted ? undefined : true);
    expect(await team.status(id)).toBe("applied");
    expect((await team.plan()).changes).toEqual([]);
  });

  test("is no change where it stays as it is, declared or not", async () => {
    const team = await Team.applied({ db: thing({}, guard(true)), web: thing() });
    const plan = await team.plan({ spec: { db: thing(), web: thing({}, guard(false)) } });
    expect(pravo.hasVisibleChanges(plan)).toBe(false);
  });
});

describe("a plan of outputs alone", () => {
  const specOf = (value: string, size = 1) => ({ db: thing({ size }), where: output(value) });

  test("is worth storing only if it needs approvals, and is then listed and applied once", async () => {
    const team = await Team.applied(specOf("@db.name"));
    const required = [{ count: 1, role: "writer", by: "policy" }] as const;
    expect(pravo.isWorthStoring(await team.plan(), { required })).toBe(false);
    team.spec = specOf("@db.id");
    expect(pravo.isWorthStoring(await team.plan(), {})).toBe(false);
    expect(pravo.isWorthStoring(await team.plan(), { required })).toBe(true);

    const id = await team.storePlan();
    const { row, viewer } = await formsOf(team, id);
    expect(row).toMatch(/pending .* changes the output where/);
    expect(viewer).toMatchObject({ counts: { outputs: 1 }, outputs: [{ path: "where" }] });
    await team.applyStored(id);
    expect(await team.status(id)).toBe("applied");
    expect((await team.plan()).outputs).toEqual([]);
  });

  test.each([
    ["the output where changed in state", specOf("@db.etag")],
    ["db changed in state (revision 2, plan expected 1)", specOf("@db.name", 2)],
  ])("is stale once %s", async (conflict, spec) => {
    const team = await Team.applied(specOf("@db.name"));
    team.spec = specOf("@db.id");
    const id = await team.storePlan();
    await team.apply({ spec });
    expect(await team.listed(id)).toMatchObject({ status: "stale", conflicts: [conflict] });
    await expect(team.applyStored(id)).rejects.toMatchObject({ diagnostics: [{ detail: `- ${conflict}` }] });
  });
});

test("a plan names what it forgets", async () => {
  const team = await Team.applied({ db: thing() });
  team.cloud.tamper("db", null);
  team.spec = {};
  const { terminal, json, viewer } = await formsOf(team, await team.storePlan());
  expect(terminal).toContain("db: reported gone by its provider; its record will be removed");
  expect(json.forgotten).toEqual(["db"]);
  expect(viewer.warnings).toContainEqual({ summary: "db: its record will be removed" });
});
