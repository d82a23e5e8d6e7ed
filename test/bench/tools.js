import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fail, root } from "../../scripts/shell.js";

export const mirror = join(root, ".tools/core/plugins");

export const env = {
  ...process.env,
  PRAVO_PROVIDER_MIRROR: mirror,
  PRAVO_CACHE_DIR: join(root, ".tools/cache"),
  PRAVO_DATA_DIR: join(root, ".tools/no-plugins"),
  CHECKPOINT_DISABLE: "1",
  // pravo silences the providers' logs too.
  TF_LOG_SDK: "off",
};

const folders = [];
process.on("exit", () => folders.forEach((folder) => rmSync(folder, { recursive: true, force: true })));

/** A folder that goes when this process ends. */
export function scratch() {
  folders.push(mkdtempSync(join(tmpdir(), "pravo-bench-")));
  return folders.at(-1);
}

const TIMED_OUT = 124;

/**
 * What a program printed, its time in seconds, and the peak memory in megabytes of it or of the largest
 * process that it started. Undefined if it takes more than `patience` seconds.
 */
function measured(command, cwd, patience = 0) {
  const started = performance.now();
  const { status, stdout, stderr, error } = spawnSync(
    "time",
    ["--format=%M", "timeout", "--kill-after=10", String(patience), ...command],
    { cwd, env, encoding: "utf8", maxBuffer: 2 ** 30 },
  );
  const seconds = (performance.now() - started) / 1000;
  if (error) fail(`The benchmark needs GNU time and timeout on PATH: ${error.message}`);
  if (status === TIMED_OUT || (patience > 0 && seconds > patience)) return undefined;
  if (status !== 0) fail(`${command.join(" ")} exited ${status}:\n${stderr}`);
  return { stdout, seconds, megabytes: Number(stderr.trim().split("\n").at(-1)) / 1024 };
}

export const pravo = (cwd, ...args) => measured([process.execPath, join(root, "bin/run.js"), ...args], cwd);

export const tofu = (cwd, args, patience) =>
  measured([join(root, ".tools/core/bin/tofu"), ...args, "-no-color"], cwd, patience);
