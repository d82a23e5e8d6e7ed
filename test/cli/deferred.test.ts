import { expect, test } from "vitest";
import { describeWith } from "../support/tools.ts";
import { actionsOf, expectInOrder, initialised } from "./support.ts";

const SPEC = `
seed: $std.#Resource.std_random & {bytes: 2}
files: {
	for name in [seed.hex] {
		"f\\(name)": $std.#Resource.std_file & {path: "\\(name).txt", content: "x"}
	}
}
index: $std.#Resource.std_value & {input: [for file in files {file.path}]}
other: $std.#Resource.std_file & {path: "other.txt", content: "x"}`;

test("a deferred part is named, taken up by the next plan, and never loses what it stands on", async () => {
  const root = await initialised(["std"], SPEC);
  const first = await root.json("plan");
  expect(actionsOf(first)).toEqual(["create other", "create seed"]);
  expect(first).toMatchObject({
    deferred: [{ addr: "files", waits_for: ["seed"], at: "main.cue:6" }],
    waiting: ["index"],
  });
  expectInOrder(await root.apply(), "files (main.cue:6) waits for seed", 'Run "pravo plan" again', "2 added");

  const hex = await root.json("eval", "-e", "seed.hex");
  expectInOrder(await root.apply(), `files.f${hex}: Creation complete`, "index: Creating", "2 added");
  const graph = await root.json("graph");
  expect(graph.deferred).toEqual([]);
  expect(graph.edges).toContainEqual({ from: "index", to: `files.f${hex}` });
  expect(await root.ok("plan", "--destroy")).toContain("Graph: planned 4 of 4, 4 refreshed.");

  root.edit("main.cue", "bytes: 2", "bytes: 3");
  expectInOrder(await root.exits(1, "plan"), "Error: seed", `files.f${hex}`, "next:", "with a literal");

  // The way out that the message gives.
  root.edit("main.cue", "[seed.hex]", `["${hex}"]`);
  expect(await root.apply()).toContain("1 added, 0 changed, 1 destroyed");
  root.edit("main.cue", `["${hex}"]`, "[seed.hex]");
  expect(await root.apply()).toContain("1 added, 1 changed, 1 destroyed");
  expect(root.exists(`${hex}.txt`)).toBe(false);
});

test("what exists under a deferred part is left alone", async () => {
  const root = await initialised(
    ["std"],
    `
files: {
	for name in ["a", "b"] {
		(name): $std.#Resource.std_file & {path: "\\(name).txt", content: "x"}
	}
}
stray: $std.#Resource.std_value & {input: 1}`,
  );
  await root.apply();
  root.edit("main.cue", '["a", "b"]', '["a", "x\\(seed.hex)"]');
  root.edit(
    "main.cue",
    "stray: $std.#Resource.std_value & {input: 1}",
    "seed: $std.#Resource.std_random & {bytes: 2}",
  );
  expectInOrder(
    await root.apply(),
    "left as they are meanwhile",
    "files.b",
    "1 added, 0 changed, 1 destroyed",
  );
  expect(root.exists("b.txt")).toBe(true);
  expect((await root.actions()).sort()).toEqual([
    expect.stringMatching(/^create files\.x/),
    "delete files.b",
  ]);
});

test("a resource that may gain any field is deferred, and so is what it may take over", async () => {
  const root = await initialised(["std"], "old: $std.#Resource.std_value & {input: 1}");
  await root.apply();
  root.declare(`seed: $std.#Resource.std_random & {bytes: 2}
    _label: "$from"
    _rest: input: 1
    new: $std.#Resource.std_value & {if seed.hex != "" {_rest}}
    names: $std.#Resource.std_value & {input: ["old"]}
    all: {for name in names.output {(name): $std.#Resource.std_value & {input: 1, (_label): name}}}`);
  expect(await root.json("plan")).toMatchObject({ waiting: ["new", "old"] });
  expect(await root.apply()).toContain("2 added, 0 changed, 0 destroyed");
  expect((await root.actions()).sort()).toEqual(["create new", "move all.old"]);
});

describeWith(["providers"], "a comprehension over a data source", () => {
  test("is planned at once, and a saved plan keeps what was read", async () => {
    const root = await initialised(["local", "std"], "");
    root.write("team.json", '["ann", "bo"]');
    root.write(
      "main.cue",
      `package main
import "encoding/json"
team: $local.#Data.local_file & {filename: "team.json"}
homes: {
	for name in json.Unmarshal(team.content) {
		(name): $std.#Resource.std_file & {path: "\\(name).txt", content: name}
	}
}`,
    );
    const plan = await root.json("plan", "--out", "saved.plan");
    expect([actionsOf(plan), plan.deferred]).toEqual([["create homes.ann", "create homes.bo"], []]);

    root.write("team.json", '["ann", "cy"]');
    await root.ok("apply", "saved.plan");
    expect(root.read("bo.txt")).toBe("bo");
    expect((await root.actions()).sort()).toEqual(["create homes.cy", "delete homes.bo"]);
    expect(await root.ok("destroy", "--auto-approve")).toContain("2 destroyed");
  });
});
