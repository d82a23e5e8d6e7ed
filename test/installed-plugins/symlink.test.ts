import { readFileSync, readlinkSync, rmSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { offlineSandbox, packExample } from "./packages.ts";

let example: ReturnType<typeof packExample>;
beforeAll(() => void (example = packExample("symlink")));
afterAll(() => rmSync(example.folder, { recursive: true, force: true }));

test("the symlink provider passes every clause of the Provider contract", () => {
  expect(example.test()).toBe(11);
});

test("installed, it runs the spec in its README, and leaves alone a file in a link's place", async () => {
  const [, spec] = /```cue\n(.*?)```/s.exec(readFileSync(join(example.folder, "README.md"), "utf8")) ?? [];
  const root = offlineSandbox({ "main.cue": spec });
  expect((await root.run("init")).stderr).toContain('$plugins names "symlink", which is not installed');

  await root.ok("plugins", "install", example.tarball);
  await root.ok("init");
  await root.ok("apply", "--auto-approve");
  expect(readlinkSync(root.path("current"))).toBe("releases/1");

  // Its type is named by its path, so a new link there waits for the old one to go.
  root.edit("main.cue", "current: $fs", "other: $fs");
  expect(await root.run("apply", "--auto-approve", "--only", "other")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("cannot be applied without current"),
  });
  root.edit("main.cue", "other: $fs", "current: $fs");

  root.edit("main.cue", '"releases/1"}', "suffix.hex}\nsuffix: $std.#Resource.std_random & {bytes: 2}");
  root.edit(
    "main.cue",
    "$plugins:",
    'import "pravo.dev/providers/pravo/std"\n$std: std.#Provider\n$plugins:',
  );
  expect(await root.ok("apply", "--auto-approve")).toMatch(
    /resolved: "releases\/1" -> \(known after apply\)/,
  );
  expect(readlinkSync(root.path("current"))).toMatch(/^[0-9a-f]{4}$/);

  rmSync(root.path("current"));
  root.write("current", "mine");
  expect(await root.run("apply", "--auto-approve", "--refresh=all")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("current: EEXIST"),
  });
  expect(root.read("current")).toBe("mine");
});
