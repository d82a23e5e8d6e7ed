import { expect, test } from "vitest";
import { describeWith } from "../support/tools.ts";
import { copied, ended, startTeam, value } from "../team/team.ts";
import { shows, useChromium } from "./browsing.ts";
import { served } from "./serving.ts";

const MARKUP = "<img src=x onerror=alert(1)>";
/** Unless it is spelt out, this character reverses the text after it. */
const REVERSING = String.raw`"a\u202egnp.exe"`;

describeWith(["chromium", "providers"], "the viewer in a browser", () => {
  const tabsOn = useChromium();

  test("two overlapping plans appear, alice applies hers, and bob's turns stale", async () => {
    const { alice, bob } = await startTeam(
      value("port", 29999) + value(`"${MARKUP}"`, `"${MARKUP}"`) + value(REVERSING),
    );
    const viewer = await served(alice.start("serve", "--port", "0"));
    const open = await tabsOn(viewer.url);
    const list = await open(viewer.url.href);
    await shows(list.main, "No plan is waiting");
    await list.page.evaluate("window.isFirstLoad = true");

    const hers = await alice.store("--reason", "Reserve a port");
    bob.declare(value("port", 29998));
    const his = await bob.store("--reason", MARKUP);
    const row = (region: string, id: string) =>
      list.region(region).getByRole("listitem").filter({ hasText: id });
    await shows(row("Open", his), MARKUP);
    expect(await row("Open", hers).innerText()).toMatch(
      /pending\s+Reserve a port\s.*alice.*expires in 7 days/s,
    );
    const shared = list.region("Shared resources");
    expect(await shared.getByRole("rowheader").allInnerTexts()).toEqual(["port"]);
    expect(await shared.getByRole("img", { name: "create" }).count()).toBe(2);

    const other = await open(viewer.at(`/plans/${his}`));
    await shows(other.main, "main.cue changed");
    expect(await other.button("Apply…").isDisabled()).toBe(true);

    // From here on, by keyboard alone.
    const { page, main, region, button } = await open(viewer.url.href);
    await shows(main, "Reserve a port");
    for (const key of ["j", "j", "Enter"]) await page.keyboard.press(key);
    await shows(main, "The policies allow this plan");
    expect(page.url()).toBe(viewer.at(`/plans/${hers}`));
    await shows(region("Overlapping plans"), "also changes port");
    await shows(page.getByRole("article", { name: "port" }), "29999");
    await shows(page.getByRole("article", { name: MARKUP }).getByRole("table"), MARKUP);

    await button("Apply…").press("Enter");
    await shows(page.getByRole("dialog"), "3 to add");
    await page.keyboard.press("Enter");
    await page.getByRole("dialog").waitFor({ state: "detached" });
    expect(await viewer.get("run", { id: hers })).toBeNull();
    for (const key of ["Enter", "Tab", "Enter"]) await page.keyboard.press(key);
    await shows(region("Progress"), "Apply complete: 3 added");

    await shows(row("Closed", hers), /^applied$/);
    await shows(row("Closed", his), /^stale$/);
    await shows(other.main, "port changed in state (revision 1, plan expected 0)");
    expect(await other.button("Apply…").count()).toBe(0);
    expect(await list.page.evaluate("window.isFirstLoad")).toBe(true);
    const [logged] = (await bob.json("state", "log")).transactions;
    expect(logged).toMatchObject({ actor: "alice", plan: hers, reason: "Reserve a port" });

    await region("Changes").getByRole("link", { name: REVERSING }).click();
    await shows(region("History"), REVERSING);

    await page.getByRole("navigation").getByRole("link", { name: "Estate" }).click();
    await shows(main, "port");
    await page.keyboard.press("/");
    await page.keyboard.type("IMG onerror");
    await main.getByRole("link", { name: "port" }).waitFor({ state: "detached" });
    await page.reload();
    await main.getByRole("link", { name: MARKUP }).click();
    await page.reload();
    await shows(region("Attributes"), MARKUP);
    await shows(region("History"), "Reserve a port");
    for (const tab of [page, list.page, other.page]) expect(await tab.locator("main img").count()).toBe(0);

    const background = () => page.evaluate("getComputedStyle(document.body).backgroundColor");
    const light = await background();
    await page.emulateMedia({ colorScheme: "dark" });
    expect(await background()).not.toBe(light);

    viewer.child.kill("SIGINT");
    await ended(viewer, 0);
    await shows(main, "The viewer has stopped");
  });

  test("in a sealed state a plan is approved, and its apply outlives the tab", async () => {
    const estate = (input: number) => value("net", input) + value("web", "net.id") + copied("motd");
    const { alice, bob, sandbox, gate, world } = await startTeam(estate(1));
    const as = (member: typeof alice, name: string) => {
      sandbox.env.PRAVO_CONFIG_DIR = sandbox.path(`${name}.config`);
      return member;
    };
    sandbox.write("motd.source", "welcome");
    await alice.apply();
    await as(bob, "bob").ok("id", "new", "--name", "bob", "--no-passphrase");
    const key = (await bob.ok("id", "show")).trim();
    await as(alice, "alice").ok("id", "new", "--name", "alice", "--no-passphrase");
    await alice.ok("seal", "init");
    await alice.ok("seal", "add", "bob", key, "--role", "writer");
    for (const name of ["alice", "bob"]) {
      sandbox.write(`${name}/pravo.trust`, sandbox.read("alice/pravo.trust"));
      sandbox.write(
        `${name}/policies/wide.ts`,
        'import { blastRadius } from "pravo/policies";\nexport default blastRadius({ max: 1, approvals: 1 });',
      );
    }
    for (const member of [alice, bob]) member.declare(estate(2) + copied("slow", "net"));
    const slow = gate("slow");
    const id = await alice.store();

    const viewer = await served(as(bob, "bob").start("serve"));
    const open = await tabsOn(viewer.url);
    const { page, main, region, button } = await open(viewer.at(`/plans/${id}`));
    await shows(main, "requires 1 approval");
    expect(await button("Apply…").isDisabled()).toBe(true);
    await button("Approve…").click();
    await button("Approve").click();
    await shows(main, "approved by bob");
    await button("Apply…").click();
    await button("Apply").click();
    await slow.reached();
    await shows(region("Progress"), "1 of 2 steps done");
    await page.close();

    const graph = await open(viewer.at("/graph", { plan: id }));
    for (const name of [
      "net, std_value, update, claimed by bob",
      "web, std_value, affected",
      "slow, local_file, create",
    ])
      await graph.main.getByRole("link", { name }).waitFor();
    await graph.page.getByRole("link", { name: "Estate" }).click();
    await shows(graph.main, "bob is applying");
    slow.open();
    await graph.main.getByText("bob is applying").waitFor({ state: "detached" });
    expect(world()).toEqual(["motd", "slow"]);

    sandbox.write("world/motd", "edited by hand");
    await bob.exits(2, "drift");
    await shows(graph.main.getByRole("row", { name: "motd" }), "drifted");
    await graph.page.getByRole("link", { name: "Log" }).click();
    await shows(graph.main, "signed by bob · approved by bob");
  });
});
