import fc from "fast-check";
import { expect, test } from "vitest";
import { UNKNOWN } from "../../../../kernel/host.ts";
import { hosted } from "../eval/support.ts";
import { begin, diagnosticsOf } from "./support.ts";

const LEAVES = [
  ...['"text"', "7", "1.5", "true", "null", "string", "_|_", '*"a" | "b"'],
  ...["net.id", "net.zones", "net.zones[0]", "net.tags", "net.tags.k", "net.nosuch", "net", "alias.id"],
  ...["db.key", "db.size + 1", '"u:\\(db.key)"', '"n-\\(net.id)"', "group.inner.id", "copy.inner.id"],
  ...[
    "via",
    "guarded.v",
    "guarded.w",
    "choice",
    "_template.id",
    "byId[net.id].id",
    "it.name",
    "len(net.zones)",
  ],
  ...[
    "_common",
    "_common & {i: net.id}",
    "[for z in net.zones {z}]",
    "{if db.size > 1 {gb: 1}}",
    "{gb: 1, n: gb}",
  ],
];

const { value } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 2 },
    { arbitrary: fc.constantFrom(...LEAVES), weight: 5 },
    fc.array(tie("value"), { maxLength: 2 }).map((parts) => `[${parts.join(", ")}]`),
    tie("value").map((part) => `[{port: ${part}}]`),
    fc.tuple(fc.constantFrom("gb", '"__proto__"'), tie("value")).map(([name, part]) => `{${name}: ${part}}`),
  ),
}));

const META_FIELDS = [
  [],
  [],
  [],
  ["$depends_on: [group]"],
  ["$lifecycle: prevent_destroy: true"],
  ["$nosuch: 1"],
];

const settings = fc
  .array(fc.tuple(fc.constantFrom("extra", "extra", "name", "size", "rule", "disk"), value), { maxLength: 2 })
  .map((fields) => fields.map((field) => field.join(": ")))
  .chain((fields) => fc.constantFrom(...META_FIELDS).map((meta) => [...fields, ...meta].join(", ")));

const PLACES = [
  ["it", (resource) => `it: ${resource}`],
  ["part.it", (resource) => `#Part: {it: ${resource}}\npart: #Part\nit: name: "n"`],
  ["all[0]", (resource) => `all: [for _ in [1] {${resource}}]\nit: name: "n"`],
] as const;

/** With `& _`, which adds nothing, no resource is plain. */
const specOf = (declaration, tail) => `
net: NET & {cidr_block: "c"}${tail}
db: SERVER & {size: 1}${tail}
group: inner: SERVER & {}${tail}
copy: group
alias: net
via: net.id
guarded: {v: *"x" | string, w: 1, if db.size > 1 {v: "y"}}
choice: *"a" | "b"
byId: {n1: db, other: group.inner}
_template: SERVER
_common: {gb: *1 | int}
${declaration}`;

const SUPPLIES = [
  ["net", { value: { id: UNKNOWN, zones: ["a", UNKNOWN], tags: { k: "v" } }, sensitive: [["tags", "k"]] }],
  ["db", { value: { id: "d1", key: "hunter2", size: 2 }, sensitive: [["key"]] }],
  ["net", { value: { id: "n1", zones: ["a"], tags: { gb: "5", k: "6" } }, sensitive: [["tags"]] }],
  ["group.inner", { value: { id: "g1" }, sensitive: [] }],
];

function outcomes(text, address) {
  const evaluation = begin(text);
  const seen = [];
  const look = () => {
    const mistakes = diagnosticsOf(() => {
      seen.push(evaluation.discover().nodes);
      const evaluated = evaluation.evaluate(address);
      seen.push({ ...evaluated, reads: evaluated.reads.toSorted() });
      evaluation.check();
    });
    seen.push(mistakes.map(({ summary }) => summary));
  };
  look();
  for (const [supplied, marked] of SUPPLIES) {
    evaluation.supply(supplied, marked);
    look();
  }
  return seen;
}

test("a simply written resource evaluates as unification would have it", () => {
  const agrees = fc.property(settings, fc.constantFrom(...PLACES), (fields, [address, place]) => {
    const [plain, unified] = ["", " & _"].map((tail) =>
      outcomes(specOf(place(`SERVER & {${fields}}${tail}`), tail), address),
    );
    expect(plain).toEqual(unified);
  });
  fc.assert(agrees, { seed: 1, numRuns: 150 });
});

test.each([
  ['b: Bag & {x: [a.id, {k: "\\(a.n)"}]}', true],
  ["#G: {r: Bag & {x: a.id}}, g: #G, b: Bag & {x: g.r.id}", true],
  ["_t: {k: 1}, b: Bag & {n: 1, x: _t & {id: a.id}}", true],
  ["b: Bag & {n: 1, x: n}", false],
  ["b: Bag & {x: a.id}, b: n: 1", false],
  ["b: Bag & {tags: p: a.id, tags: q: a.id}", false],
  ["b: Bag & {if a.n > 1 {x: 1}}", false],
])("whether b is exported the short way in %s is %s", (text, isPlain) => {
  const run = hosted(`let Bag = $maker.#Kinds.bag\na: Box\n${text}`);
  run.declared();
  expect(run.node("b").exportPlain(() => false) !== undefined).toBe(isPlain);
});

test("a guard in a loop bears only on the field that its label comes to", () => {
  const run = hosted(`
    all: {p: Box, q: Box}
    sizes: {"of-p": *1 | int, "of-q": *1 | int, for k, v in all {if v.n > 1 {"of-\\(k)": 2}}}
    b: Box & {x: sizes["of-p"]}`);
  expect(run.read("b")).toMatchObject({ value: { x: "?" }, reads: ["all.p"] });
  run.supply("all.p", { n: 0 });
  expect(run.read("b")).toMatchObject({ value: { x: 1 }, reads: ["all.p"] });
  run.supply("all.p", { n: 2 });
  expect(run.read("b")).toMatchObject({ value: { x: 2 }, reads: ["all.p"] });
});
