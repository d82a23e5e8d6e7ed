import type { Browser, Locator } from "playwright-core";
import { afterAll, beforeAll, expect, onTestFinished } from "vitest";
import { launchChromium } from "../support/chromium.js";

export const shows = (place: Locator, text: string | RegExp) => place.getByText(text).first().waitFor();

export const drops = (place: Locator, text: string | RegExp) =>
  place.getByText(text).first().waitFor({ state: "detached" });

/** One Chromium for the suite that calls this. It gives the way to open tabs on a viewer. */
export function useChromium() {
  let browser: Browser;
  beforeAll(async () => void (browser = await launchChromium()));
  afterAll(() => browser.close());

  /** The test fails if a page logs an error, breaks its policy, raises an alert or calls another server. */
  return async function tabsOn({ origin }: URL) {
    const context = await browser.newContext({ permissions: ["clipboard-read", "clipboard-write"] });
    context.setDefaultTimeout(120_000);
    const mishaps: string[] = [];
    context.on("weberror", (error) => mishaps.push(error.error().message));
    context.on(
      "console",
      (message) => /Content Security|Trusted/.test(message.text()) && mishaps.push(message.text()),
    );
    context.on("dialog", (dialog) => mishaps.push(dialog.message()));
    context.on("request", (request) => request.url().startsWith(`${origin}/`) || mishaps.push(request.url()));
    onTestFinished(async () => {
      await context.close();
      expect(mishaps).toEqual([]);
    });

    return async (url: string) => {
      const page = await context.newPage();
      await page.goto(url);
      return {
        page,
        main: page.getByRole("main"),
        region: (name: string) => page.getByRole("region", { name, exact: true }),
        button: (name: string) => page.getByRole("button", { name, exact: true }),
      };
    };
  };
}
