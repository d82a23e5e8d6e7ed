import { existsSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { bundle } from "./bundle.js";
import { node, npm, readJson, root } from "./shell.js";
import { buildViewer } from "./viewer.js";

/** Output goes to stderr, since stdout may be that of `npm pack --json`. */
const stdio = ["ignore", 2, 2];

/** Brings node_modules/ and dist/ up to date. Types are left to `npm run typecheck`. */
export async function build() {
  if (!isInstalled()) {
    // The last two flags undo the settings that an outer `npm install --global` passes down.
    const flags = ["--no-save", "--include=dev", "--no-audit", "--no-fund", "--global=false", "--prefix=."];
    npm(["install", ...flags], { stdio, env: { ...process.env, PRAVO_BUILDING: "true" } });
  }
  const incremental = ["--incremental", "--tsBuildInfoFile", "dist/.tsbuildinfo"];
  node(["node_modules/typescript/bin/tsc", "--noCheck", ...incremental], { stdio });
  removeOrphans();
  await Promise.all([bundle(), buildViewer()]);
  // The first start leaves the code cache, and whoever runs pravo later may not be allowed to write here.
  node(["bin/run.js", "--version"], { stdio: ["ignore", "ignore", 2] });
}

function isInstalled() {
  const { packages } = readJson(join(root, "package-lock.json"));
  return Object.entries(packages).every(([folder, { version, optional }]) => {
    const manifest = join(root, folder, "package.json");
    return existsSync(manifest) ? readJson(manifest).version === version : optional;
  });
}

/** tsc leaves behind the output of a deleted source, and oclif would take it for a command. */
function removeOrphans() {
  for (const output of readdirSync(join(root, "dist"), { recursive: true })) {
    const source = output.replace(/\.(js|d\.ts)$/, ".ts");
    if (source !== output && !output.startsWith("viewer") && !existsSync(join(root, source)))
      rmSync(join(root, "dist", output));
  }
}
