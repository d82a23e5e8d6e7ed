import fc from "fast-check";
import { expect, test } from "vitest";
import { timestamp } from "../../../kernel/model/time.ts";

test("a timestamp is the date's own text, whichever came before it", () => {
  const nearby = fc.array(fc.integer({ min: -2000, max: 2000 }));
  const property = fc.property(fc.integer({ min: 0, max: 2 ** 48 }), nearby, (start, offsets) => {
    for (const offset of offsets)
      expect(timestamp(start + offset)).toBe(new Date(start + offset).toISOString());
  });
  fc.assert(property, { seed: 1 });
});
