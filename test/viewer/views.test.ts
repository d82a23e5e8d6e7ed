import { expect, test } from "vitest";
import { diff } from "../../bin/diffs/diff.ts";
import { arrange } from "../../bin/viewer/client/parts/arrangement.ts";
import { estate } from "../../bin/viewer/views/estate.ts";
import { neighbourhood } from "../../bin/viewer/views/neighbourhood.ts";
import { pageOf } from "../../bin/viewer/views/paging.ts";
import { planList } from "../../bin/viewer/views/plans.ts";
import { ResourceGraph } from "../../bin/viewer/views/resource-graph.ts";
import { rowsOf } from "../../bin/viewer/views/rows.ts";
import { ExactNumber, UNKNOWN, type Address } from "../../kernel/host.ts";

/** 10,000 resources, each of which depends on the one that `parent` names. */
function graphOf(parent: (i: number) => number) {
  const resources = new Map(
    Array.from({ length: 10_000 }, (_, i) => [`r${i}`, { type: "t", edges: i > 0 ? [`r${parent(i)}`] : [] }]),
  );
  const stateView = { resources, claims: [], plans: [], troubled: [], standingOf: () => ({}) };
  return ResourceGraph.of(stateView as never);
}

test("a large estate is drawn around its busiest resource, which counts the rest", () => {
  const { focus, nodes, edges, total } = neighbourhood(
    graphOf(() => 0),
    undefined,
  );
  expect([focus, nodes.length, edges.length, total]).toEqual(["r0", 9, 8, 10_000]);
  expect(nodes[0].more).toBe(9_991);
  expect(
    neighbourhood(
      graphOf((i) => Math.floor((i - 1) / 20)),
      undefined,
    ).nodes,
  ).toHaveLength(30);
});

test("a neighbourhood reaches three steps each way", () => {
  const { nodes } = neighbourhood(
    graphOf((i) => i - 1),
    "r50" as Address,
  );
  expect(
    nodes
      .map(({ addr, more }) => `${addr}+${more}`)
      .sort()
      .join(" "),
  ).toBe("r47+1 r48+0 r49+0 r50+0 r51+0 r52+0 r53+1");
});

test("the estate is listed as people count", () => {
  const { items } = estate(
    graphOf(() => 0),
    new URLSearchParams("q=r99"),
  ).entries;
  expect(items.slice(0, 4).map(({ addr }) => addr)).toEqual(["r99", "r990", "r991", "r992"]);
});

test.each([[[]], [[["r0", "r1"]]]])("resources without edges fill rows, beside the edges %j", (edges) => {
  const nodes = Array.from({ length: 30 }, (_, i) => ({ addr: `r${i}`, type: "t" }));
  const { left, width, height, boxOf } = arrange({ nodes, edges } as never);
  const boxes = nodes.map(({ addr }) => boxOf(addr));
  expect(height).toBeLessThan(500);
  expect(new Set(boxes.map((box) => `${box.left} ${box.y}`)).size).toBe(30);
  expect(
    boxes.filter((box) => box.left < left || box.left + box.width > left + width || box.y > height),
  ).toEqual([]);
});

test("a difference becomes a row for each leaf", () => {
  const before = { id: new ExactNumber("9007199254740993"), keys: ["a"], tags: { "a.b": "x" }, text: "1\n2" };
  const after = { id: UNKNOWN, keys: ["b"], tags: { "a.b": "x", ["__proto__"]: "y" }, text: "1\n3" } as const;
  const rows = rowsOf(
    diff({ value: before, sensitive: [["keys"]] }, { value: after, sensitive: [] }, [["tags"]]),
  );
  expect(rows).toMatchObject([
    {
      path: "id",
      before: { text: "9007199254740993" },
      after: { kind: "unknown" },
      forcesReplacement: false,
    },
    { path: "keys", edit: "update", before: { kind: "sensitive" }, after: { kind: "sensitive" } },
    { path: 'tags."__proto__"', edit: "add", after: { text: "y" }, forcesReplacement: true },
    { path: 'tags."a.b"', edit: "same", forcesReplacement: false },
    { path: "text", lines: [{ edit: "same" }, { edit: "remove", text: "2" }, { edit: "add", text: "3" }] },
  ]);
});

test("only what open plans can still change counts as shared", () => {
  const plan = (id: string, status: string, changes: object[]) => ({
    id,
    status,
    changes,
    changed_outputs: [],
    summary: {},
    conflicts: [],
  });
  const [a, b, c] = ["a", "b", "c"].map((addr) => ({ addr, action: "update" }));
  const plans = [
    plan("first", "pending", [a, b, c]),
    plan("second", "partial", [a, { ...b, action: "delete" }, { ...c, done: true }]),
    plan("apart", "partly-stale", [{ ...c, conflicts: true }]),
    plan("closed", "expired", [c]),
    plan("moving", "pending", [{ addr: "d", from: "a", action: "move" }]),
  ];
  const { open, overlaps } = planList({ plans, claims: [] } as never, new URLSearchParams());
  expect(open.items.at(-1)?.counts).toMatchObject({ move: 1, import: 0 });
  expect(overlaps).toMatchObject({
    plans: [{ id: "first" }, { id: "second" }, { id: "moving" }],
    rows: [
      { addrs: ["a"], actions: ["update", "update", "move"] },
      { addrs: ["b"], actions: ["update", "delete", null] },
    ],
  });
});

test.each([
  ["2", [3]],
  ["9", [3]],
  ["-1", [1, 2]],
  ["x", [1, 2]],
])("page %s is the nearest that exists", (page, items) => {
  expect(pageOf([1, 2, 3], page, 2, (item) => item).items).toEqual(items);
});
