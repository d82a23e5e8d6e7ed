import { spawnSync } from "node:child_process";
import { describe, expect, test } from "vitest";
import { evaluate } from "../../../../plugins/cue/index.ts";
import { describeWith, toolPath } from "../../../support/tools.ts";
import { errorOf, lines, valueOf } from "./support.ts";

/** Only the closedness of the definition rules out the default. */
const CHOSEN = '#C: {m: *{t: "i"} | {t: "j", b?: 1}}, c: #C & {m: b: 1}, ';

/** Each program, and the order in which `for` meets the fields of its `s`. */
const ITERATED = [
  ["r: {b: 1, a: 1}, s: r & {z: 1, c: 1}", "zcba"],
  ["r: {m: 1}, s: {r, z: 1, {y: 1}, c: 1}", "zycm"],
  ['s: {for k in ["z", "c"] {(k): 1, y: 1}, ("d"): 1, a: 1}', "yadzc"],
  ["s: {if true {if true {z: 1}, y: 1}, a: 1}", "yaz"],
  ["s: {z?: 1, y?: 1, a: 1, y: 1, z: 1}", "zya"],
  ['s: {*{z: 1} | null, for k in ["y"] {(k): 1}, a: 1}', "ayz"],
  ["#A: {e: {z: 1, ...}}, #B: #A & {e: {y: 1, ...}}, t: #B & {e: {m: 1, a: 1}}, s: t.e", "mayz"],
  ["t: {[string]: {z: 1}, if true {e: y: 1}, e: a: 1}, s: t.e", "yaz"],
];

/** Each program, and the JSON of its field `x` with every digit and in order. */
const VALUES = [
  [String.raw`x: [len("\('a\xff\xfe\xc3b')"), len("\('\xff\xef\xbf\xbd\xef\xbf\xbd\xff\xff')")]`, "[5,12]"],
  ["#E: {l: #E} | int, x: #E & {l: l: 1}", '{"l":{"l":1}}'],
  ["#S: {a: int, b: a + 1} | null, x: (#S & {a: 1}).b", "2"],
  [
    'x: [1.50 * 2, 6 / 2, 3 / 2, 100 / 10, 1 / 3, 1e3, "\\(2.0)"]',
    '[3.00,3.0,1.5,10,0.3333333333333333333333333333333333,1E+3,"2.0"]',
  ],
  [
    "x: [9007199254740993 + 1, div(-5, 3), mod(-5, 3), quo(-5, 3), rem(-5, 3)]",
    "[9007199254740994,-2,1,-1,-2]",
  ],
  ['x: [\'a\' + \'b\', len("é"), "é" < "😀", [1, 2, 3][1:]]', '["YWI=",2,true,[2,3]]'],
  [
    "x: [(*1 | 2 | 3) & (2 | *3), (3 | (*1 | 2)) & (1 | 2), *{}.a | 4, or([1, 2]) & and([>1, <3])]",
    "[3,1,4,2]",
  ],
  ["#A: {a: 1}, x: {#A, b: 2}", '{"a":1,"b":2}'],
  ["#A: {s: {a: 1}}, v: #A, x: v.s & {b: 2}", '{"a":1,"b":2}'],
  ["x: {b: 1, a: 2} & {c: 1, a: 2}", '{"b":1,"c":1,"a":2}'],
  ["x: {[N=string]: V={name: N, twice: V.n * 2}, a: n: 1}", '{"a":{"name":"a","twice":2,"n":1}}'],
  ['x: {K=("a" + "b"): 1, c: K, "__proto__": 2}', '{"ab":1,"c":1,"__proto__":2}'],
  ["x: {a: b + 100, b: a - 100, a: 200}", '{"a":200,"b":100}'],
  ["x: y & {a: 1}, y: x & {b: 2}", '{"a":1,"b":2}'],
  ["#L: {h: _, t: *null | #L}, x: #L & {h: 1, t: h: 2}", '{"h":1,"t":{"h":2,"t":null}}'],
  ["#T: [string]: k: #T, x: #T & {a: k: b: {}}", '{"a":{"k":{"b":{"k":{}}}}}'],
  ["#F: {i: _, o: i}, x: (#F & {i: (#F & {i: 1}).o}).o", "1"],
  ["y: {if a.on {a: n: 1}, a: on: true}, x: y.a.n", "1"],
  ["y: {if a.n == _|_ {b: bad: 1}, if b.on {a: n: 1}, a: {}, b: on: true}, x: y.b", '{"on":true}'],
  [
    'g: {(name): 1, (env): 2, pre: *"f" | string, if true {pre: "e"}}, name: "\\(env)-a", env: g.pre, x: [name, g.e]',
    '["e-a",2]',
  ],
  ["x: {a: 1} & matchN(1, [{a: int}, {b!: int}]) & matchIf({a: 1}, {a: >0}, null)", '{"a":1}'],
  [`${CHOSEN}x: [c.m, c.m & _, [for v in c {k: v}][0].k]`, JSON.stringify(Array(3).fill({ t: "j", b: 1 }))],
  ['#F: {in: *{t: "i"} | {t: "j", b: 1}, out: in}, y: #F & {in: b: 1}, x: y.out.t', '"j"'],
  ["#C: {m: {a: int} | {b: int}}, c: #C & {m: b: 1}, x: c.m", '{"b":1}'],
  ["#C: {m: a: 1, n: b: 1}, c: #C, for v in c {x: v}", '{"a":1,"b":1}'],
  ["#F: {in: <10, out: 1}, x: [(#F & {in: 11}).out == _|_, (#F & {in: 9}).out == _|_]", "[true,false]"],
  [
    "#F: {i: _, o: {for k, v in i {(k): (#F & {i: v}).o}}}, x: (#F & {i: a: b: c: {}}).o",
    '{"a":{"b":{"c":{}}}}',
  ],
  ["#F: {N=n: int, if n > 0 {f: #F & {n: N - 1}}}, y: #F & {n: 3}, x: y.f.f.f", '{"n":0}'],
  ["#F: {n: int, if n > 0 {f: #F & {n: 1}}}, x: *(#F & {n: 3}) | 0", "0"],
  [
    "#T: {k: int, if k > 0 {l: *null | {v: #T & {k: 1}}, r: *null | {v: #T & {k: 1}}}}, x: (#T & {k: 1}).l",
    "null",
  ],
  ...ITERATED.map(([text, keys]) => [`${text}, x: [for k, _ in s {k}]`, JSON.stringify([...keys])]),
];

/** Each program, and the code of its error. */
const ERRORS = [
  ["x: 1 & 1.0", "conflict"],
  ["x: int & >1 & <1.5", "conflict"],
  ["x: [1] & [1, 2]", "conflict"],
  ["x: (*1 | 2) & (1 | *2)", "incomplete"],
  ["x: {a!: 1}", "required"],
  ["#A: {s: {a: 1}}, x: #A & {s: b: 1}", "not-allowed"],
  ["#A: {a: 1}, x: {#A, s: a: 1} & {s: b: 1}", "not-allowed"],
  ["x: close({}).a", "undefined-field"],
  ["x: y", "unresolved"],
  ['import "list"\nx: 1', "invalid"],
  ["x: 1 / 0", "invalid"],
  ["x: {", "syntax"],
  ["x: a: x", "cycle"],
  ["x: b: c, c: d: x", "cycle"],
  ["#L: {h: 1, t: #L}, x: #L", "cycle"],
  ["y: {f: h: g, g: _}, w: {f: _, g: f}, x: w & y", "cycle"],
  ["f: {n: int, out: n + (f & {n: 1}).out}, x: (f & {n: 1}).out", "cycle"],
  ["x: {a: b + 1, b: a - 1}", "cycle"],
  ['x: {a: 1, for k, v in x {(k + "q"): v}}', "cycle"],
  ["x: {if x.b == _|_ {b: 1}}", "cycle"],
  ["let A = B, let B = A, x: A", "cycle"],
];

test.each(VALUES)("%s", (text, json) => expect(evaluate({ "in.cue": text }).exportJson(["x"])).toBe(json));

test.each(ERRORS)("%s is an error", (text, code) => expect(errorOf(text, "x").code).toBe(code));

describeWith(["cue"], "cue", () => {
  const run = (input) => spawnSync(toolPath("cue"), ["export", "-e", "x", "-"], { input, encoding: "utf8" });

  test("gives the values above", () => {
    for (const [text, json] of VALUES) expect(run(text).stdout.replace(/\s/g, ""), text).toBe(json);
  });

  test("refuses the programs above", () => {
    for (const [text] of ERRORS) expect(run(text).status, text).toBe(1);
  });
});

describe("errors", () => {
  const linesOf = ({ positions }) => positions.map(({ source, offset }) => source.locate(offset).line);

  test("are all reported, each with its path and sources", () => {
    const { problems } = errorOf("a: b: 1\na: b: int\na: b: 2\nc: [string]\nd: a.b");
    expect(problems.map(({ path }) => path)).toEqual([
      ["a", "b"],
      ["c", 0],
    ]);
    expect(linesOf(problems[0]).sort()).toEqual([1, 2, 3]);
  });

  test("of a disjunction point at the user's line first", () => {
    expect(linesOf(errorOf('#A: "a" | "b"\nx: #A\nx: "c"').problems[0])[0]).toBe(3);
    expect(linesOf(errorOf('#A: {k: "a"} | {k: "b"}\nx: #A\nx: k: "c"').problems[0])[0]).toBe(3);
  });

  test("carry the names that would have done", () => {
    expect(errorOf("#A: {name?: string}, x: #A & {nme: 1}").problems).toMatchObject([
      { name: "nme", candidates: ["name"] },
    ]);
    expect(errorOf("a: name: 1, x: a.nme").problems).toMatchObject([{ name: "nme", candidates: ["name"] }]);
  });

  test("in siblings do not stop an export", () => {
    expect(valueOf("a: {bad: 1 & 2, good: [3]}", "a", "good", 0)).toBe(3);
    expect(errorOf("a: 1", "b").code).toBe("undefined-field");
  });

  test("say what is not implemented", () => {
    expect(errorOf('import "tool/exec"\nx: exec.Run').code).toBe("unsupported");
  });
});

describe("limits", () => {
  test("let a deep tree through whose terms differ only in their last field", () => {
    const tree = (depth) => (depth > 0 ? `{sub: ${tree(depth - 1)}, op: "b"}` : "1");
    const schema = '#E: {sub: #E, op: "a"} | {sub: #E, op: "b"} | int';
    expect(valueOf(`${schema}\nx: #E & ${tree(40)}`, "x", ...Array(40).fill("sub"))).toBe(1);
  });

  test.each([
    ["operations", (i) => `a${i + 1}: a${i} + 1`],
    ["defaults", (i) => `a${i + 1}: *(a${i} + 1) | int`],
    ["functions", (i) => `a${i + 1}: (#F & {i: a${i}}).o`],
  ])("let a chain of 5,000 %s through", (_, link) => {
    expect(valueOf(`#F: {i: int, o: i + 1}\na0: 0\n${lines(5000, link)}`, "a5000")).toBe(5000);
  });

  test.each([
    ["depth", `a0: 1\n${lines(2000, (i) => `a${i + 1}: b: a${i}`)}\nx: a2000`],
    ["doubling strings", `a0: "xx"\n${lines(40, (i) => `a${i + 1}: a${i} + a${i}`)}\nx: a40`],
    ["a repeated string", 'x: "ab" * 1000000000000'],
    ["squared numbers", `a0: 10\n${lines(40, (i) => `a${i + 1}: a${i} * a${i}`)}\nx: a40`],
    ["an exponent", "x: 1e999999999"],
    ["a comprehension", `l: [${lines(1000, () => "1,")}]\nx: [for a in l for b in l for c in l {a}]`],
    ["disjunctions", lines(30, (i) => `x: {a${i}: 1} | {b${i}: 1}`)],
    ["a refusal behind a default", 'x: *("ab" * 1000000000000) | "small"'],
  ])("refuse %s", (_, text) => expect(errorOf(text, "x").code).toBe("limit"));
});
