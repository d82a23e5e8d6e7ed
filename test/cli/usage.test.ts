import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { Root } from "./support.ts";

const NEXT = "  next: Add --help to see the commands and their flags.\n";

test.each([
  ["state nonesuch more", "command state nonesuch not found"],
  ["plan --nonesuch", "Nonexistent flag: --nonesuch"],
  ["plan --var a=b --nonesuch=hunter2", "Nonexistent flag: --nonesuch=…"],
  ["init elsewhere", "Unexpected argument: elsewhere"],
  ["plan --actor a --actor b", "Flag --actor can only be specified once"],
  ["plan --parallelism x", "Parsing --parallelism: Expected an integer but received: x"],
  ["plan --store --ttl soon", 'Parsing --ttl: "soon" is not a duration such as 90s, 36h or 7d'],
  ["seal add a b", "Missing required flag role"],
  [
    "plan --ttl 1d --reserve 1d",
    "All of the following must be provided when using --reserve: --store\n" +
      "  All of the following must be provided when using --ttl: --store",
  ],
  [
    "seal add",
    "Missing 2 required args: NAME, KEY\n  NAME: What plans, approvals and the log will call them\n" +
      '  KEY: What "pravo id show" prints for them',
  ],
])("pravo %s names the mistake in its first line, and exits 1", async (words, message) => {
  const { code, stderr } = await new Root().run(...words.split(" "));
  expect({ code, stderr }).toEqual({ code: 1, stderr: `Error: ${message}\n${NEXT}` });
});

test.each([
  ["paln approve", 'Did you mean "pravo plan approve"?'],
  ["approve 3f9a1c", 'Did you mean "pravo plan approve"?'],
  ["state shwo", 'Did you mean "pravo state show"?'],
  ["state remove x", 'Did you mean "pravo state rm"?'],
  ["plan destroy", "Did you mean --destroy?"],
  ["destroy -var a=b -auto-aprove", "Did you mean --auto-approve?"],
  ["plan --refresh al", "Did you mean all?"],
  ["plan ..", "To use the root in that folder, put -C before it."],
  ["plan --replan", "It goes after one of these commands: apply."],
])("pravo %s runs nothing, and guesses", async (words, next) => {
  const { code, stdout, stderr } = await new Root().run("--json", ...words.split(" "));
  expect(code).toBe(1);
  expect(stderr).toContain(`next: ${next}\n`);
  expect(JSON.parse(stdout).errors).toMatchObject([{ next }]);
});

test.each([
  "plan password=hunter2",
  "apply password=hunter2",
  "plan -vra=password=hunter2",
  "plan --var password hunter2",
  "plan --var password --hunter2",
  "plan --var password= hunter2",
  "plan -var=password=my hunter2",
  "--var password hunter2:x plan",
  "--vra=password=hunter2 plan",
])("pravo %s does not repeat the secret", async (words) => {
  const { code, all } = await new Root().run(...words.split(" "), "--json");
  expect(code).toBe(1);
  expect(all).toContain("…");
  expect(all).not.toContain("hunter2");
});

test("init in a folder with no spec points elsewhere, and leaves nothing there", async () => {
  const root = new Root();
  expect(await root.exits(6, "init")).toContain("or pass -C DIR");
  expect(readdirSync(root.dir)).toEqual([]);
});
