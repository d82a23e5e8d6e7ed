import { spawnSync } from "node:child_process";
import { rmSync } from "node:fs";
import { expect, test } from "vitest";
import { launcher } from "../support/cli.ts";
import { actionsOf, expectInOrder, initialised } from "./support.ts";

const ESCAPE = "\u001b";

test("CRLF and a byte-order mark change no plan, and labels may be in any script", async () => {
  const root = await initialised(
    ["std"],
    `
όνομα: $std.#Resource.std_file & {
	path: "файл.txt"
	content: """
		one
		two
		"""
}
設定: "a/b নাম": $std.#Resource.std_value & {input: όνομα.path}
"__proto__": $std.#Resource.std_value & {input: {"__proto__": 1, constructor: 2}}`,
  );
  const clean = await root.json("plan");
  expect(actionsOf(clean)).toEqual(['create "__proto__"', "create όνομα", 'create 設定."a/b নাম"']);
  expect(JSON.stringify(clean.changes[0].after.input)).toBe('{"__proto__":1,"constructor":2}');

  for (const name of ["main.cue", "providers.cue", "cue.mod/module.cue", "pravo.lock.json"]) {
    root.write(name, `\ufeff${root.read(name).replaceAll("\n", "\r\n")}`);
  }
  expect(await root.json("plan")).toEqual(clean);
  await root.apply();
  expect(root.read("файл.txt")).toBe("one\ntwo");
  expect(await root.json("state", "show", '設定."a/b নাম"')).toMatchObject({
    attributes: { output: "файл.txt" },
  });

  root.write("main.cue", Buffer.from("\ufeffpackage main\n", "utf16le"));
  expectInOrder(await root.exits(6, "plan"), "main.cue", "UTF-8");
});

test("control characters in labels, values and reasons stay text", async () => {
  const root = await initialised(
    ["std"],
    String.raw`
"a\u001b[2J": $std.#Resource.std_value & {input: {"k\u001b[1m": "\u001b]0;title\u0007 \u009b31m \u202e\r"}}
out: pravo.#Output & {value: "\u001b[31m"}`,
  );
  const printed = [
    await root.apply("--reason", `${ESCAPE}[2J`),
    await root.ok("state", "log"),
    await root.ok("eval", "--json"),
    await root.ok("graph", "--dot"),
  ];
  for (const text of printed) {
    expect(text).toContain("\\u001b");
    expect(text.replaceAll("\n", "")).not.toMatch(/[\p{Cc}\u202e]/u);
  }
});

test("a change that would not show is spelt out", async () => {
  const root = await initialised(
    ["std"],
    String.raw`a: $std.#Resource.std_value & {input: "ad\u200bmin\u00a0é"}`,
  );
  for (const form of [[], ["--markdown"]])
    expect(await root.ok("plan", ...form)).toContain(String.raw`"ad\u200bmin\u00a0é"`);
});

const hasScript = spawnSync("script", ["--version"], { encoding: "utf8" }).stdout?.includes("util-linux");

test.runIf(hasScript)("a terminal gets colour, unless it is turned off", async () => {
  const env = { TERM: "xterm", NO_COLOR: "", NODE: process.execPath, PRAVO: launcher };
  const root = await initialised(["std"], "a: $std.#Resource.std_random & {bytes: 4}", env);
  const onTerminal = async (args: string) =>
    (await root.spawn("script", ["-qec", `"$NODE" "$PRAVO" ${args}`, "/dev/null"]).done).stdout;

  expect(await onTerminal("plan")).toContain(`${ESCAPE}[32m  + a: {`);
  expect(await onTerminal("plan --no-color")).toMatch(/^ {2}\+ a: \{/m);
  root.env.FORCE_COLOR = "1";
  expect(await root.apply()).not.toContain(ESCAPE);
});

test.runIf(hasScript)("a terminal and a summary are told what a drift without values means", async () => {
  const env = { TERM: "xterm", NODE: process.execPath, PRAVO: launcher };
  const root = await initialised(["std"], 'a: $std.#Resource.std_file & {path: "a", content: "x"}', env);
  await root.apply();
  rmSync(root.path("a"));
  const { stdout } = await root.spawn("script", ["-qec", '"$NODE" "$PRAVO" drift', "/dev/null"]).done;
  for (const report of [stdout, await root.exits(2, "drift", "--markdown")])
    expect(report).toContain("reported gone by its provider");
});

test("eval and schema print what a spec can use", async () => {
  const root = await initialised(
    ["std"],
    `
size: *4 | int @tag(size,type=int)
seed: $std.#Resource.std_random & {bytes: size * 2}
label: "build-\\(seed.hex)"`,
  );
  expectInOrder(await root.ok("eval", "-t", "size=8"), "size: 8", "bytes: 16", "label: (known after apply)");
  expect(await root.json("eval", "-e", "[size + 1]")).toEqual([5]);
  expect(await root.exits(6, "eval", "-e", "sede.hex")).toContain("Did you mean seed?");
  expectInOrder(
    await root.ok("schema", "std_random"),
    "bytes: number // required",
    "hex: string // computed",
  );
  expect(await root.exits(1, "schema", "std_fil")).toContain("std_file");
});
