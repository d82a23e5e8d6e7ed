import { cpSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Sandbox } from "../support/cli.ts";
import { describeWith, projectRoot } from "../support/tools.ts";
import { useMinio } from "../team/bucket.ts";
import { ended } from "../team/team.ts";
import { walkThrough } from "../transcripts/pages.ts";

describeWith(["minio"], "on MinIO", () => {
  const minio = useMinio();

  test("two of dba bind a delete, and a plan is rejected, as the manual has it", async () => {
    const { state, env } = await minio.bucket();
    await walkThrough(["approval-groups.md", "rejecting.md"], `state: ${JSON.stringify(state)}`, env, {
      after: [
        "$ as alice seal remove dave --group dba > /dev/null",
        "$ as ci state log | sed 's/ (nacl:[^)]*)//' > log",
        "$ grep -A 4 '^  required' log",
        "  required: 2 approvals by the group dba, by policy databases",
        "  approved by: alice, carol, dave",
        "    alice, admin, <time>",
        "    carol, writer in dba, <time>",
        "    dave, writer in dba, <time>",
        "$ grep -A 1 'groups changed' log",
        "<time>  alice  groups changed",
        "  member:  dave, writer",
        "$ as ci state verify > /dev/null",
      ].join("\n"),
    });
  }, 300_000);
});

test("a plan of an unsealed HCL root is rejected, and the reason stays text", async () => {
  const reason = "**no** <b>\u001b[31m\nnever";
  const root = new Sandbox({ "main.tf": 'resource "terraform_data" "a" {}\n' });
  await root.ok("init");
  await root.ok("apply", "--auto-approve");
  const { id } = await root.json("plan", "--destroy", "--store", "--label", "pr-1");
  expect(await ended(root.start("plan", "reject", id), 1)).toContain("a rejection needs a reason");
  expect(await ended(root.start("plan", "unapprove", id), 1)).toContain("this state is not sealed");

  const rejection = { by: "bob", reason };
  expect(await root.json("plan", "reject", id, "--actor", "bob", "--reason", reason)).toMatchObject({
    id,
    rejection,
  });
  expect(await root.json("plan", "show", id)).toMatchObject({ status: "rejected", rejection });
  expect((await root.json("state", "log")).acts).toMatchObject([
    { action: "plan rejected", plan: id, reason },
  ]);
  expect(await root.ok("plan", "list", "--all")).toContain(
    "rejected by bob just now: **no** <b>\\u001b[31m\\nnever",
  );
  expect(await root.ok("plan", "show", id, "--markdown")).toContain(
    "**Rejected:** this plan cannot be applied.",
  );
  expect(await ended(root.start("apply", "--label", "pr-1", "--replan"), 5)).toContain("was rejected by bob");
}, 120_000);

// What a format wrote must be read for ever, so the fixture is never written again.
test("groups, an applier, a withdrawal and a rejection of format 2 are read, with or without the cache", async () => {
  const root = new Sandbox();
  cpSync(join(projectRoot, "test/fixtures/objected-v2"), root.dir, { recursive: true });
  root.env.PRAVO_IDENTITY = root.path("ci.json");
  expect((await root.json("seal", "status")).members).toMatchObject([
    { name: "alice", role: "admin" },
    { name: "ci", role: "applier" },
    { name: "carol", groups: ["dba"] },
    { name: "dave", groups: ["dba", "sre"] },
  ]);
  // Dave has withdrawn his approval, which was then put back.
  const plans = [
    { label: "rejected", status: "rejected", rejection: { by: "carol", reason: "No" } },
    {
      label: "waiting",
      approvals: { approvers: ["carol"], unmet: [{ group: "dba", candidates: ["dave"] }] },
    },
  ];
  expect((await root.json("plan", "list", "--all")).plans).toMatchObject(plans);
  rmSync(root.path("state/cache"), { recursive: true });
  expect((await root.json("plan", "list", "--all")).plans).toMatchObject(plans);
  await root.ok("state", "verify");
}, 120_000);
