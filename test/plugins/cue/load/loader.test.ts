import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { openSpec } from "../../../../plugins/cue/spec/spec.ts";
import { describeWith, toolPath } from "../../../support/tools.ts";
import { brief, diagnosticsOf, folderWith, MODULE, open } from "../spec/support.ts";

const main = (text) => ({ "r/main.cue": `package a\n${text}` });
const embedding = (args, files = {}) => ({
  "r/main.cue": `@extern(embed)\npackage a\nx: _ @embed(${args})`,
  ...files,
});
const TAGGED = main(
  'i: *0 | int @tag(i,type=int)\nn: *0 | number @tag(n,type=number)\nb: *false | bool @tag(b,type=bool)\n#D: s: *"" | string @tag(s,short=x|y)\nd: #D',
);
const GUARDED = { ...main("a: 1"), "r/b.cue": "@if(p && !(q || r))\npackage a\nb: 1" };
const LIBRARY = {
  "lib/lib.cue": 'package lib\nk: *"d" | string @tag(k)',
  "lib/p.cue": "@if(p)\npackage lib\np: 1",
};

const LOADS = {
  "parents, but no ignored file": [
    {
      ...main("a: top"),
      "top.cue": "package a\ntop: 1",
      "other.cue": "package other\no: 1",
      "other_test.cue": "package other\no: 2",
      "alone.cue": "package _\no: 3",
      "r/_b.cue": "@ignore()\npackage a\nb: 1",
      "r/.#main.cue": "someone@somewhere.123",
      "r/._main.cue": Buffer.of(0, 5, 22, 7, 255),
      "r/main.cue~": "package a\nc: 1",
      "r/d_test.cue": "@if(test)\npackage a\nd: 1",
      "r/e_tool.cue": "package a\ncommand: hello: {}",
      "r/ee_tool.cue": 'package a\nimport "tool/cli"\n#Say: cli.Print',
      "r/f.cue": "@ignore()\nf: 1",
      "r/g.cue": "@ignore()\npackage z\ng: 1",
      "r/sub/h.cue": "package a\nh: 1",
    },
  ],
  "the module's packages": [
    {
      ...main(
        'import ("example.com/m/lib@v0", "example.com/m/lib:two", t "example.com/m:top")\nx: [lib, two, t]',
      ),
      ...LIBRARY,
      "lib/two.cue": "package two\nn: 2",
      "two.cue": "package two\ninherited: true",
      "top.cue": "package top\nn: 3",
    },
    { p: "" },
  ],
  "pkg, usr and gen as one": [
    {
      ...main('import "y.com/p"\nx: p'),
      "cue.mod/pkg/y.com/p/a.cue": "package p\na: 1",
      "cue.mod/usr/y.com/p/a.cue": "package p\nb: a",
      "cue.mod/gen/y.com/p/a.cue": "@if(!q)\npackage p\nc: 1",
      "cue.mod/pkg/y.com/p/a_test.cue": "package p\nd: 1",
      "cue.mod/pkg/y.com/p/data.cue": "e: 1",
      "cue.mod/pkg/y.com/up.cue": "package p\nup: 1",
    },
  ],
  "typed tags": [TAGGED, { i: "0x10", n: "-1.5", b: "true", s: "a=b" }],
  "a shorthand": [TAGGED, { y: "" }],
  "an @if that holds": [GUARDED, { p: "" }],
  "an @if that fails": [GUARDED, { p: "", r: "" }],
  "CRLF and a byte-order mark": [{ "r/main.cue": '\uFEFFpackage a\r\nx: """\r\n\ta\r\n\tb\r\n\t"""\r\n' }],
  "embedded JSON": [embedding("file=d.json", { "r/d.json": '\uFEFF{"a": [1.5, null], "__b": {}}' })],
  "embedded YAML": [embedding('file="a b.yaml"', { "r/a b.yaml": "a: 0o7\nb: [yes, ~]" })],
  "embedded text": [embedding("file=t.tpl, type=text", { "r/t.tpl": "é\r\n" })],
  "embedded bytes": [embedding("file=b.bin,type=binary", { "r/b.bin": Buffer.of(0, 255) })],
  "a glob": [embedding("glob=*/*.json", { "r/s/a.json": "1", "r/s/.b.json": "2", "r/t/c.json": "3" })],
  "an empty glob": [embedding("glob=*.json,allowEmptyGlob")],
};

const REFUSALS = {
  "has no CUE files": [{ "r/README.md": "" }],
  "a newer CUE than 0.16": [
    { ...main(""), "cue.mod/module.cue": 'module: "a.b"\nlanguage: version: "v0.99.0"' },
  ],
  "end in a carriage return alone": [{ "r/main.cue": "package a\rx: 1\r" }],
  "has no package clause": [{ "r/main.cue": "a: 1" }],
  "two packages: a (main.cue) and z (z.cue)": [{ ...main(""), "r/z.cue": "package z" }],
  "main.cue is saved as UTF-16": [{ "r/main.cue": Buffer.from("\uFEFFpackage a\nx: 1\n\0", "utf16le") }],
  "copying its files to cue.mod/pkg/z.com/q/": [main('import "z.com/q"\nx: q')],
  "the standard library has no package nope": [main('import "nope"\nx: nope')],
  "cannot be relative": [main('import "./sub"\nx: sub')],
  "no package lib in the folder ../lib": [
    { ...main('import "example.com/m/lib"\nx: lib'), "lib/a.cue": "package z" },
  ],
  "example.com/m/p -> example.com/m/q -> example.com/m/p": [
    {
      ...main('import "example.com/m/p"\nx: p'),
      "p/p.cue": 'package p\nimport "example.com/m/q"\nx: q',
      "q/q.cue": 'package q\nimport "example.com/m/p"\nx: p',
    },
  ],
  "not used": [main('import "list"\nx: 1')],
  'no field takes the tag "z" | The spec takes: b=VALUE, i=VALUE, n=VALUE, s=VALUE, x, y.': [
    TAGGED,
    { z: "1" },
  ],
  'no field takes the tag "k"': [{ ...main('import "example.com/m/lib"\nx: lib'), ...LIBRARY }, { k: "v" }],
  'no field takes the tag "p"': [GUARDED, { p: "1" }],
  "the tag i must be of type int": [TAGGED, { i: "1.5" }],
  "@tag cannot stand in a list": [main("a: [{b: 1 @tag(b)}]")],
  "@embed is not enabled": [{ ...main("x: _ @embed(file=d.json)"), "r/d.json": "1" }],
  "gone.json does not exist": [embedding("file=gone.json")],
  "only from this file's folder": [embedding('file="../d.json"', { "d.json": "1" })],
  "Give it type=text": [embedding("file=t.tpl", { "r/t.tpl": "" })],
  "cannot embed d.json": [embedding("file=d.json", { "r/d.json": "{" })],
  "no file matches *.json": [embedding("glob=*.json")],
};

describeWith(["cue"], "against cue", () => {
  function both(files, tags = {}) {
    const root = join(folderWith({ ...MODULE, ...files }), "r");
    const flags = Object.entries(tags).flatMap(([key, value]) => ["-t", value ? `${key}=${value}` : key]);
    const env = { ...process.env, CUE_REGISTRY: "none" };
    return {
      theirs: spawnSync(toolPath("cue"), ["export", ...flags], { cwd: root, env, encoding: "utf8" }),
      ours: () =>
        openSpec({ root, tags, env: () => undefined })
          .begin([])
          .inspect().value,
    };
  }

  test.each(Object.keys(LOADS))("loads %s", (name) => {
    const { ours, theirs } = both(...LOADS[name]);
    expect(theirs.stderr).toBe("");
    expect(ours()).toEqual(JSON.parse(theirs.stdout));
  });

  test.each(Object.keys(REFUSALS))("refuses with: %s", (message) => {
    const { ours, theirs } = both(...REFUSALS[message]);
    expect(diagnosticsOf(ours).map(brief).join("\n")).toContain(message);
    expect(theirs.status).toBe(1);
  });
});

describe("a file that cue would drop without a word", () => {
  const spec = (files) =>
    open(undefined, {
      files: { ...main('import "example.com/m/lib"\nx: lib'), "lib/lib.cue": "package lib", ...files },
      root: "r",
    });

  test.each([
    ["r/db.cue", "db: 1", "db.cue is left out of the package a, since it has no package clause"],
    ["r/db.cue", "", "db.cue is left out of the package a, since it has no package clause"],
    ["r/db.cue", "package _\ndb: 1", 'db.cue is left out of the package a, since it says "package _"'],
    ["r/_db.cue", "package a", "_db.cue is left out of the package a, since its name starts with _"],
    ["r/.db.cue", "package z", ".db.cue is left out of the package a, since its name starts with a dot"],
    ["r/load_test.cue", "package a", "load_test.cue is left out of the package a, since its name ends in"],
    ["r/ci_tool.cue", "package a\nci: 1", "ci_tool.cue is left out of the package a, since its name ends in"],
    ["r/DB.CUE", "package a", "DB.CUE is left out of the package a, since its name does not end in .cue"],
    ["top.cue", "db: 1", "../top.cue is left out of the package a, since it has no package clause"],
    ["_top.cue", "package a", "../_top.cue is left out of the package a, since its name starts with _"],
    ["lib/db.cue", "db: 1", "../lib/db.cue is left out of the package lib, since it has no package clause"],
  ])("is refused: %s with %j", (name, text, summary) => {
    expect(diagnosticsOf(() => spec({ [name]: text }).begin([]))).toContainEqual(
      expect.objectContaining({
        summary: expect.stringContaining(summary),
        next: expect.stringContaining("@ignore()"),
      }),
    );
  });

  test("stops the commands that need only the settings if it may hold some", () => {
    expect(spec({ "r/db.cue": "db: 1" }).settings().state.path).toBe("pravo.state");
    expect(() => spec({ "r/s.cue": '$settings: state: path: "s"' }).settings()).toThrow("s.cue is left out");
  });
});

test.each(["@if(prod)\nx: 1", "@ignore()\nx: 1", "x: 1 @if(prod)", "x: {\n@if(prod)\ny: 1\n}"])(
  "a build attribute below the package clause is refused: %j",
  (body) => {
    expect(diagnosticsOf(() => open(undefined, { files: main(body), root: "r" }).begin([]))).toMatchObject([
      {
        summary: "this attribute has no effect here",
        next: expect.stringContaining("above the package clause"),
      },
    ]);
  },
);

// `cue` would put U+FFFD into the value.
test("a file in another encoding is refused", () => {
  const files = { "main.cue": Buffer.from('package a\nx: "é"', "latin1") };
  expect(diagnosticsOf(() => open(undefined, { files })).map(brief)).toEqual([
    "main.cue is not valid UTF-8 | Save it as UTF-8.",
  ]);
});

describe("digests", () => {
  const digests = (files) => open(undefined, { files, root: "r" }).files();

  test("cover what the spec is made from, and nothing else", () => {
    const files = {
      ...embedding("file=d.json", { "r/d.json": "1" }),
      "top.cue": 'package a\nimport ("example.com/m/lib", "pravo.dev/pravo")\ny: [lib, pravo]',
      ...LIBRARY,
      "unrelated.cue": "package other",
      "cue.mod/gen/pravo.dev/pravo/pravo.cue": "package pravo",
    };
    expect(Object.keys(digests(files))).toEqual([
      "../cue.mod/module.cue",
      "../lib/lib.cue",
      "../top.cue",
      "d.json",
      "main.cue",
    ]);
  });

  test("follow the text, but not its line endings", () => {
    const clean = digests(main("a: 1\n"));
    expect(digests({ "r/main.cue": "\uFEFFpackage a\r\na: 1\r\n" })).toEqual(clean);
    expect(digests(main("a: 2\n"))).not.toEqual(clean);
  });
});
