import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { formatPath } from "../../kernel/host.ts";
import { definePolicy, isKnown } from "../../policies/api/index.ts";
import { judge, unknown } from "../../policies/api/test.ts";
import { blastRadius, changeFreeze, protectTypes } from "../../policies/ready/index.ts";
import { consult } from "../../policies/runtime/consult.ts";
import { parseJson } from "../../policies/runtime/json.ts";
import { extendPath, parsePath } from "../../policies/runtime/paths.ts";

const after = { name: "web", ports: [80, unknown], tags: { "a.b": unknown, team: "x" } };
const verdictOf = (read, change = {}) =>
  judge(definePolicy({ name: "p", eachChange: ({ change }) => read(change) }), {
    changes: [{ addr: "web", type: "t", after, ...change }],
  });

describe("an unknown leaves its change undecided", () => {
  test.each([
    ["by name", (change) => change.after.tags["a.b"]],
    ["in config", (change) => change.config.ports[1]],
    ["by spread", (change) => ({ ...change.after.tags })],
    ["by JSON.stringify", (change) => JSON.stringify(change)],
    ["by iteration", (change) => [...change.after.ports]],
    ["by a search", (change) => change.after.ports.includes(22)],
    ["by Object.values", (change) => Object.values(change.after.tags)],
    ["as text", (change) => `${change.after.ports}`],
    ["after the list of them is emptied", (change) => change.unknown.splice(0) && change.after.ports[1]],
    [
      "when caught",
      (change) =>
        Promise.resolve()
          .then(() => change.after.ports[1])
          .catch(() => 0),
    ],
  ])("%s", async (_, read) => expect((await verdictOf(read)).undecided).toEqual(["web"]));

  test("but not when only what is known is read", async () => {
    const read = ({ after }) => [after.name, after.ports[0], after.ports.length, Object.keys(after.tags)];
    expect((await verdictOf(read)).undecided).toEqual([]);
  });

  test("and denies a replace", async () => {
    const { denials } = await verdictOf((change) => change.after.ports[1], { action: "replace" });
    expect(denials).toEqual([expect.stringContaining("a replace destroys before that is known")]);
  });
});

test("what a hook asks about each change crosses out of the sandbox together, and once", async () => {
  const changes = ["a", "b", "c"].map((addr) => ({
    head: { addr, type: addr === "b" ? "other" : "t" },
    text: "",
  }));
  const events = [];
  const eachChange = async ({ change, estate }) => {
    if (change.type !== "t") return;
    await estate.get(change.addr);
    await estate.ofType("t");
    events.push(`judged ${change.addr}`);
  };
  const question = { hook: "eachChange", context: { now: "2030-01-01T00:00:00Z" }, subject: {}, changes };
  const ask = async ({ method, subject }) => (events.push(`${method} ${subject}`), []);
  await consult({ name: "p", eachChange }, question, () => undefined, ask);
  expect(events).toEqual(["get c", "get a", "ofType t", "judged a", "judged c"]);
});

test("isKnown is false at, above and below an unknown", () => {
  const change = { unknown: ['tags."a.b"', "ports[1]"] };
  const paths = [[], ["tags"], ["tags", "a.b"], ["ports", "1", "x"], ["tags", "a"], ["ports", 0], ["name"]];
  expect(paths.map((path) => isKnown(change, ...path))).toEqual([
    false,
    false,
    false,
    false,
    true,
    true,
    true,
  ]);
});

test("paths are spelt as the kernel spells them", () => {
  const steps = fc.array(fc.oneof(fc.nat(), fc.string(), fc.string({ unit: "grapheme" })));
  const property = fc.property(steps, (path) => {
    expect(parsePath(formatPath(path))).toEqual(path);
    expect(path.reduce(extendPath, "")).toBe(formatPath(path));
  });
  fc.assert(property, { seed: 1 });
});

test("only integers past 2^53 become BigInt", () => {
  const text =
    '[9007199254740991, -9007199254740993, "\\" 9007199254740993", 0.12345678901234567, {"__proto__": 1e21}]';
  const [safe, , ...rest] = JSON.parse(text);
  expect(parseJson(text)).toEqual([safe, -9007199254740993n, ...rest]);
});

test.each([
  [() => definePolicy({ name: "p" }), "p has no hook"],
  [() => definePolicy({ onGc() {} }), "needs a name"],
  [() => definePolicy({ name: "p", onGc: undefined }), "must be a plain or an async function"],
  [() => definePolicy({ name: "p", *onGc() {} }), "must be a plain or an async function"],
  [() => definePolicy([]), "a plain object"],
  [() => protectTypes({ type: ["a"] }), 'protectTypes has no option "type"'],
  [() => protectTypes({ types: "a" }), '"types" of protectTypes must be a list'],
  [() => blastRadius(), '"max" of blastRadius must be a whole number'],
  [() => changeFreeze({ periods: [{ from: "2030-01-01", until: "soon" }] }), '"periods" of changeFreeze'],
])("a malformed policy is refused (%#)", (make, reason) => expect(make).toThrow(reason));
