import fc from "fast-check";
import { expect, test } from "vitest";
import { merge, withParts } from "../../kernel/model/merging.ts";

const strings = { kind: "set", element: "string" };
const rule = { port: { type: "number" }, cidrs: { type: strings }, protocol: { type: "string" } };
const SCHEMA = {
  attributes: {
    arns: { type: strings },
    tags: { type: { kind: "map", element: "string" } },
    policy: { type: "string" },
    rules: { type: { kind: "nested", nesting: "set", attributes: rule } },
  },
};

test("a change to a set is carried over to another, element by element", () => {
  const names = fc.subarray([..."abcdef"]);
  const carries = fc.property(names, names, names, (base, before, after) => {
    const { arns } = merge(SCHEMA, { arns: base }, { arns: before }, { arns: after });
    const expected = [..."abcdef"].filter((name) =>
      before.includes(name) === after.includes(name) ? base.includes(name) : after.includes(name),
    );
    expect([...arns].sort()).toEqual(expected);
  });
  fc.assert(carries, { seed: 1, numRuns: 500 });
});

test("a map takes only the keys that changed, and a lone value is overwritten", () => {
  const base = { tags: { a: "1", b: "1", lost: "1" }, policy: "ours" };
  const before = { tags: { a: "1", b: "1", stray: "1" }, policy: "theirs" };
  const after = { tags: { a: "2", c: "1", stray: "1" }, policy: "new" };
  expect(merge(SCHEMA, base, before, after)).toEqual({ tags: { a: "2", c: "1", lost: "1" }, policy: "new" });
});

test("an element that both sides changed gains only the change", () => {
  const rules = (...cidrs) => ({ rules: [{ port: 443, protocol: "tcp", cidrs }] });
  expect(merge(SCHEMA, rules("a"), rules("a", "stray"), rules("a", "b", "stray"))).toEqual(rules("a", "b"));
});

test("a new element leaves out the items that it has taken over from one that the base lacks", () => {
  const rules = (...groups) => ({ rules: groups.map((cidrs) => ({ port: 22, protocol: "tcp", cidrs })) });
  const [base, before] = [rules(["a"]), rules(["a"], ["stray"])];
  expect(merge(SCHEMA, base, before, rules(["a"], ["stray", "b"]))).toEqual(rules(["a"], ["b"]));
  expect(merge(SCHEMA, base, before, rules(["a", "stray"]))).toEqual(rules(["a"]));
});

test("parts are taken over where they are missing on either side", () => {
  const paths = [["tags", "a"], ["tags", "b"], ["arns"]];
  expect(
    withParts({ tags: { a: "1", c: "1" }, arns: ["x"] }, { tags: { b: "2" }, arns: null }, paths),
  ).toEqual({
    tags: { b: "2", c: "1" },
    arns: null,
  });
});
