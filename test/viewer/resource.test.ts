import { expect, test } from "vitest";
import { describeWith } from "../support/tools.ts";
import { copied, ended, startTeam, value } from "../team/team.ts";
import { drops, shows, useChromium } from "./browsing.ts";
import { served } from "./serving.ts";

const SECRETS = { OLD: "old-secret-4f1d", NEW: "new-secret-9b7c", FOUND: "typed-by-hand-22aa" };

const file = (label: string, name: string, content: string) =>
  `${label}: $std.#Resource.std_file & {path: "../${name}", content: ${content}}\n`;
const secret = (variable: string) => `secret: pravo.#SecretEnv & {name: "${variable}"}\n`;

describeWith(["chromium", "providers"], "a resource in a browser", () => {
  const tabsOn = useChromium();

  test("it is listed while it is created, and its drift is shown and accepted", async () => {
    const estate =
      secret("OLD") +
      file("web: conf", "conf", '"port 443"') +
      file("web: key", "key", "secret.value") +
      copied("motd");
    const { alice, sandbox, gate } = await startTeam(estate);
    Object.assign(sandbox.env, SECRETS);
    const slow = gate("motd");
    const applying = alice.startApply();
    await slow.reached();

    const viewer = await served(alice.start("serve"));
    const { page, main, region, button } = await (
      await tabsOn(viewer.url)
    )(viewer.at("/estate", { show: "claimed" }));
    await shows(main.getByRole("row", { name: "motd" }), "claimed by alice");
    await shows(main.getByRole("row", { name: "motd" }), "Not in the state");
    slow.open();
    await ended(applying, 0);
    await shows(main, "Nothing is claimed");

    sandbox.write("conf", "port 8080");
    sandbox.write("key", SECRETS.FOUND);
    sandbox.write("world/motd", "edited by hand");
    await alice.exits(2, "drift");
    const drift = region("Drift");
    await page.goto(viewer.at("/estate/motd"));
    await shows(drift, "Reported gone by its provider");
    await shows(drift, "It may still exist");
    await page.goto(viewer.at("/estate/web.key"));
    await shows(drift, "Changed outside pravo");
    expect(await drift.getByRole("table").innerText()).toMatch(/content\s+sensitive value → sensitive value/);
    expect(JSON.stringify(await viewer.get("drift", { addr: "web.key", whole: 1 }))).not.toMatch(
      /secret|by-hand/,
    );

    await page.goto(viewer.at("/estate"));
    await main.getByRole("row", { name: "web" }).getByRole("link", { name: "2 drifted" }).click();
    await main.getByRole("link", { name: "web.conf" }).click();
    await shows(drift, '"port 443" → "port 8080"');

    // The file changes again after the page has shown it.
    await button("Accept…").click();
    sandbox.write("conf", "port 23");
    await button("Accept").click();
    await shows(page.getByRole("dialog"), "another difference than the one that was shown");
    await shows(drift, '"port 443" → "port 23"');
    await shows(page.getByRole("dialog"), "port 8080");
    await shows(region("Attributes"), "port 443");
    await button("Cancel").click();

    await button("Accept…").click();
    await page.getByRole("textbox", { name: "Reason" }).fill("Asked for by the night shift");
    await page.keyboard.press("Enter");
    await shows(main, "the next apply changes this resource");
    await drops(main, "Changed outside pravo");
    await shows(region("Attributes"), "port 23");
    await shows(region("History"), "drift accepted");
    expect(sandbox.read("conf")).toBe("port 23");
    const { transactions } = await alice.json("state", "log");
    expect(transactions.slice(1)).toMatchObject([
      {
        actor: "alice",
        reason: "Asked for by the night shift",
        notes: ['web.conf: accepted content: "port 443" -> "port 23"'],
      },
    ]);
  });

  test("its history goes through a move and a destroy, and a reader accepts no drift", async () => {
    const db = (size: number) => `{size: ${size}, password: secret.value}`;
    const conf = file("conf", "conf", '"port 443"');
    const { alice, bob, sandbox } = await startTeam(conf + secret("OLD") + value("db", db(10)));
    Object.assign(sandbox.env, SECRETS);
    const as = (member: typeof alice, name: string) => {
      sandbox.env.PRAVO_CONFIG_DIR = sandbox.path(`${name}.config`);
      return member;
    };
    await alice.apply("--reason", "A first database");
    await as(bob, "bob").ok("id", "new", "--name", "bob", "--no-passphrase");
    const key = (await bob.ok("id", "show")).trim();
    await as(alice, "alice").ok("id", "new", "--name", "alice", "--no-passphrase");
    await alice.ok("seal", "init");
    await alice.ok("seal", "add", "bob", key, "--role", "writer");
    sandbox.write("bob/pravo.trust", sandbox.read("alice/pravo.trust"));

    alice.declare(conf + secret("NEW") + value("db", db(50)));
    const git = (...args: string[]) =>
      ended(sandbox.spawn("git", ["-C", "alice", "-c", "user.name=a", "-c", "user.email=a@b", ...args]), 0);
    await git("init", "--quiet");
    await git("add", ".");
    await git("commit", "--quiet", "--message", "Grow");
    const id = await alice.store("--reason", "More room");
    await as(bob, "bob").ok("plan", "approve", id);
    await as(alice, "alice").ok("apply", id);
    alice.declare(conf + secret("NEW") + value("orders", `${db(50)}, $from: "db"`));
    await alice.apply();
    alice.declare(conf);
    await alice.apply("--reason", "No longer needed");
    sandbox.write("conf", "port 8080");
    await alice.exits(2, "drift");
    await alice.ok("seal", "add", "bob", key, "--role", "reader");

    const viewer = await served(as(bob, "bob").start("serve"));
    const { page, main, region, button } = await (await tabsOn(viewer.url))(viewer.at("/estate/orders"));
    await shows(region("History"), "A first database");
    const [destroyed, moved, updated, ...earlier] = await region("History")
      .getByRole("listitem")
      .allInnerTexts();
    expect(destroyed).toMatch(/^alice.*destroyed orders.*No longer needed.*with uncommitted changes/s);
    expect(moved).toMatch(/moved from db orders revision 3.*no attribute changed/is);
    expect(updated).toMatch(/updated db revision 2.*More room.*planned by alice.*approved by bob/s);
    expect(updated).toContain(`commit ${(await git("rev-parse", "HEAD")).slice(0, 12)}`);
    expect(updated).toMatch(/input.password\s+sensitive value → sensitive value.*input.size\s+10 → 50/s);
    expect(earlier).toEqual([expect.stringContaining("created db revision 1")]);
    expect(await page.content()).not.toMatch(/-secret-/);

    const { revisions, next } = await bob.json("history", "orders", "--limit", "2");
    const txnsOf = (page: { txn: string }[]) => page.map(({ txn }) => txn);
    const all = txnsOf((await viewer.get("history", { addr: "orders" })).revisions);
    expect([...txnsOf(revisions), ...txnsOf((await viewer.get("history", next)).revisions)]).toEqual(all);
    await main.getByRole("link", { name: id }).click();
    await page.waitForURL(viewer.at(`/plans/${id}`));

    await page.goto(viewer.at("/estate/conf"));
    await main.getByRole("link", { name: "in the log" }).click();
    await shows(main, "Every transaction that set out to change it");
    await shows(main, "A first database");
    expect(await main.locator("[data-item]").count()).toBe(1);
    await page.goBack();
    await shows(region("Drift"), "A reader may not accept it");
    expect(await button("Accept…").isDisabled()).toBe(true);
    const { fingerprint } = await viewer.get("drift", { addr: "conf" });
    const headers = { origin: viewer.url.origin };
    const refusal = await fetch(viewer.at("/api/accept", { addr: "conf", fingerprint }), {
      method: "POST",
      headers,
    });
    expect([refusal.status, await refusal.text()]).toEqual([403, expect.stringContaining("writer")]);
  });
});
