import { decode as unpack, encode as packRaw, ExtData } from "@msgpack/msgpack";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import {
  equal,
  formatPath,
  parseNumber,
  UNKNOWN,
  type Attribute,
  type Type,
  type Value,
} from "../../../kernel/host.ts";
import { canonicalSet } from "../../../kernel/model/sets.ts";
import { conform } from "../../../plugins/provider-grpc/values/conform.ts";
import { decode } from "../../../plugins/provider-grpc/values/decode.ts";
import { encode } from "../../../plugins/provider-grpc/values/encode.ts";
import { block, collection, computed, nested, optional } from "./schemas.ts";

const name = { name: optional() };
const conformed = (x: Attribute, value: Value) => conform({ attributes: { x } }, { x: value });

const { anyValue } = fc.letrec<{ anyValue: Value }>((tie) => ({
  anyValue: fc.oneof(
    { maxDepth: 3 },
    fc.constantFrom<Value>(null, true, false, UNKNOWN),
    fc.string({ unit: "grapheme" }).map((text) => text.normalize()),
    fc
      .tuple(fc.bigInt(-(10n ** 25n), 10n ** 25n), fc.integer({ min: -20, max: 5 }))
      .map(([digits, power]) => parseNumber(`${digits}e${power}`)),
    fc.integer(),
    fc.array(tie("anyValue")),
    fc
      .array(fc.tuple(fc.constantFrom("a", "b", "__proto__", "ninechars"), tie("anyValue")))
      .map(Object.fromEntries),
  ),
}));

describe("conforming a config", () => {
  test.each<[string, Attribute, Value, Value]>([
    ["a bool becomes a string", optional(), true, "true"],
    ["a long number becomes its digits", optional(), parseNumber("9007199254740993"), "9007199254740993"],
    ["digits become a number", optional("number"), "12.50", 12.5],
    ["a word becomes a bool", optional("bool"), "false", false],
    ["text is normalised", optional(), "e\u0301", "\u00e9"],
    ["a set is sorted and loses duplicates", optional(collection("set")), ["b", "a", "b"], ["a", "b"]],
    [
      "two unknowns in a set stay two",
      optional(collection("set")),
      [UNKNOWN, "a", UNKNOWN],
      ["a", UNKNOWN, UNKNOWN],
    ],
    [
      "an object gets its omitted fields",
      optional({ kind: "object", attributes: { a: "string" } }),
      {},
      { a: null },
    ],
    ["an absent list block is empty", block("list", name), null, []],
    ["an absent map block is empty", block("map", name), null, {}],
    ["an absent single block is null", block("single", name), null, null],
    [
      "an absent group is all absent",
      block("group", { ...name, sub: block("set", name) }),
      null,
      { name: null, sub: [] },
    ],
    ["an absent nested attribute is null", optional(nested("list", name)), null, null],
    ["an unknown block is not counted", block("list", name, { minItems: 1 }), UNKNOWN, UNKNOWN],
    [
      "a set that may shrink is not too long",
      block("set", name, { maxItems: 1 }),
      [{ name: "a" }, UNKNOWN],
      [{ name: "a" }, UNKNOWN],
    ],
  ])("%s", (_, attribute, written, expected) => {
    expect(conformed(attribute, written)).toEqual({ value: { x: expected }, mistakes: [] });
  });

  test.each<[string, Attribute, Value]>([
    ["x: expected a number, found a string", optional("number"), "hunter2"],
    ["x.k: expected a string, found a struct", optional(collection("map")), { k: {} }],
    ["x: expected a list, found a struct", block("list", name), {}],
    ["x[0]: expected a struct, found null", block("list", name), [null]],
    [
      "x[1].constructor: the provider declares no such attribute",
      block("list", name),
      [{}, { constructor: 1 }],
    ],
    ["x: a value is required", { type: "string", required: true }, null],
    ["x: the provider computes this, so a spec cannot set it", computed(), "a"],
    ["x: expected at least 1 element, found 0", block("set", name, { minItems: 1 }), []],
    ["x: expected at most 1 element, found 2", block("list", name, { maxItems: 1 }), [{}, {}]],
    [
      "x: expected a list of 1 element, found a list of 0 elements",
      optional({ kind: "tuple", elements: ["bool"] }),
      [],
    ],
    [
      "x: nested more than 200 levels deep",
      optional("dynamic"),
      JSON.parse("[".repeat(300) + "]".repeat(300)),
    ],
  ])("%s", (message, attribute, written) => {
    const { mistakes } = conformed(attribute, written);
    expect(mistakes.map(({ path = [], summary }) => `${formatPath(path)}: ${summary}`)).toEqual([message]);
  });
});

describe("the wire", () => {
  const received = (type: Type, raw: unknown) =>
    decode(type, { msgpack: packRaw(raw, { useBigInt64: true }) });
  const typed = (type: unknown, value: unknown) => [Buffer.from(JSON.stringify(type)), value];

  test("any value survives as a dynamic one", () => {
    const survives = (value: Value) =>
      equal(decode("dynamic", { msgpack: encode("dynamic", value) }).value, value);
    fc.assert(fc.property(anyValue, survives), { seed: 1, numRuns: 500 });
  });

  test("a set has one order, however it came", () => {
    const ordered = (elements: Value[]) => equal(canonicalSet(elements), canonicalSet(elements.toReversed()));
    fc.assert(fc.property(fc.array(anyValue), ordered), { seed: 1, numRuns: 300 });
    const numbers = [
      "-9007199254740993",
      "-9007199254740992",
      "9",
      "10",
      "9007199254740992",
      "9007199254740993",
    ];
    expect(canonicalSet(numbers.toReversed().map(parseNumber)).map(String)).toEqual(numbers);
  });

  test("a fraction is sent as decimal text, and an unknown as extension 0", () => {
    expect(unpack(encode(collection("list", "number"), [7, 0.1, 2 ** 40]))).toEqual([
      7,
      "0.1",
      "1099511627776",
    ]);
    expect([...encode("string", UNKNOWN)]).toEqual([0xd4, 0, 0]);
  });

  test("numbers arrive as integers, doubles or text, and any extension is an unknown", () => {
    const raw = [9007199254740993n, 0.5, 2 ** 64, "0.10", new ExtData(12, Uint8Array.of(0x80))];
    const expected = [
      parseNumber("9007199254740993"),
      0.5,
      parseNumber("18446744073709551616"),
      0.1,
      UNKNOWN,
    ];
    expect(received(collection("list", "number"), raw).value).toEqual(expected);
  });

  test("JSON is read when there is no msgpack", () => {
    const json = Buffer.from('{"x": {"type": ["set", "number"], "value": [9007199254740993, 1]}}');
    expect(decode(nested("single", { x: optional("dynamic") }), { msgpack: new Uint8Array(), json })).toEqual(
      {
        value: { x: [1, parseNumber("9007199254740993")] },
        dynamicTypes: [[["x"], ["set", "number"]]],
      },
    );
  });

  test("null blocks arrive empty, and write-only values never arrive", () => {
    const type = nested("single", {
      rules: block("set", name),
      secret: optional("string", { writeOnly: true }),
    });
    expect(received(type, { rules: null, secret: "hunter2" }).value).toEqual({ rules: [], secret: null });
  });

  test("dynamic types follow their values when a set is sorted", () => {
    expect(received(collection("set", "dynamic"), [typed("string", "a"), typed("number", 1)])).toEqual({
      value: [1, "a"],
      dynamicTypes: [
        [[1], "string"],
        [[0], "number"],
      ],
    });
  });

  test("a list block that holds a dynamic attribute travels as one dynamic value", () => {
    const { type } = block("list", { x: optional("dynamic") });
    const msgpack = encode(type, [{ x: 1 }]);
    expect(msgpack).toEqual(packRaw(typed(["tuple", [["object", { x: "number" }]]], [{ x: 1 }])));
    expect(decode(type, { msgpack }).value).toEqual([{ x: 1 }]);
  });

  test("a value of the wrong type is blamed on the provider", () => {
    expect(() => received(nested("single", name), { name: 1 })).toThrow(
      "the provider sent something other than a string for name",
    );
  });
});
