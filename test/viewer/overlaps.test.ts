import { expect, test } from "vitest";
import { describeWith } from "../support/tools.ts";
import { startTeam, value } from "../team/team.ts";
import { shows, useChromium } from "./browsing.ts";
import { served } from "./serving.ts";

const REASONS = ["Resize", "Retag", "Move", "Encrypt", "Back up", "Rename", "Upgrade"].map(
  (verb) => `${verb} the database`,
);

describeWith(["chromium", "providers"], "the list of plans in a browser", () => {
  const tabsOn = useChromium();

  test("seven overlapping plans are readable at any width, and the page outlasts a lost connection", async () => {
    const { alice } = await startTeam(value("db"));
    for (const [i, reason] of REASONS.entries()) {
      alice.declare(value("db", i) + (i % 3 === 0 ? value("replica", i) : ""));
      await alice.store("--reason", reason);
    }
    const viewer = await served(alice.start("serve"));
    const { page, main, region } = await (await tabsOn(viewer.url))(viewer.url.href);
    await shows(region("Shared resources"), "replica");

    for (const width of [1280, 1000, 390]) {
      await page.setViewportSize({ width, height: 800 });
      for (const reason of REASONS) {
        const name = region("Shared resources").getByRole("link", { name: `alice ${reason}` });
        const { isCut, room } = await name.first().evaluate((link) => ({
          isCut: [link, ...link.children].some(
            (part) => part.scrollWidth > part.clientWidth || part.scrollHeight > part.clientHeight,
          ),
          room: link.closest("td, th").clientWidth,
        }));
        expect(isCut, `${reason} at ${width}`).toBe(false);
        expect(room).toBeGreaterThan(90);
      }
      expect(await page.evaluate("document.documentElement.scrollWidth")).toBe(width);
    }
    expect(await region("Shared resources").getByRole("row", { name: "replica" }).innerText()).toMatch(
      /^replica\s+\+\s+alice Upgrade the database\s+\+\s+alice Encrypt the database\s+\+\s+alice Resize the database\s*$/,
    );

    // As when an SSH tunnel drops, and comes back.
    await page.route("**/api/**", (route) => route.abort());
    await page.evaluate('document.dispatchEvent(new Event("visibilitychange"))');
    await shows(main, "The viewer does not answer");
    await alice.store("--reason", "Stored meanwhile");
    await page.unrouteAll();
    await shows(region("Open"), "Stored meanwhile");
    await page.getByRole("alert").waitFor({ state: "detached" });
  });
});
