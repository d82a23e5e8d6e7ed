import { expect, test } from "vitest";
import { describeWith } from "../support/tools.ts";
import { startTeam, value } from "../team/team.ts";
import { drops, shows, useChromium } from "./browsing.ts";
import { served } from "./serving.ts";

const TWO_OF_DBA = `export default {
  name: "two-of-dba",
  beforeApply: ({ requireApprovals }) => requireApprovals({ count: 2, group: "dba" }),
};`;

const OBJECTION = "Take a <b>snapshot</b> first & ask 100% of us";

describeWith(["chromium", "providers"], "the review of a plan in a browser", () => {
  const tabsOn = useChromium();

  test("a group's approval is given and withdrawn, an applier cannot approve, and the plan is rejected", async () => {
    const { alice, sandbox } = await startTeam(value("db"));
    /** All share one checkout. */
    const as = (name: string) => {
      sandbox.env.PRAVO_CONFIG_DIR = sandbox.path(`${name}.config`);
      return alice;
    };
    const identify = async (name: string) => {
      await as(name).ok("id", "new", "--name", name, "--no-passphrase");
      return (await as(name).ok("id", "show")).trim();
    };
    const [bob, ci] = [await identify("bob"), await identify("ci")];
    await as("alice").ok("id", "new", "--name", "alice", "--no-passphrase");
    await alice.ok("seal", "init");
    await alice.ok("seal", "add", "bob", bob, "--role", "writer", "--group", "dba");
    await alice.ok("seal", "add", "ci", ci, "--role", "applier");
    sandbox.write("alice/policies/dba.js", TWO_OF_DBA);
    const id = await alice.store("--reason", "Add the database");

    const pipeline = await served(as("ci").start("serve"));
    const other = await (await tabsOn(pipeline.url))(pipeline.at(`/plans/${id}`));
    await shows(other.main, "the group dba has too few members");
    await other.button("Reject…").waitFor();
    expect(await other.button("Approve…").count()).toBe(0);
    const shown = await pipeline.get("plan", { id });
    expect((await pipeline.post("approve", shown)).status).toBe(403);

    // A change of members alone reaches the page.
    await as("alice").ok("seal", "add", "ci", ci, "--role", "writer", "--group", "dba");
    await shows(other.main, "Ask bob, ci.");

    const viewer = await served(as("bob").start("serve"));
    const { page, main, region, button } = await (await tabsOn(viewer.url))(viewer.at(`/plans/${id}`));
    await shows(main, "needs 2 approvals from dba");
    await button("Approve…").click();
    await button("Approve").click();
    await shows(main, "needs 1 approval from dba");
    await shows(main, "two-of-dba requires 2 approvals by the group dba, other than the author, and has 1");

    for (const act of ["unapprove", "reject"])
      expect((await viewer.post(act, { id, fingerprint: "other" }, { reason: "No" })).status).toBe(409);
    expect((await viewer.post("reject", shown)).status).toBe(400);

    // From here on, by keyboard alone.
    async function ask(label: string) {
      await page.getByRole("dialog").waitFor({ state: "detached" });
      await button(label).click({ trial: true });
      await button(label).press("Enter");
      await page.getByRole("dialog").waitFor();
    }
    await ask("Withdraw approval…");
    await page.keyboard.type("The backup failed");
    await page.keyboard.press("Enter");
    await drops(main, "approved by bob");
    await shows(main, "needs 2 approvals from dba");

    await ask("Reject…");
    await page.keyboard.press("Enter");
    expect(await button("Reject").isDisabled()).toBe(true);
    await page.keyboard.type(OBJECTION);
    await page.keyboard.press("Enter");
    for (const tab of [page, other.page]) {
      const rejection = tab.getByRole("note", { name: "Rejection" });
      await shows(rejection, "Rejected by bob");
      await shows(rejection, OBJECTION);
      expect(await tab.getByRole("button", { name: "…" }).count()).toBe(0);
    }
    expect(await as("alice").exits(5, "apply", id)).toContain(OBJECTION);

    await page.getByRole("navigation").getByRole("link", { name: "Plans" }).click();
    await shows(region("Closed"), `rejected by bob: ${OBJECTION}`);
    await page.getByRole("navigation").getByRole("link", { name: "Log" }).click();
    await shows(main, "plan rejected");
    const entries = (await main.getByRole("listitem").allInnerTexts()).join().replace(/\s+/g, " ");
    for (const entry of [
      `plan rejected ${id} ${OBJECTION} signed by bob`,
      `approval withdrawn ${id} The backup failed signed by bob`,
      "role changed ci, writer in dba signed by alice",
    ])
      expect(entries).toContain(entry);
  });
});
