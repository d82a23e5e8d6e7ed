// Usage: node test/bench/viewer.js [SIZE [FOLDER]]. Times `pravo serve` and its pages in Chromium, on an estate of
// modules with SIZE resources. The estate stays in FOLDER, if one is given, for the next run of that size.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { build } from "../../scripts/build.js";
import { root as project } from "../../scripts/shell.js";
import { launchChromium } from "../support/chromium.js";
import { BigRoot } from "./big-root.js";
import { toModules } from "./estate.js";
import { env } from "./tools.js";

const [, , size = 10_000, kept] = process.argv;
const lastModule = `module.ten["s${size / 10 - 1}"]`;

await build();

const firstEdition = Date.now();
const root = new BigRoot((edition) => toModules(Number(size), firstEdition + edition));
if (kept) root.folder = resolve(kept);
root.edit();
if (!existsSync(join(root.folder, "pravo.state"))) {
  await root.setUp("init");
  await root.setUp("apply", "--auto-approve");
  root.edit();
}
const { id } = JSON.parse((await root.setUp("plan", "--store", "--json")).stdout);

const browser = await launchChromium();
const page = await browser.newPage();
page.setDefaultTimeout(300_000);
const server = spawn(process.execPath, [join(project, "bin/run.js"), "serve"], {
  cwd: root.folder,
  env: { ...env, ...root.env },
  stdio: ["ignore", "pipe", "inherit"],
});
process.on("exit", () => server.kill());

/** In seconds. Linux counts it in hundredths, in the 14th and 15th fields. */
function serverCpu() {
  const [user, system] = readFileSync(`/proc/${server.pid}/stat`, "utf8").split(") ")[1].split(" ").slice(11);
  return (Number(user) + Number(system)) / 100;
}

async function report(job, work) {
  const [started, spent] = [performance.now(), serverCpu()];
  const result = await work();
  const seconds = (performance.now() - started) / 1000;
  console.log(
    `${job}: ${seconds.toFixed(2)} s, with ${(serverCpu() - spent).toFixed(2)} s of the server's CPU`,
  );
  return result;
}

const url = new URL(await report(`print the URL, with ${size} resources`, () => once(server.stdout, "data")));

/** Each is a whole load, until the page shows its first item. */
const load = (name, path) =>
  report(name, async () => {
    await page.goto(`${url.origin}${path}${url.search}`);
    await page.locator("[data-item]").first().waitFor();
  });
const link = (name) => page.getByRole("link", { name }).first();

await load("load the plans", "/");
await load("load the estate", "/estate");
await report("unfold a module", async () => {
  await page.getByRole("button", { name: 'module.ten["s0"]' }).click();
  await link("own_r0").waitFor();
});
await report("search", async () => {
  await page.getByRole("searchbox").fill(lastModule);
  await link(lastModule).waitFor();
});
await load("load the graph", "/graph");
const resource = `/estate/${encodeURIComponent(`${lastModule}.terraform_data.own_r5`)}`;
await load("load a resource", resource);
await report("  and its history", () => page.getByText("created", { exact: true }).waitFor());
await load("load the log", "/log");
await load("load a plan", `/plans/${id}`);

// No page follows the apply, so that the time is that of reading the state anew.
await page.goto("about:blank");
await root.setUp("apply", "--auto-approve");
await load("load the estate after an apply", "/estate");
const [, peak] = /VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${server.pid}/status`, "utf8"));
console.log(`the server's peak memory: ${Math.round(peak / 1024)} MB`);

await browser.close();
server.kill();
