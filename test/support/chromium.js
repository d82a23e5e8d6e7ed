import { existsSync } from "node:fs";
import { delimiter, resolve } from "node:path";

const program = process.env.PRAVO_TEST_CHROMIUM ?? "chromium";

/** The program that PRAVO_TEST_CHROMIUM names, or `chromium`, on PATH. Empty if there is none. */
export const chromiumPath =
  (process.env.PATH ?? "")
    .split(delimiter)
    .map((folder) => resolve(folder, program))
    .find(existsSync) ?? "";

/** Without these, Chromium calls its makers' servers. */
const QUIET = [
  "--disable-gpu",
  "--disable-quic",
  "--no-first-run",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
];

/** In a test, use it inside `describeWith(["chromium"], …)`. */
export async function launchChromium() {
  const { chromium } = await import("playwright-core");
  return chromium.launch({ executablePath: chromiumPath, args: QUIET });
}
