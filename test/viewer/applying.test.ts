import { expect, test } from "vitest";
import { describeWith } from "../support/tools.ts";
import { copied, ended, FOLDER, PAST_THE_LEASE, startTeam, value } from "../team/team.ts";
import { drops, shows, useChromium } from "./browsing.ts";
import { served } from "./serving.ts";

const SECRET = "hidden-name-51c7";
const REASON = "Bob's $HOME page";

/** Its create fails until the source is there, with an error that quotes the secret. */
const FAILING = `secret: pravo.#SecretEnv & {name: "SECRET"}
page: $local.#Resource.local_file & {filename: "../world/page", source: "../\\(secret.value).source"}
`;

describeWith(["chromium", "providers"], "an apply that does not go smoothly, in a browser", () => {
  const tabsOn = useChromium();

  test("a reservation holds it up, a create fails, and the command line finishes it", async () => {
    const many = Array.from({ length: 9 }, (_, i) => value(`a${i}`)).join("");
    const { alice, bob, sandbox, clock } = await startTeam(many + FAILING + value("link", "page.id"), {
      ...FOLDER,
      env: { SECRET },
    });
    const id = await alice.store("--reason", REASON);
    const viewer = await served(alice.start("serve"));
    const { page, main, region, button } = await (await tabsOn(viewer.url))(viewer.at(`/plans/${id}`));
    await shows(main, "The policies allow this plan");
    await button("Copy").press("Enter");
    await button("Copied").waitFor();
    expect(await page.evaluate("navigator.clipboard.readText()")).toBe(
      String.raw`pravo -C alice --actor alice plan --store --reason 'Bob'\''s $HOME page' --json`,
    );

    await button("Apply…").click();
    bob.declare(value("a0", 2));
    const his = await bob.store("--reserve", "2h", "--reason", "Under review");
    await shows(page.getByRole("dialog"), "Another's claim holds it up");
    expect(await button("Apply").isDisabled()).toBe(true);
    await page.keyboard.press("Escape");
    expect(await page.getByRole("note", { name: "Held up" }).innerText()).toMatch(
      new RegExp(`bob has reserved a0 · Under review.*in 2 hours, or with pravo plan release ${his}`, "s"),
    );
    expect(await main.innerText()).not.toContain("The policies allow");
    expect(await button("Apply…").isDisabled()).toBe(true);

    // As from a page that had yet to hear of the reservation.
    await viewer.post("apply", await viewer.get("plan", { id }));
    await shows(region("Progress"), "Nothing was applied");
    await bob.ok("plan", "release", his);
    await shows(main, "The policies allow this plan");
    await drops(main, /reserved|Nothing was applied/);

    await button("Apply…").click();
    await button("Apply").click();
    await shows(region("Progress"), "The apply stopped");
    await shows(region("Applies"), /^failed$/);
    await page.getByRole("navigation").getByRole("link", { name: "Log" }).click();
    await shows(main, "It stopped with 2 changes not finished");
    const cause = /\(sensitive value\).*no such file/s;
    expect(await main.innerText()).toMatch(/failed Bob's \$HOME page.*failed\s+page\s/s);
    for (const log of [await main.innerText(), await bob.ok("state", "log")]) {
      expect(log).toMatch(cause);
      expect(log).not.toContain(SECRET);
    }

    await main.getByRole("link", { name: id }).click();
    await shows(region("Progress"), "The apply stopped");
    sandbox.write(`${SECRET}.source`, "welcome");
    bob.declare(many + FAILING + value("link", "page.id"));
    await bob.ok("apply", id);
    await drops(main, "The apply stopped");
    await page.reload();
    await shows(main.getByRole("definition"), "by bob");
    expect(await page.getByRole("alert").count()).toBe(0);
    expect(await region("Progress").count()).toBe(0);
    await page.getByRole("navigation").getByRole("link", { name: "Plans" }).click();
    await shows(region("Closed"), "applied by bob");

    clock.advance("25h");
    await bob.ok("plan", "gc");
    await page.goto(viewer.at("/log"));
    await shows(main, "(removed)");
    await main.getByRole("link", { name: id }).first().click();
    await main.getByRole("heading", { name: id }).waitFor();
    await shows(main, cause);
  });

  test("Ctrl-C interrupts it, a kill leaves it unknown, and the next viewer says so", async () => {
    const { alice, gate, clock, world } = await startTeam(
      copied("first") + copied("second", "first") + value("last", "second.id"),
    );
    const [first, second] = [gate("first"), gate("second")];
    const id = await alice.store();
    const viewer = await served(alice.start("serve"));
    const open = await tabsOn(viewer.url);
    const restart = () => served(alice.start("serve", "--port", viewer.url.port));

    const one = await open(viewer.at(`/plans/${id}`));
    await one.button("Apply…").click();
    await one.button("Apply").click();
    await first.reached();
    viewer.child.kill("SIGINT");
    await shows(one.region("Progress"), "Stopping: nothing new starts");
    first.open();
    await ended(viewer, 0);
    await shows(one.region("Progress"), "The apply was interrupted");
    await shows(one.region("Progress"), `pravo apply ${id}`);
    await shows(one.main, "The viewer has stopped");
    expect(world()).toEqual(["first"]);

    const next = await restart();
    await shows(one.main, "The viewer has been started again");
    await one.page.close();
    const { page, main, region, button } = await open(next.at(`/plans/${id}`));
    await shows(main, "The last apply, by alice, was interrupted");
    await button("Apply the rest…").click();
    await button("Apply").click();
    await second.reached();
    await shows(region("Progress"), "creating");
    next.child.kill("SIGKILL");
    await shows(region("Progress"), "It may have been interrupted");
    expect(await main.innerText()).not.toMatch(/applying|creating|It goes on|(?<!was )running/i);
    expect(await main.getByRole("button", { name: "Apply" }).isDisabled()).toBe(true);

    await page.goto((await restart()).at(`/plans/${id}`));
    await shows(page.getByRole("note", { name: "Being applied elsewhere" }), "pravo state unlock");
    clock.advance(PAST_THE_LEASE);
    await shows(main, "The last apply, by alice, was interrupted");
    await shows(region("Applies"), "It never ended, and may have changed");
    await button("Apply the rest…").click();
    await button("Apply").click();
    await shows(region("Progress"), "Apply complete: 2 added");
    await shows(region("Applies"), "alice broke its claim");
    expect(await region("Applies").locator("li.interrupted").count()).toBe(2);
  });
});
