import { describe, expect, test } from "vitest";
import { diff } from "../../../bin/diffs/diff.ts";
import { SENSITIVE, UNKNOWN, type Path, type Value } from "../../../kernel/host.ts";
import { mask, Redactor } from "../../../kernel/model/secrets/redactor.ts";

const marked = (value: Value, ...sensitive: Path[]) => ({ value, sensitive });

describe("a diff", () => {
  test("goes down to the parts that changed, and marks the one that forces a replacement", () => {
    const [before, after] = [
      { id: "i", old: 1, tags: { a: 1 }, zone: "east" },
      { id: UNKNOWN, old: null, tags: { a: 1, b: 2 }, zone: "west" },
    ] as const;
    expect(diff(marked(before), marked(after), [["zone"]])).toMatchObject({
      fields: [
        ["id", { change: "update", after: UNKNOWN, forcesReplacement: false }],
        ["old", { change: "remove", before: 1 }],
        [
          "tags",
          {
            fields: [
              ["a", { change: "same" }],
              ["b", { change: "add" }],
            ],
          },
        ],
        ["zone", { change: "update", forcesReplacement: true }],
      ],
    });
  });

  test("pairs the elements of a list that keep their order", () => {
    expect(diff(marked(["a", "b", "c"]), marked(["x", "a", "c"]))).toMatchObject({
      elements: [{ change: "add" }, { change: "same" }, { change: "remove" }, { change: "same" }],
    });
  });

  test.each([
    ["on one side only", marked({ key: "hush1" }, ["key"]), marked({ key: "hush2" })],
    ["that is a struct", marked({ key: { hush1: 1 } }), marked({ key: { hush2: 1 } }, ["key"])],
    ["inside what is unchanged", marked({ a: ["hush"], b: 1 }, ["a", 0]), marked({ a: ["hush"], b: 2 })],
    ["that moves in a list", marked(["hush"], [0]), marked(["x", "hush"], [1])],
    ["whose place changes type", marked({ key: ["hush"] }, ["key", 0]), marked({ key: "x" })],
  ])("hides a secret %s", (_, before, after) => {
    const text = JSON.stringify(diff(before, after));
    expect([text.includes("hush"), text.includes(SENSITIVE)]).toEqual([false, true]);
  });
});

describe("the redactor", () => {
  const redactor = new Redactor();
  redactor.learn(
    marked(
      { keys: ["abcdefgh12", "efgh12345678", 'two "words"\n'], pin: "1234", open: "no secret" },
      ["keys"],
      ["pin"],
    ),
  );

  test.each([
    ["key=abcdefgh12;", `key=${SENSITIVE};`],
    ["<abcdefgh12345678>", `<${SENSITIVE}>`],
    ['got "two \\"words\\"\\n"', `got "${SENSITIVE}"`],
    ['got two "words".', `got ${SENSITIVE}.`],
    ["port 1234 is no secret", "port 1234 is no secret"],
  ])("turns %s into %s", (text, clean) => expect(redactor.text(text)).toBe(clean));

  test("masks an echo in another attribute, and in every part of a diagnostic", () => {
    const echo = "x-abcdefgh12";
    expect(mask(redactor.markEchoes(marked({ urls: [echo, "y"] })))).toEqual({ urls: [SENSITIVE, "y"] });
    const at = [{ file: "main.cue", line: 1, column: 1, source: echo }];
    expect(
      JSON.stringify(redactor.diagnostic({ summary: echo, detail: echo, next: echo, at })),
    ).not.toContain("abcdefgh");
  });
});
