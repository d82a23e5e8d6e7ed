// Rewrites oclif.manifest.json, which spares the CLI loading every command. With --check it only compares.
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "./build.js";
import { fail, root } from "./shell.js";

await build();
const { Plugin, settings } = await import("@oclif/core");
settings.enableAutoTranspile = false;

const cli = new Plugin({
  root,
  type: "core",
  ignoreManifest: true,
  errorOnManifestCreate: true,
  respectNoCacheDefault: true,
});
await cli.load();

// oclif finds them in the order of the file system.
const commands = Object.entries(cli.manifest.commands).sort(([a], [b]) => (a < b ? -1 : 1));
const text = `${JSON.stringify({ ...cli.manifest, commands: Object.fromEntries(commands) }, null, 2)}\n`;
const file = join(root, "oclif.manifest.json");

if (!process.argv.includes("--check")) {
  writeFileSync(file, text);
} else if (!existsSync(file) || readFileSync(file, "utf8") !== text) {
  fail("oclif.manifest.json is out of date. Run npm run manifest and commit the result.");
}
