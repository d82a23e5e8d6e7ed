import { readdirSync, statSync } from "node:fs";
import { expect, test } from "vitest";
import { launcher } from "../support/cli.ts";
import { describeWith } from "../support/tools.ts";
import { actionsOf, expectInOrder, initialised } from "./support.ts";

const CHAIN = `
seed: $std.#Resource.std_random & {bytes: 4}
file: $std.#Resource.std_file & {path: "file.txt", content: seed.hex}
lone: $std.#Resource.std_file & {path: "lone.txt", content: "one"}
hex: pravo.#Output & {value: seed.hex}`;

describeWith(["providers"], "with real providers", () => {
  test("a port and a file are created, left alone, replaced and destroyed", async () => {
    const root = await initialised(
      ["random", "local"],
      `
port: $random.#Resource.random_integer & {min: 20000, max: 29999, seed: "web"}
conf: $local.#Resource.local_file & {filename: "web.conf", content: "listen \\(port.result)"}`,
    );
    expectInOrder(await root.apply(), "content:              (known after apply)", "2 added");
    expect(root.read("web.conf")).toBe("listen 26720");
    expect(await root.json("state", "show", "port")).toMatchObject({
      addr: "port",
      type: "random_integer",
      revision: 1,
      attributes: { result: 26720 },
    });

    const spawned = root.watchSpawns();
    expect(await root.ok("plan", "--detailed-exitcode")).toContain("planned 0 of 2, 2 unchanged and skipped");
    expect(spawned()).toEqual([]);
    expect(await root.ok("plan", "--full")).toBe(
      "No changes. Your infrastructure matches the configuration.\nGraph: planned 2 of 2, 2 refreshed.\n",
    );
    expect(spawned()).toHaveLength(2);
    for (const { pid } of spawned()) expect(() => process.kill(pid, 0)).toThrow("ESRCH");

    root.edit("main.cue", "29999", "20999");
    expectInOrder(
      await root.apply(),
      "# port (random_integer) must be replaced",
      "29999 -> 20999 // forces replacement",
      "# it reads port, which changes",
      "conf: Destruction complete",
      "port: Destroying",
      "port: Creation complete",
      "conf: Creating",
      "2 added, 0 changed, 2 destroyed",
    );
    expect(root.read("web.conf")).toMatch(/^listen 20\d{3}$/);

    expect(await root.ok("destroy", "--auto-approve")).toContain("0 added, 0 changed, 2 destroyed");
    expect(root.exists("web.conf")).toBe(false);
    expect(await root.ok("state", "list")).toBe("");
  });

  test("numbers keep every digit", async () => {
    const root = await initialised(
      ["random", "std"],
      `
big: $random.#Resource.random_integer & {min: 9007199254740993, max: 9007199254740995}
fine: $std.#Resource.std_value & {input: 0.1000000000000000000000000001}
range: pravo.#Output & {value: [big.min, big.max, fine.output]}
next: pravo.#Output & {value: big.result * 10 + 1}`,
    );
    const ends = [/"min": ?9007199254740993\b/, /"max": ?9007199254740995\b/];
    const documents = [
      await root.ok("plan", "--json", "--out", "saved.plan"),
      root.read("saved.plan"),
      await root.ok("show", "saved.plan", "--json"),
    ];
    expect((await root.ok("apply", "saved.plan", "--json")).replace(/\s/g, "")).toContain(
      "[9007199254740993,9007199254740995,0.1000000000000000000000000001]",
    );
    const shown = await root.ok("state", "show", "big", "--json");
    for (const text of [...documents, shown, root.read("pravo.state/resources/big.json")]) {
      for (const end of ends) expect(text).toMatch(end);
    }

    const [, result] = /"result": (900719925474099[345])\b/.exec(shown) ?? [];
    expect(await root.ok("output", "next", "--raw")).toBe(`${result}1`);
    expect(await root.actions("--full")).toEqual([]);
  });
});

test("only yes confirms", async () => {
  const root = await initialised(["std"], CHAIN);
  const answer = (command: string, input: string) =>
    root.spawn(process.execPath, [launcher, command], input).done;

  expect(await answer("apply", "y\n")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("cancelled"),
  });
  expect(await answer("apply", "")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("--auto-approve"),
  });
  expect(root.exists("lone.txt")).toBe(false);
  expect(await answer("apply", "yes\r\n")).toMatchObject({ code: 0 });
  expect(await answer("destroy", "no\n")).toMatchObject({
    code: 1,
    stdout: expect.stringContaining("cannot be undone"),
  });
  expect(root.exists("lone.txt")).toBe(true);
});

test("plan and apply say on stderr that the state does not exist yet, until it does", async () => {
  const root = await initialised(["std"], CHAIN);
  const notice = `the state at ${root.path("pravo.state")} does not exist yet`;
  for (const command of [["plan", "--json"], ["apply"], ["apply", "--auto-approve"]]) {
    const { stdout, stderr } = await root.run(...command);
    expect(stderr).toContain(notice);
    expect(stdout).not.toContain(notice);
  }
  expect((await root.run("plan")).stderr).toBe("");
});

test("a protection alone, like an output alone, counts under --detailed-exitcode", async () => {
  const root = await initialised(
    ["std"],
    'db: $std.#Resource.std_value & {input: 1}\nname: pravo.#Output & {value: "one"}',
  );
  await root.apply();
  root.edit("main.cue", "input: 1", "input: 1, $lifecycle: prevent_destroy: true");
  expect(await root.exits(2, "plan", "--detailed-exitcode")).toContain("db (std_value) will be protected");
  await root.apply();
  root.edit("main.cue", '"one"', '"two"');
  expect(await root.exits(2, "plan", "--store", "--detailed-exitcode")).toContain("so it is not stored");
});

test("a plan file is shown, applied once, and private like the state", async () => {
  const root = await initialised(["std"], CHAIN);
  const planned = await root.exits(2, "plan", "--out", "saved.plan", "--detailed-exitcode");
  expect(planned).toContain("pravo apply saved.plan");
  const actions = planned.slice(planned.indexOf("pravo will"), planned.indexOf("\nGraph"));
  expect(await root.ok("show", "saved.plan")).toContain(actions);

  root.write("altered.plan", root.read("saved.plan").replaceAll("lone.txt", "else.txt"));
  expect(await root.exits(1, "apply", "altered.plan")).toContain("digest");
  root.edit("main.cue", '"one"', '"two"');
  expect(await root.exits(3, "apply", "saved.plan")).toContain("main.cue");
  root.edit("main.cue", '"two"', '"one"');
  expect(await root.ok("apply", "saved.plan")).toContain("3 added");
  const hex = root.read("file.txt");
  expect((await root.run("apply", "saved.plan")).all).toContain("already");
  expect(root.read("file.txt")).toBe(hex);

  const inState = readdirSync(root.path("pravo.state"), { recursive: true }).map(
    (name) => `pravo.state/${name}`,
  );
  const open = ["saved.plan", "pravo.state", ...inState].filter(
    (name) => statSync(root.path(name)).mode & 0o077,
  );
  expect(inState).toContain("pravo.state/resources/seed.json");
  expect(open).toEqual([]);
  expect(root.read("pravo.state/.gitignore")).toBe("*\n");

  const { changes } = await root.json("plan", "--destroy", "--out", "end.plan");
  expect(actionsOf({ changes })).toEqual(["delete file", "delete lone", "delete seed"]);
  expect(await root.ok("apply", "end.plan")).toContain(
    "Destroy complete! Resources: 0 added, 0 changed, 3 destroyed.",
  );
  expect(await root.json("output")).toEqual({});
});

test("--replace spreads, and plan, why, graph and output tell of it", async () => {
  const root = await initialised(["std"], CHAIN);
  await root.apply();
  const hex = root.read("file.txt");
  expect(await root.ok("output")).toBe(`hex: "${hex}"\n`);

  const { stdout, stderr } = await root.run("plan", "--replace", "seed", "--json");
  expect(stderr).toBe("");
  expect(JSON.parse(stdout)).toMatchObject({
    summary: { add: 1, change: 1, destroy: 1, read: 0, blast_radius: 2 },
    changes: [
      {
        addr: "seed",
        type: "std_random",
        action: "replace",
        before: { hex },
        after: { hex: null },
        unknown: ["hex"],
      },
      { addr: "file", action: "update", reasons: ["it reads seed, which changes"], from: null, import: null },
    ],
    outputs: [{ name: "hex", action: "update", before: hex }],
    deferred: [],
    stats: { planned: 2, skipped: 1 },
    warnings: [],
  });

  root.edit("main.cue", "bytes: 4", "bytes: 5");
  expect(await root.ok("why", "file")).toBe(
    "file: update\n  - it reads seed, which changes\nseed: replace\n  - its inputs differ from those last applied\n",
  );
  expect(await root.ok("why", "lone")).toBe("lone: no change\n");
  expect(await root.ok("graph", "--dot")).toContain('"file" -> "seed";');

  root.edit("main.cue", 'std_file & {path: "lone.txt", content: "one"}', "std_value & {input: 1}");
  expect(await root.ok("why", "lone")).toBe("lone: replace\n  - its type was std_file\n");
});

test("a resource that is passed, listed or depended on is one resource", async () => {
  const root = await initialised(
    ["std"],
    `
#Page: {
	from: $std.#Resource.std_random
	file: $std.#Resource.std_file & {path: "page.txt", content: from.hex}
}
seed: $std.#Resource.std_random & {bytes: 4}
page: #Page & {from: seed}
all: [seed, page.file]
after: $std.#Resource.std_value & {input: 1, $depends_on: all}`,
  );
  expect(await root.actions()).toEqual(["create seed", "create page.file", "create after"]);
  expect((await root.json("graph")).edges).toEqual([
    { from: "after", to: "page.file" },
    { from: "after", to: "seed" },
    { from: "page.file", to: "seed" },
  ]);
});

test("prevent_destroy holds until it is set to false, and ignore_changes hides an edit", async () => {
  const file = (fields: string) => `file: $std.#Resource.std_file & {${fields}}`;
  const root = await initialised(
    ["std"],
    file('path: "a", content: "one", $lifecycle: prevent_destroy: true'),
  );
  await root.apply();
  expect(await root.exits(1, "destroy", "--auto-approve")).toContain(
    "would destroy it, but it has prevent_destroy",
  );
  root.edit("main.cue", '"a"', '"b"');
  expect(await root.exits(1, "plan")).toContain("would replace it");
  root.declare("");
  expect(await root.exits(1, "plan")).toContain("prevent_destroy: false");

  root.declare(
    file('path: "a", content: "two", $lifecycle: {prevent_destroy: false, ignore_changes: ["content"]}'),
  );
  expect(await root.apply()).toContain("0 added, 0 changed, 0 destroyed");
  expect(root.read("a")).toBe("one");
  root.declare("");
  expectInOrder(await root.apply(), "1 removed from the specification", "1 destroyed");
  expect(root.exists("a")).toBe(false);
});
