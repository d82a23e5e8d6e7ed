import { describe, expect, test } from "vitest";
import { cycles, nearest, reachable } from "../../../kernel/model/graph.ts";
import { inOrder, mapLimited, schedule } from "../../../kernel/model/schedule.ts";
import { quiet } from "../rig/clock.ts";

const edgesOf = (graph: Record<string, string>) => (node: string) => [...(graph[node] ?? "")];

test("a chain of 50,000 overflows no stack", async () => {
  const nodes = Array.from({ length: 50_000 }, (_, i) => String(i));
  const next = (node: string) => (node === "49999" ? [] : [String(Number(node) + 1)]);

  expect(reachable(["0"], next).size).toBe(50_000);
  expect(cycles(nodes, next)).toEqual([]);
  expect(cycles(nodes, (node) => [next(node)[0] ?? "0"]).map(({ length }) => length)).toEqual([50_000]);
  expect([...nearest(next, (node) => node === "49999")("0")]).toEqual(["49999"]);

  const ran: string[] = [];
  const run = async (node: string) => ran.push(node) > 0;
  await schedule({ nodes, prerequisites: next, parallelism: 10, run, halted: () => false });
  expect([ran.join(), inOrder(nodes, next).join()]).toEqual(Array(2).fill(nodes.toReversed().join()));
});

test("cycles are found apart from what only leads to them", () => {
  const found = cycles("abcde", edgesOf({ a: "b", b: "c", c: "bd", d: "d" }));
  expect(found.map((group) => group.sort().join("")).sort()).toEqual(["bc", "d"]);
});

describe("a schedule", () => {
  test("takes ready nodes in order of name", () => {
    expect(inOrder("edcba", edgesOf({ a: "c", b: "ez" })).join("")).toBe("cadeb");
  });

  test("lets other events in among nodes that wait for nothing", async () => {
    const nodes = Array.from({ length: 10_000 }, (_, i) => String(i));
    let [ran, isHalted] = [0, false];
    setImmediate(() => (isHalted = true));
    const run = async () => ++ran > 0;
    await schedule({ nodes, prerequisites: () => [], parallelism: 10, run, halted: () => isHalted });
    expect(ran).toBeLessThan(1000);
  });

  test("runs no more at once than it may, and holds back only what follows a failure", async () => {
    const [ran, running] = [[] as string[], new Set()];
    async function run(node: string) {
      expect(running.add(node).size).toBeLessThanOrEqual(2);
      await quiet();
      running.delete(node);
      if (node === "a") throw new Error("no");
      return ran.push(node) > 0;
    }
    const prerequisites = edgesOf({ b: "a", f: "c" });
    const thrown = await schedule({
      nodes: "abcdef",
      prerequisites,
      parallelism: 2,
      run,
      halted: () => false,
    });
    expect([[...thrown.keys()], ran.join("")]).toEqual([["a"], "cdef"]);
  });
});

test("a limited map throws only once nothing is in flight", async () => {
  const finished: number[] = [];
  const map = async (item: number) =>
    item === 1 ? Promise.reject(new Error("no")) : finished.push(await quiet().then(() => item));
  await expect(mapLimited([0, 1, 2, 3], map, 2)).rejects.toThrow("no");
  expect(finished).toEqual([0]);
});
