import { expect, test } from "vitest";
import { describeWith } from "../support/tools.ts";
import { expectInOrder, initialised } from "./support.ts";

const file = (name: string, content: string) =>
  `${name}: $std.#Resource.std_file & {path: "${name}", content: "${content}"}`;

test("a stored plan exits 3 over files that were changed by hand, and touches none", async () => {
  const root = await initialised(["std"], [file("conf", "v1"), file("scratch", "empty")].join("\n"));
  await root.apply();
  root.declare(file("conf", "v2"));
  const { id } = await root.json("plan", "--store");
  root.write("conf", "hotfix");
  root.write("scratch", "precious");

  const refusal = await root.exits(3, "apply", id);
  for (const name of ["conf", "scratch"]) expect(refusal).toContain(`${name} has changed outside pravo`);
  expect([root.read("conf"), root.read("scratch")]).toEqual(["hotfix", "precious"]);
  expect(await root.ok("plan", "--refresh", "false")).toContain('"hotfix" -> "v2"');
});

test("drift accept ends the drifts that it names, and the log keeps them", async () => {
  const root = await initialised(["std"], ["a", "b", "c"].map((name) => file(name, "ours")).join("\n"));
  await root.apply();
  for (const name of ["a", "b", "c"]) root.write(name, "theirs");

  expectInOrder(
    await root.exits(0, "drift", "accept", "a", "b", "--actor", "dana"),
    'content: recorded "ours", real "theirs"',
    "Accepted the drift of 2 resources.",
    "the next apply changes a, b.",
  );
  expectInOrder(await root.exits(2, "drift"), "1 of 3", "c: update");
  expectInOrder(await root.ok("state", "log", "a"), "dana", 'accepted content: "ours" -> "theirs"');
  expect(await root.exits(0, "drift", "accept", "a")).toContain("No drift to accept in a.");
  expect(await root.exits(1, "drift", "accept", "d")).toContain("the state holds no resource d");
});

describeWith(["providers"], "a rename without $from, whose dependent is updated first", () => {
  const user = (name: string) => `user: $std.#Resource.std_value & {input: "${name} \\(${name}.content)"}`;

  test.each([
    ["another spelling", '$local.#Resource.local_file & {filename: "./a.txt", content: "x"}'],
    ["another provider", '$std.#Resource.std_file & {path: "a.txt", content: "x"}'],
  ])("exits 0 with the file in place, under %s", async (_, successor) => {
    const first = 'old: $local.#Resource.local_file & {filename: "a.txt", content: "x"}';
    const root = await initialised(["std", "local"], `${first}\n${user("old")}`);
    await root.apply();
    root.declare(`new: ${successor}\n${user("new")}`);

    expect(await root.exits(0, "apply", "--auto-approve")).toContain("so it is created again");
    expect(root.read("a.txt")).toBe("x");
    await root.exits(0, "drift");
  });
});
