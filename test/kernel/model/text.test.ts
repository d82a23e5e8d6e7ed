import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { describeSpan, parseDuration, parsePath, shellWord } from "../../../kernel/host.ts";
import { DAY, HOUR, MINUTE } from "../../../kernel/model/duration.ts";
import { addressOf, isUnder, parseAddress } from "../../../plugins/cue/spec/addresses.ts";

describe("an address", () => {
  test.each([
    ["web.servers[0].nic", "web.servers[0].nic"],
    ['"web"', "web"],
    ["vpc-main", '"vpc-main"'],
    ['net."a.b"', 'net."a.b"'],
    ["сеть.узел", "сеть.узел"],
    ["_hidden", '"_hidden"'],
  ])("typed as %s is spelt %s", (typed, spelt) => expect(parseAddress(typed)).toBe(spelt));

  test.each(["", "a.", "a..b", "a[", "a[-1]", "a[0]b", '"a', '"\\q"'])("is not %j", (text) => {
    expect(parseAddress(text)).toBeUndefined();
  });

  test("gives back the path that it was made from", () => {
    const path = fc.array(fc.oneof(fc.string(), fc.string({ unit: "binary" }), fc.nat()), { minLength: 1 });
    fc.assert(
      fc.property(path, (steps) => void expect(parsePath(addressOf(steps))).toEqual(steps)),
      { seed: 1, numRuns: 300 },
    );
  });

  test("lies under a group only by whole steps", () => {
    const under = [["web"], ["web", "a"], ["web", 0], ["website"]].map((path) =>
      isUnder(addressOf(path), addressOf(["web"])),
    );
    expect(under).toEqual([true, true, true, false]);
  });
});

describe("a duration", () => {
  test.each([
    ["0", 0],
    ["250ms", 250],
    ["1h30m", 90 * MINUTE],
    ["1.5d", 36 * HOUR],
  ])("%s is read", (text, span) => expect(parseDuration(text)).toBe(span));

  test.each(["", "5", "-1h", "1h ", "1w", "h", "1h5", "36501d"])("is not %j", (text) => {
    expect(parseDuration(text)).toBeUndefined();
  });

  test.each([
    [MINUTE - 1, "a moment"],
    [MINUTE, "1 minute"],
    [HOUR - 1, "1 hour"],
    [36 * HOUR, "36 hours"],
    [2 * DAY - 1, "2 days"],
    [7 * DAY - MINUTE, "7 days"],
  ])("of %i ms is said as %s", (span, words) => expect(describeSpan(span)).toBe(words));
});

test("a word for the shell is quoted only if it must be", () => {
  expect(["net,web.sg", "a[0]", "it's"].map(shellWord)).toEqual(["net,web.sg", "'a[0]'", `'it'\\''s'`]);
});
