import type { Page } from "playwright-core";
import { expect, test } from "vitest";
import { Sandbox } from "../support/cli.ts";
import { describeWith } from "../support/tools.ts";
import { eventually } from "../team/gate.ts";
import { drops, shows, useChromium } from "./browsing.ts";
import { served } from "./serving.ts";

const MODULES = {
  "main.tf": `
resource "terraform_data" "network" {}
resource "terraform_data" "zone" {}
resource "terraform_data" "record" {
  count = 20
  input = terraform_data.zone.id
}
module "app" {
  source  = "./app"
  count   = 160
  network = terraform_data.network.id
}`,
  "app/main.tf": `
variable "network" {}
resource "terraform_data" "db" { input = var.network }
resource "terraform_data" "web" {}`,
};

const focused = (page: Page) =>
  page.evaluate("document.activeElement.ariaLabel ?? document.activeElement.textContent");
const hasFocus = (page: Page, name: string) => eventually(async () => expect(await focused(page)).toBe(name));

describeWith(["chromium"], "an estate of modules in a browser", () => {
  const tabsOn = useChromium();

  test("it unfolds, is searched, keeps the reader's place, and shows every dependent", async () => {
    const sandbox = new Sandbox(MODULES);
    await sandbox.ok("init");
    await sandbox.ok("apply", "--auto-approve");
    const viewer = await served(sandbox.start("serve"));
    const { page, main, region, button } = await (await tabsOn(viewer.url))(viewer.at("/estate"));
    const link = (name: string) => main.getByRole("link", { name, exact: true });
    const press = async (...keys: string[]) => {
      for (const key of keys) await page.keyboard.press(key);
    };

    await shows(main, "320 resources");
    expect((await main.getByRole("rowheader").allInnerTexts()).map((text) => text.trim())).toEqual([
      "module.app",
      "terraform_data.network",
      "terraform_data.record",
      "terraform_data.zone",
    ]);
    await press("j", "Enter");
    await button("module.app[0]").waitFor();
    await press("j", "ArrowRight");
    await link("module.app[0].terraform_data.db").waitFor();
    await press("ArrowLeft");
    await drops(main, "terraform_data.db");
    await hasFocus(page, "module.app[0]");

    // Far down the second page of a group, inside another.
    await link("Open module.app for 135 more").click();
    await link("Next").click();
    await button("module.app[150]").click();
    const comesBack = async (addr: string) => {
      const row = link(addr);
      await row.scrollIntoViewIfNeeded();
      const place = await row.boundingBox();
      expect(await page.evaluate("scrollY")).toBeGreaterThan(1000);
      await row.click();
      await shows(region("Attributes"), "id");
      expect(await page.evaluate("scrollY")).toBe(0);
      await page.goBack();
      await hasFocus(page, addr);
      expect(await row.boundingBox()).toEqual(place);
    };
    await comesBack("module.app[150].terraform_data.web");

    // The answer is held back until Enter has been pressed, as in a large estate.
    await link("Estate").click();
    await link("terraform_data.zone").waitFor();
    let answer!: () => void;
    const entered = new Promise<void>((resolve) => (answer = resolve));
    await page.route("**/api/estate?*q=*", async (route) => {
      await entered;
      await route.continue();
    });
    await press("/");
    await page.keyboard.type("WEB");
    await press("Enter");
    answer();
    await hasFocus(page, "module.app[0].terraform_data.web");
    await link("Next").click();
    await comesBack("module.app[155].terraform_data.web");
    expect(await main.getByRole("searchbox").inputValue()).toBe("WEB");

    const { id } = await sandbox.json("plan", "--store", "--replace", "terraform_data.network");
    await page.goto(viewer.at("/estate", { plan: id }));
    await link("160 in the blast radius").click();
    await link("Next").click();
    await comesBack("module.app[158].terraform_data.db");

    await page.goto(viewer.at("/estate/terraform_data.zone"));
    await shows(region("Needed by"), "20 resources");
    expect(await region("Needed by").getByRole("link").allInnerTexts()).toEqual(
      Array.from({ length: 20 }, (_, i) => `terraform_data.record[${i}]`),
    );
    await link("12 more neighbours of terraform_data.zone").press("Enter");
    await region("Graph").getByRole("link", { name: "record[19]" }).waitFor();
    expect(await region("Graph").locator(".node").count()).toBe(21);
    expect(await focused(page)).toContain("terraform_data.zone");

    await page.goto(viewer.at("/estate/terraform_data.network", { dependents: 4 }));
    await shows(region("Needed by"), "151–160 of 160");
    await shows(region("Needed by"), "module.app[159].terraform_data.db");
    for (let hidden = 152; hidden > 11; hidden -= 24)
      await link(`${hidden} more neighbours of terraform_data.network`).press("Enter");
    await shows(main, "A graph stops at 150 resources");

    await page.goto(viewer.at("/graph"));
    await main.getByRole("searchbox").fill("zone");
    await press("Enter");
    await hasFocus(page, "terraform_data.zone");
  });
});
