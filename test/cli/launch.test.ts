import { cpSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Sandbox } from "../support/cli.ts";
import { projectRoot } from "../support/tools.ts";

test("a code cache that is missing, damaged or of another build is made anew", async () => {
  const copy = new Sandbox();
  const parts = ["package.json", "oclif.manifest.json", "bin/run.js", "dist/cli.cjs", "dist/bin/launch.js"];
  for (const part of parts) cpSync(join(projectRoot, part), copy.path(part));
  symlinkSync(join(projectRoot, "node_modules"), copy.path("node_modules"));
  const cache = copy.path(`dist/cli.${process.version}.cache`);
  const complaint = async () => (await copy.spawn(process.execPath, ["bin/run.js", "nope"]).done).stderr;

  const expected = await complaint();
  expect(expected).toContain("Add --help");

  const damaged = readFileSync(cache).fill(0xff, 100_000, 200_000);
  writeFileSync(cache, damaged);
  expect(await complaint()).toBe(expected);
  expect(readFileSync(cache).equals(damaged)).toBe(false);

  // V8 itself would take the cache for any source of the same length.
  copy.edit("dist/cli.cjs", "Add --help to see the commands", "Try --help to see the commands");
  expect(await complaint()).toContain("Try --help");
});
