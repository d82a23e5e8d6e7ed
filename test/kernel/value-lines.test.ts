import { expect, test } from "vitest";
import { valueLines } from "../../kernel/applying/replan/value-lines.ts";
import { UNKNOWN } from "../../kernel/host.ts";

const open = (value) => ({ value, sensitive: [] });

test.each([
  [{ a: 1, b: { c: "x" } }, { a: 1, b: { c: "y" } }, ['b.c is "x" in the plan, and "y" now']],
  [{ ports: [80, 443] }, { ports: [22, 80, 443] }, ["ports[0] is null in the plan, and 22 now"]],
  [{ ports: [22, 80, 443] }, { ports: [22, 443] }, ["ports[1] is 80 in the plan, and null now"]],
  [{ tags: null }, { tags: {} }, ["tags is null in the plan, and {} now"]],
  [{ ids: [UNKNOWN] }, { ids: UNKNOWN }, ["ids is partly known in the plan, and unknown until apply now"]],
  [{ id: UNKNOWN }, { id: "i" }, ['id is unknown until apply in the plan, and "i" now']],
  [{ a: [1] }, { a: [1] }, []],
])("%j planned again as %j", (shown, now, lines) => {
  expect(valueLines(open(shown), open(now))).toEqual(lines);
});

test("what is secret on one side is hidden on both", () => {
  const shown = {
    value: { db: { password: "old" }, keys: { k1: "a" } },
    sensitive: [["db", "password"], ["keys"]],
  };
  expect(valueLines(shown, open({ db: { password: "new" }, keys: { k2: "b" } }))).toEqual([
    "db.password differs, and is sensitive",
    "keys differs, and is sensitive",
  ]);
});
