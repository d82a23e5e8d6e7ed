import { expect, test } from "vitest";
import { describeWith } from "../support/tools.ts";
import { expectInOrder, initialised, Root } from "./support.ts";

test("a misspelt attribute is shown in its line, with the right name", async () => {
  const root = await initialised(
    ["std"],
    'note: $std.#Resource.std_file & {path: "a", content: "x", pth: "b"}',
  );
  expect(await root.run("validate")).toMatchObject({
    code: 6,
    stdout: "",
    stderr: `Error: note: std_file has no attribute pth
  at main.cue:3:64
    3 | note: $std.#Resource.std_file & {path: "a", content: "x", pth: "b"}
      |                                                                ^
  next: Did you mean path?
`,
  });
});

test("several mistakes are told in one run, and nothing is applied", async () => {
  const root = await initialised(
    ["std"],
    `
fine: $std.#Resource.std_file & {path: "fine.txt", content: "x"}
a: $std.#Resource.std_fil & {}
b: $std.#Resource.std_file & {content: "x"}
c: $std.#Resource.std_random & {bytes: 4, hex: "00"}
d: $std.#Resource.std_file & {path: c.hx, content: "x"}
e: $std.#Resource.std_random & {bytes: 4}
e: bytes: 5`,
  );
  const errors = (await root.exits(6, "apply", "--auto-approve")).split("\n\n");
  const about = (name: string) => errors.find((error) => error.startsWith(`Error: ${name}`)) ?? "";
  expectInOrder(about("a"), "main.cue:4", "next: Did you mean std_file?");
  expectInOrder(about("b"), "requires path", "main.cue:5", "next:");
  expectInOrder(about("c"), "hex is computed", "main.cue:6", "next:");
  expectInOrder(about("d"), "main.cue:7", "next: Did you mean hex?");
  expect(
    about("e")
      .match(/main\.cue:\d+/g)
      ?.sort(),
  ).toEqual(["main.cue:8", "main.cue:9"]);
  expect(root.exists("fine.txt")).toBe(false);
});

test("a cycle names its members, and broken syntax its place", async () => {
  const root = await initialised(
    ["std"],
    `
a: $std.#Resource.std_value & {input: b.id}
b: $std.#Resource.std_value & {input: c.id}
c: $std.#Resource.std_value & {input: 1, $depends_on: [a]}`,
  );
  expectInOrder(
    await root.exits(6, "plan"),
    "cycle: a -> b -> c -> a",
    "main.cue:3",
    "main.cue:4",
    "main.cue:5",
    "next:",
  );
  root.edit("main.cue", "c.id}", "c.id");
  expectInOrder(await root.exits(6, "plan", "--json"), "never closed", "main.cue:4", "next:");
});

describeWith(["providers"], "a missing provider", () => {
  test("says how to get it", async () => {
    const spec = (source: string) =>
      `package main\nimport p "pravo.dev/providers/${source}"\n$p: p.#Provider\n`;
    const root = new Root({ "main.cue": spec("hashicorp/random") });
    expectInOrder(await root.exits(6, "plan"), "hashicorp/random", "next:", "pravo init");
    root.write("main.cue", spec("hashicorp/absent"));
    expectInOrder(await root.exits(6, "init"), "hashicorp/absent", "next:", "PRAVO_PROVIDER_MIRROR");
  });
});

test.each([
  ["--bogus", ["plan", "--bogus"]],
  ["pln", ["pln"]],
  ["age, expired, all, false", ["plan", "--refresh=some"]],
  ["not a folder", ["-C", "nowhere", "drift"]],
])("a usage error exits 1, never 2, and names %s", async (cause, args) => {
  expectInOrder(await new Root().exits(1, ...args), "Error: ", cause, "next:");
});

test("a variable that breaks a constraint is not said to be of the wrong type", async () => {
  const root = await initialised(
    ["std"],
    `stage: pravo.#Env & {name: "STAGE"}
pin: pravo.#SecretEnv & {name: "PIN"}
a: $std.#Resource.std_file & {path: "a", content: stage.value & "prod"}
b: $std.#Resource.std_value & {input: pin.value & =~"^a"}`,
    { STAGE: "dev", PIN: "zq7x" },
  );
  const said = await root.exits(6, "plan");
  expectInOrder(said, "a: content: conflicting values", '"dev"', "b: input: conflicting values", "sensitive");
  expect(said).not.toContain("zq7x");
});
