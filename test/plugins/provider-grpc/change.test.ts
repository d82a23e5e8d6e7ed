import { describe, expect, test } from "vitest";
import {
  formatPath,
  UNKNOWN,
  type Attribute,
  type Path,
  type Type,
  type Value,
} from "../../../kernel/host.ts";
import { brokenPromises, forcingPaths, invalidInPlan } from "../../../plugins/provider-grpc/change/checks.ts";
import { keepIgnored } from "../../../plugins/provider-grpc/change/ignore.ts";
import { propose } from "../../../plugins/provider-grpc/change/propose.ts";
import { block, collection, computed, either, nested, optional } from "./schemas.ts";

const only = (x: Attribute) => ({ attributes: { x } });
const members = { name: optional(), id: computed() };
const item = (name: Value, id: Value = null) => ({ name, id });
const writeOnly = optional("string", { writeOnly: true });
const shown = (paths: readonly Path[]) => paths.map(formatPath).join(" ");

describe("the proposed state", () => {
  test.each<[string, Attribute, prior: Value, config: Value, proposed: Value]>([
    ["takes the config", either(), "old", "new", "new"],
    ["keeps what was computed", either(), "old", null, "old"],
    ["drops what the spec no longer sets", optional(), "old", null, null],
    ["holds no write-only value", writeOnly, null, "secret", null],
    ["keeps an unknown block", block("list", members), [item("a", "1")], UNKNOWN, UNKNOWN],
    ["goes into a single block", block("single", members), item("a", "1"), item("b"), item("b", "1")],
    [
      "pairs a list by index",
      block("list", members),
      [item("a", "1")],
      [item("b"), item("a")],
      [item("b", "1"), item("a")],
    ],
    [
      "pairs a map by key",
      block("map", members),
      { k: item("a", "1") },
      { j: item("a"), k: item("b") },
      { j: item("a"), k: item("b", "1") },
    ],
    [
      "pairs a set by its inputs",
      block("set", members),
      [item("a", "1"), item("b", "2")],
      [item("b"), item("c")],
      [item("b", "2"), item("c")],
    ],
    [
      "pairs no element of a set twice",
      block("set", members),
      [item("a", "1")],
      [item("a"), item("a")],
      [item("a", "1"), item("a")],
    ],
    [
      "pairs no unknown element of a set",
      block("set", members),
      [item("a", "1")],
      [item(UNKNOWN)],
      [item(UNKNOWN)],
    ],
    [
      "pairs through an inner list",
      block("set", { sub: block("list", members) }),
      [{ sub: [item("a", "1")] }],
      [{ sub: [item("a")] }],
      [{ sub: [item("a", "1")] }],
    ],
    [
      "pairs through an inner set only if it is equal",
      block("set", { sub: block("set", members) }),
      [{ sub: [item("a", "1")] }],
      [{ sub: [item("a")] }],
      [{ sub: [item("a")] }],
    ],
    [
      "drops a computed nested attribute that a spec had set",
      either(nested("single", members)),
      item("a", "1"),
      null,
      null,
    ],
    [
      "keeps one that the provider had filled",
      either(nested("list", members)),
      [item(null, "1")],
      null,
      [item(null, "1")],
    ],
  ])("%s", (_, attribute, prior, config, proposed) => {
    expect(propose(only(attribute), { x: prior }, { x: config })).toEqual({ x: proposed });
  });

  test("of a new object is null where it is computed", () => {
    expect(propose({ attributes: members }, null, item("a"))).toEqual(item("a", null));
  });
});

describe("ignoring changes", () => {
  const tags = optional(collection("map"));

  test.each<[string, Attribute, Path, prior: Value, config: Value, kept: Value]>([
    ["keeps an attribute", optional(), ["x"], "old", "new", "old"],
    ["keeps it against an unknown", optional(), ["x"], "old", UNKNOWN, "old"],
    ["keeps everything, given the empty path", optional(), [], null, "new", null],
    ["never sets what only the provider may", computed(), [], "old", null, null],
    ["never blanks a write-only value", writeOnly, ["x"], null, "secret", "secret"],
    ["keeps one key", tags, ["x", "a"], { a: "1", b: "1" }, { a: "2", b: "2" }, { a: "1", b: "2" }],
    ["keeps a key of a map that the spec lacks", tags, ["x", "a"], { a: "1" }, null, { a: "1" }],
    ["leaves out a key that is new", tags, ["x", "a"], { b: "1" }, { a: "1", b: "1" }, { b: "1" }],
    ["leaves out a map whose only key is new", tags, ["x", "a"], null, { a: "1" }, null],
    ["leaves an unknown map", tags, ["x", "a"], { a: "1" }, UNKNOWN, UNKNOWN],
    [
      "goes into a list",
      block("list", members),
      ["x", 0, "name"],
      [item("a", "1")],
      [item("b"), item("c")],
      [item("a"), item("c")],
    ],
    ["leaves an element that is new", block("list", members), ["x", 0, "name"], [], [item("b")], [item("b")]],
    [
      "goes into a dynamic value",
      optional("dynamic"),
      ["x", "a", "b"],
      { a: { b: 1 } },
      { a: { c: 1 } },
      { a: { b: 1, c: 1 } },
    ],
    ["cannot pick an element of a set", optional(collection("set")), ["x", 0], ["a"], ["b"], ["b"]],
  ])("%s", (_, attribute, path, prior, config, kept) => {
    expect(keepIgnored(only(attribute), { x: prior }, { x: config }, [path])).toEqual({ x: kept });
  });
});

describe("a plan", () => {
  test.each<[string, Attribute, prior: Value, config: Value, planned: Value, faults: string]>([
    ["may follow the config", optional(), "a", "b", "b", ""],
    ["may keep the prior value", optional(), "a", "A", "a", ""],
    ["may fill a computed attribute", either(), null, null, UNKNOWN, ""],
    ["may leave out a write-only value", writeOnly, null, "secret", null, ""],
    [
      "may fill a block's computed attribute",
      block("list", members),
      [],
      [item("a")],
      [item("a", UNKNOWN)],
      "",
    ],
    ["is trusted with a set block", block("set", members), [], [item("a")], [item("b")], ""],
    ["may not overrule the config", either(), "a", "b", "c", "x"],
    ["may not keep what the spec removed", optional(), "a", null, "a", "x"],
    ["may not drop what the spec sets", optional(), null, "a", null, "x"],
    ["may not make a known value unknown", either(), null, "a", UNKNOWN, "x"],
    ["may not guess an unknown", optional(), null, UNKNOWN, "a", "x"],
    ["may not keep a block that was removed", block("list", members), [item("a")], [], [item("a")], "x"],
    ["may not make a block unknown", block("list", members), [], [item("a")], UNKNOWN, "x"],
    [
      "may not change a block's input",
      block("map", members),
      {},
      { k: item("a") },
      { k: item("b") },
      "x.k.name",
    ],
    [
      "may not grow a nested set",
      optional(nested("set", members)),
      null,
      [item("a")],
      [item("a"), item("b")],
      "x",
    ],
  ])("%s", (_, attribute, prior, config, planned, faults) => {
    expect(shown(invalidInPlan(only(attribute), { x: prior }, { x: config }, { x: planned }))).toBe(faults);
  });

  test("is forced to replace only by what changes, is unknown or is write-only", () => {
    const attributes = { same: optional(), changed: optional(), unknown: optional(), secret: writeOnly };
    const prior = { same: "a", changed: "a", unknown: "a", secret: null };
    const planned = { ...prior, changed: "b", unknown: UNKNOWN } as const;
    const listed = ["unknown", "same", "changed", "changed", "secret"].map((name) => [name]);
    expect(shown(forcingPaths({ attributes }, prior, planned, listed))).toBe("changed secret unknown");
  });
});

describe("a result", () => {
  const [list, set, map] = [collection("list"), collection("set"), collection("map")];

  test.each<[string, Type, planned: Value, actual: Value, faults: string]>([
    ["may fill an unknown", list, ["a", UNKNOWN], ["a", "b"], ""],
    ["may reorder a set", set, ["b", UNKNOWN], ["a", "b"], ""],
    ["may shrink a set", set, ["a", UNKNOWN], ["a"], ""],
    ["may not grow a set", set, [UNKNOWN], ["a", "b"], "x"],
    ["may not lose a known element of a set", set, ["a", UNKNOWN], ["b"], "x"],
    ["may not change a known value", list, ["a", UNKNOWN], ["c", "b"], "x[0]"],
    ["may not swap a key", map, { a: "1" }, { b: "1" }, "x.a"],
    ["may not turn null into empty", map, null, {}, "x"],
  ])("%s", (_, type, planned, actual, faults) => {
    expect(shown(brokenPromises(type, planned, actual, ["x"]))).toBe(faults);
  });
});
