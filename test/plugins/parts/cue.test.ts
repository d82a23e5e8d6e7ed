import { expect, test } from "vitest";
import { Site } from "./site.ts";

const thing = (name: string, rest = "") => `$cloud.#Resource.thing & {name: "${name}", ${rest}}`;
const SPARE = Array.from({ length: 12 }, (_, i) => `spare${i}: ${thing(`spare${i}`)}`).join("\n");
const env = (name: string) => `(pravo.#Env & {name: "${name}", default: "unset"}).value`;

async function applied(
  body: string,
  { provider = "", given = {}, tags = {}, files = {}, folder = "." } = {},
) {
  const site = Object.assign(new Site(), { folder });
  // A provider plans no write-only value.
  const plan = site.cloud.plan.bind(site.cloud);
  site.cloud.plan = (call) => plan({ ...call, config: call.config && { ...call.config, password: null } });
  site.write({
    "cue.mod/module.cue": 'module: "example.com/m"\nlanguage: version: "v0.16.0"\n',
    "frame.cue": `package main
      import "pravo.dev/pravo"
      import "pravo.dev/providers/test/cloud"
      $settings: pravo.#Settings & {state: backend: "memory"}
      $cloud: cloud.#Provider & {${provider}}\n`,
    "spare.cue": `package main\n${SPARE}\n`,
    "main.cue": `package main\n${body}\n`,
    ...files,
  });
  await site.apply({ given, tags });
  return site;
}

test("an edit reaches the users of a name, and loads no other records", async () => {
  const site = await applied(
    `_size: 1\na: ${thing("a", "size: _size")}\nb: ${thing("b", "links: [a.etag]")}`,
  );
  expect(await site.outcome()).toEqual({ actions: [], isWhole: false, shards: 1 });
  site.edit("main.cue", "_size: 1", "_size: 2");
  expect(await site.outcome()).toEqual({ actions: ["update a", "update b"], isWhole: false, shards: 1 });
});

test("a new file may add to a field that another declares", async () => {
  const site = await applied("");
  site.write({ "more.cue": "package main\nif true {spare3: size: 5}\n" });
  expect(await site.outcome()).toMatchObject({ actions: ["update spare3"], isWhole: false });
});

test.each(['"spare\\(3)": size: 5', '[=~"spare3"]: size: 5', "_more: spare3: size: 5\n_more"])(
  "a package is evaluated whole if a declaration does not name its fields: %j",
  async (body) => {
    const site = await applied("");
    site.write({ "more.cue": `package main\n${body}\n` });
    expect(await site.outcome()).toMatchObject({ actions: ["update spare3"], isWhole: true });
  },
);

test("the environment reaches its readers, and a provider's resources only if its settings change", async () => {
  const site = await applied(`import "pravo.dev/pravo"\na: ${thing("a", `links: [${env("LINK")}]`)}`, {
    provider: `region: ${env("REGION")}`,
  });
  const outcome = await site.outcome({ given: { LINK: "set" } });
  expect(outcome).toEqual({ actions: ["update a"], isWhole: false, shards: 1 });
  expect(await site.outcome({ given: { REGION: "south" } })).toMatchObject({ isWhole: true });
});

test("what a provider adds to its types reaches their resources", async () => {
  const site = await applied("", { provider: `#Resource: thing: links: [${env("LINK")}]` });
  expect((await site.outcome({ given: { LINK: "set" } })).actions).toHaveLength(12);
  site.edit("frame.cue", "#Resource: thing: links", "_links");
  expect((await site.outcome()).actions).toHaveLength(12);
});

test.each([
  [
    "an import that nothing uses",
    'import "strings"\n_up: strings.ToUpper("a")',
    ["strings.ToUpper", ""],
    "not used",
  ],
  ["a let that nothing uses", "let ONE = 1\n_one: ONE", ["_one: ONE", ""], "unreferenced"],
  ["a name that is gone", `_one: 1\na: ${thing("a", "size: _one")}`, ["_one: 1", ""], "not found"],
  [
    "a $ field that nothing uses",
    `g: {$x: 1, a: ${thing("a")}}\n_use: g.$x`,
    ["_use: g.$x", ""],
    "means nothing",
  ],
  [
    "a misspelt holder",
    "_spot: 1",
    ["_spot: 1", "spxre3: $lifecycle: prevent_destroy: true"],
    "applies to nothing",
  ],
  [
    "a provider that is out of its users' scope",
    'import "pravo.dev/providers/test/cloud"\n$other: cloud.#Provider\na: $other.#Resource.thing & {name: "a"}',
    ["$other: cloud.#Provider", "if true {$other: cloud.#Provider}"],
    "not found",
  ],
  ["forgetting what is declared", "_spot: 1", ["_spot: 1", '$forget: ["spare3"]'], "still declares"],
  [
    "a move from what is declared",
    "_spot: 1",
    ["_spot: 1", `a: ${thing("a", '$from: "spare3"')}`],
    "still declares",
  ],
])("a mistake that lies in a part that no edit touched is found: %s", async (_, body, [from, to], words) => {
  const site = await applied(body);
  site.edit("main.cue", from, to);
  await expect(site.plan()).rejects.toThrow(words);
});

test("after a move between two groups, plans are of a part again", async () => {
  const groups = (from: string, to: string) => `g: {a: ${thing("a")}, ${from}}\nh: {${to}}`;
  const site = await applied(groups(`b: ${thing("b")}`, ""));
  site.write({ "main.cue": `package main\n${groups("", `b: ${thing("b", '$from: "g.b"')}`)}\n` });
  expect(await site.outcome()).toMatchObject({ actions: ["move h.b"], isWhole: true });
  await site.apply();
  expect(await site.outcome()).toMatchObject({ actions: [], isWhole: false });
});

test.each([
  ["A=_a: {one: 1}\n_first: A.one\n_size: A.size"],
  ["_size: int\nif true {A=_a: {}, _size: A.size}"],
])("an edit to a field reaches the users of its alias: %j", async (body) => {
  const files = {
    "size.cue": "package main\n_a: size: 1\n",
    "b.cue": `package main\nb: ${thing("b", "size: _size")}\n`,
  };
  const site = await applied(body, { files });
  site.edit("size.cue", "1", "2");
  expect(await site.outcome()).toMatchObject({ actions: ["update b"], isWhole: false });
});

test("a let may hide a provider", async () => {
  const files = {
    "other.cue":
      'package main\nimport "pravo.dev/providers/test/cloud"\n$other: cloud.#Provider & {region: "far"}\n',
  };
  const site = await applied(`_first: $cloud.#Resource.thing\na: ${thing("a")}`, { files });
  site.edit("main.cue", "_first", "let $cloud = $other\n_first");
  expect((await site.plan()).plan.changes).toMatchObject([{ action: "record", address: "a" }]);
});

test("a file of the package may be embedded too", async () => {
  const reader = `@extern(embed)\npackage main\n_text: _ @embed(file=main.cue,type=text)\na: ${thing("a", "links: [_text]")}\n`;
  const site = await applied("_word: 1", { files: { "reader.cue": reader } });
  site.edit("main.cue", "1", "2");
  expect(await site.outcome()).toMatchObject({ actions: ["update a"], isWhole: false });
});

test("a file of a parent folder may be in an imported package too", async () => {
  const files = {
    "lib/lib.cue": "package main\nname: word\n",
    "prod/a.cue": `package main\nimport lib "example.com/m/lib:main"\na: ${thing("a", "links: [lib.name]")}\n`,
  };
  const site = await applied('word: "one"', { files, folder: "prod" });
  site.edit("main.cue", "one", "two");
  expect(await site.outcome()).toMatchObject({ actions: ["update a"], isWhole: false });
});

test("a tag reaches the fields that take it, by key or by shorthand", async () => {
  const body = `_size: *1 | int @tag(size,type=int)\n_tier: *"low" | string @tag(tier,short=high)
    a: ${thing("a", "size: _size")}\nb: ${thing("b", "links: [_tier]")}`;
  const site = await applied(body, { tags: { size: "2" } });
  const outcome = (tags) => site.outcome({ tags });
  expect(await outcome({ size: "2" })).toMatchObject({ actions: [], isWhole: false });
  expect(await outcome({ size: "-2" })).toMatchObject({ actions: ["update a"], isWhole: false });
  expect(await outcome({ high: "" })).toMatchObject({ actions: ["update a", "update b"], isWhole: false });
});

test.each([
  ["a provider's setting", (secret) => ["", { provider: `token: "${secret}"` }]],
  ["a field that it uses", (secret) => [`_pin: "${secret}"`, { provider: "token: _pin" }]],
  ["a tag", (secret) => ["_pin: string @tag(pin)", { provider: "token: _pin", tags: { pin: secret } }]],
  ["a write-only value", (secret) => [`_pin: "${secret}"\na: ${thing("a", "password: _pin")}`, {}]],
  [
    "a default",
    (secret) => [
      `import "pravo.dev/pravo"\n_pin: pravo.#SecretEnv & {name: "PIN", default: "${secret}"}`,
      {},
    ],
  ],
])("a secret that no record holds cannot be guessed from the notes on the units: %s", async (_, specOf) => {
  const unitsWith = async (secret) => {
    const [body, options] = specOf(secret);
    const site = await applied(body, options);
    expect(await site.outcome({ tags: options.tags })).toMatchObject({ isWhole: false });
    return (await site.notes({ tags: options.tags })).replace(/"files":\{.*?\}/, "");
  };
  expect(await unitsWith("4711")).toEqual(await unitsWith("0815"));
});

test("nothing is noted if such a secret is embedded", async () => {
  const files = {
    "pin.txt": "4711",
    "pin.cue": "@extern(embed)\npackage main\n_pin: _ @embed(file=pin.txt)\n",
  };
  expect(await (await applied("", { provider: "token: _pin", files })).notes()).toBeUndefined();
});

test("a resource's own refresh age counts, though no edit reaches it", async () => {
  const site = await applied(`a: ${thing("a", '$lifecycle: refresh: "1h"')}\nb: ${thing("b", "size: 1")}`);
  site.edit("main.cue", "size: 1", "size: 2");
  await site.apply();
  expect(await site.outcome()).toMatchObject({ actions: [], isWhole: false });
  expect((await site.plan()).plan.stats.withinAge).toBe(1);
});
