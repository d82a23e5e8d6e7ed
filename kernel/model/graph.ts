import { ensure, entryOf } from "./collections.ts";

// Nothing here recurses: a chain of any length must not overflow the stack.

export type Edges<T> = (node: T) => Iterable<T>;

/** The edges among `nodes`, turned around. */
export function reversed<T>(nodes: Iterable<T>, edges: Edges<T>): (node: T) => readonly T[] {
  const sources = new Map<T, T[]>();
  for (const node of nodes) {
    for (const target of edges(node)) ensure(sources, target, () => []).push(node);
  }
  return (node) => sources.get(node) ?? [];
}

/** `starts`, and all that their edges lead to. */
export function reachable<T>(starts: Iterable<T>, edges: Edges<T>): Set<T> {
  const found = new Set(starts);
  for (const node of found) for (const target of edges(node)) found.add(target);
  return found;
}

/** Each node after all that it leads to, cycles aside. Nodes in `seen` are left out, and the rest join it. */
function postorder<T>(starts: Iterable<T>, edges: Edges<T>, seen = new Set<T>()): T[] {
  const order: T[] = [];
  const stack: { node: T; targets: Iterator<T> }[] = [];
  const enter = (node: T) => {
    if (seen.has(node)) return;
    seen.add(node);
    stack.push({ node, targets: edges(node)[Symbol.iterator]() });
  };
  for (const start of starts) {
    enter(start);
    for (let top = stack.at(-1); top; top = stack.at(-1)) {
      const next = top.targets.next();
      if (next.done) {
        order.push(top.node);
        stack.pop();
      } else {
        enter(next.value);
      }
    }
  }
  return order;
}

/** The nodes that lead to themselves, or to one that is not before them. Every cycle has such a node. */
export function leadingAhead<T>(order: Iterable<T>, edges: Edges<T>): T[] {
  const earlier = new Set<T>();
  const found = new Set<T>();
  for (const node of order) {
    for (const target of edges(node)) if (!earlier.has(target)) found.add(node);
    earlier.add(node);
  }
  return [...found];
}

/** The groups of nodes that all lead to one another (Kosaraju's algorithm). */
export function cycles<T>(nodes: Iterable<T>, edges: Edges<T>): T[][] {
  const order = postorder(nodes, edges);
  if (leadingAhead(order, edges).length === 0) return [];
  order.reverse();
  const sources = reversed(order, edges);
  const seen = new Set<T>();
  return order
    .map((node) => postorder([node], sources, seen))
    .filter((group) => group.length > 1 || group.some((node) => sources(node).includes(node)));
}

/** For any node, the first `wanted` nodes along each of its paths. */
export function nearest<T>(edges: Edges<T>, wanted: (node: T) => boolean): (node: T) => ReadonlySet<T> {
  const found = new Map<T, ReadonlySet<T>>();
  const seen = new Set<T>();
  const unwanted = (node: T) => [...edges(node)].filter((target) => !wanted(target));

  return (start) => {
    for (const node of postorder([start], unwanted, seen)) {
      const targets = [...edges(node)];
      found.set(
        node,
        new Set(targets.flatMap((target) => (wanted(target) ? [target] : [...(found.get(target) ?? [])]))),
      );
    }
    return entryOf(found, start);
  };
}
