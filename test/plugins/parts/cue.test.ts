import { expect, test } from "vitest";
import { Site } from "./site.ts";

const thing = (name: string, rest = "") => `$cloud.#Resource.thing & {name: "${name}", ${rest}}`;
const SPARE = Array.from({ length: 12 }, (_, i) => `spare${i}: ${thing(`spare${i}`)}`).join("\n");
const env = (name: string) => `(pravo.#Env & {name: "${name}", default: "unset"}).value`;

async function applied(body: string, { provider = "", given = {} } = {}) {
  const site = new Site();
  site.write({
    "cue.mod/module.cue": 'module: "example.com/m"\nlanguage: version: "v0.16.0"\n',
    "frame.cue": `package main
      import "pravo.dev/pravo"
      import "pravo.dev/providers/test/cloud"
      $settings: pravo.#Settings & {state: backend: "memory"}
      $cloud: cloud.#Provider & {${provider}}\n`,
    "spare.cue": `package main\n${SPARE}\n`,
    "main.cue": `package main\n${body}\n`,
  });
  await site.apply({ given });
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
