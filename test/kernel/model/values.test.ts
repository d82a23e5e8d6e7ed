import fc from "fast-check";
import { describe, expect, test } from "vitest";
import {
  ExactNumber,
  fromPlanned,
  parseJson,
  parseNumber,
  toJson,
  UNKNOWN,
  type Value,
} from "../../../kernel/host.ts";
import { digestOf } from "../../../kernel/model/digest.ts";
import { Written } from "../../../kernel/model/json.ts";
import { departure, toPlanned } from "../../../kernel/model/planned.ts";

describe("a number", () => {
  test.each([
    ["1.50", 1.5],
    ["-0", 0],
    ["+12e2", 1200],
    ["1e-7", 1e-7],
    ["9007199254740991", Number.MAX_SAFE_INTEGER],
    ["9007199254740993", new ExactNumber("9007199254740993")],
    ["0.10000000000000000001", new ExactNumber("0.10000000000000000001")],
    ["1e21", new ExactNumber(`1${"0".repeat(21)}`)],
    ["10e999999998", new ExactNumber("1e999999999")],
    ["1e-400", new ExactNumber("1e-400")],
  ])("%s has one representation", (text, number) => expect(parseNumber(text)).toStrictEqual(number));

  test.each(["", ".", "1e", "0x10", "NaN", "1 "])("is not %j", (text) => {
    expect(() => parseNumber(text)).toThrow("is not a decimal number");
  });
});

describe("JSON", () => {
  const long = "18446744073709551615";

  test.each([
    long,
    `[-${long},1e400]`,
    `{"a":[0.${long}]}`,
    `{"a":"02:1e:00","b":-1e-400}`,
    '{"__proto__":{"a":1}}',
    `{"__proto__":{"a":${long}}}`,
  ])("keeps %s as it is", (text) => expect(toJson(parseJson(text))).toBe(text));

  test("agrees with the native writer on plain data", () => {
    const agrees = fc.property(fc.jsonValue({ stringUnit: "binary" }), (value) => {
      expect(toJson(value, { indent: true })).toBe(JSON.stringify(value, null, 2));
      // An exact number takes the value through pravo's own writer.
      const exact = (indent: number) => JSON.stringify([0, value], null, indent).replace("0", long);
      expect(toJson([parseNumber(long), value], { indent: true })).toBe(exact(2));
      expect(toJson([parseNumber(long), value])).toBe(exact(0));
    });
    fc.assert(agrees, { seed: 1 });
  });

  test("has no way to write an unknown", () => {
    expect(() => toJson({ id: UNKNOWN })).toThrow("an unknown value cannot be written");
  });

  test("gives a digest that ignores the order of keys, and nothing else", () => {
    expect(digestOf({ a: 1, b: [1, 2] })).toBe(digestOf({ b: [1, 2], a: 1, c: undefined }));
    expect(digestOf(["x", new Written({ b: null, a: "é" })])).toBe(digestOf(["x", { a: "é", b: null }]));
    expect(digestOf({ a: 1, b: [1, 2] })).not.toBe(digestOf({ a: 1, b: [2, 1] }));
  });
});

describe("a planned value", () => {
  const shown: Value = { id: UNKNOWN, size: 1, peers: ["b", UNKNOWN], none: null };

  test("keeps its unknowns through JSON", () => {
    const marked = { value: shown, sensitive: [["size"]] };
    expect(fromPlanned(JSON.parse(toJson(toPlanned(marked))))).toEqual(marked);
  });

  test.each([
    [{}, undefined],
    [{ peers: ["a", "b"] }, undefined],
    [{ peers: ["a", "c"] }, ["peers", 0]],
    [{ size: 2 }, ["size"]],
    [{ extra: 1 }, ["extra"]],
  ])("is departed from by %j at %j", (edit, path) => {
    expect(departure(shown, { id: "i", size: 1, peers: ["b", "c"], none: null, ...edit })).toEqual(path);
  });
});
