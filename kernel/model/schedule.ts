import { ascending, entryOf } from "./collections.ts";
import type { Edges } from "./graph.ts";
import { Heap } from "./heap.ts";

export const DEFAULT_PARALLELISM = 10;

/** Nodes that wait for nothing would otherwise shut out all else: the providers that are starting, and Ctrl-C. */
const STARTS_PER_TURN = 128;

interface Place<T> {
  readonly node: T;
  readonly followers: Place<T>[];
  waitsFor: number;
}

/** Hands out the nodes whose prerequisites are done, lowest first. Prerequisites outside `nodes` are done. */
class Frontier<T extends string> {
  readonly #ready = new Heap<T>(ascending);
  readonly #places = new Map<T, Place<T>>();

  constructor(nodes: Iterable<T>, prerequisites: Edges<T>) {
    for (const node of nodes) this.#places.set(node, { node, followers: [], waitsFor: 0 });
    for (const place of this.#places.values()) {
      for (const other of prerequisites(place.node)) {
        const before = this.#places.get(other);
        before?.followers.push(place);
        if (before) place.waitsFor++;
      }
      if (place.waitsFor === 0) this.#ready.push(place.node);
    }
  }

  take(): T | undefined {
    return this.#ready.pop();
  }

  finish(node: T): void {
    for (const follower of entryOf(this.#places, node).followers)
      if (--follower.waitsFor === 0) this.#ready.push(follower.node);
  }
}

/** The order in which `schedule` would run the nodes one at a time. */
export function inOrder<T extends string>(nodes: Iterable<T>, prerequisites: Edges<T>): T[] {
  const frontier = new Frontier(nodes, prerequisites);
  const order: T[] = [];
  for (let node = frontier.take(); node !== undefined; node = frontier.take()) {
    order.push(node);
    frontier.finish(node);
  }
  return order;
}

export interface Work<T> {
  readonly nodes: Iterable<T>;
  readonly prerequisites: Edges<T>;
  readonly parallelism: number;
  /** False, like a throw, holds back all that follows the node. Other nodes go on. */
  readonly run: (node: T) => Promise<boolean>;
  /** Once true, nothing new starts. */
  readonly halted: () => boolean;
}

/** Resolves when nothing runs and nothing can start, with what the nodes threw. */
export function schedule<T extends string>(work: Work<T>): Promise<Map<T, unknown>> {
  const frontier = new Frontier(work.nodes, work.prerequisites);
  const thrown = new Map<T, unknown>();
  let running = 0;
  let startsLeft = STARTS_PER_TURN;

  return new Promise((resolve) => {
    async function start(node: T): Promise<void> {
      running++;
      try {
        if (await work.run(node)) frontier.finish(node);
      } catch (error) {
        thrown.set(node, error);
      }
      running--;
      fill();
    }

    function fill(): void {
      while (running < work.parallelism && startsLeft > 0 && !work.halted()) {
        const node = frontier.take();
        if (node === undefined) break;
        if (--startsLeft === 0) setImmediate(resume);
        void start(node);
      }
      if (running === 0 && startsLeft > 0) resolve(thrown);
    }

    function resume(): void {
      startsLeft = STARTS_PER_TURN;
      fill();
    }

    fill();
  });
}

/** Like `Promise.all` over a map, a few at a time. It throws only once nothing is in flight. */
export async function mapLimited<T, R>(
  items: readonly T[],
  map: (item: T) => Promise<R>,
  limit = 32,
): Promise<R[]> {
  const results = new Array<R>(items.length);
  const queue = items.entries();
  const errors: unknown[] = [];

  async function work(): Promise<void> {
    for (const [i, item] of queue) {
      if (errors.length > 0) return;
      results[i] = await map(item);
    }
  }

  const workers = Array.from({ length: Math.min(limit, items.length) }, work);
  await Promise.all(workers.map((worker) => worker.catch((error: unknown) => errors.push(error))));
  if (errors.length > 0) throw errors[0];
  return results;
}
