import type { Address } from "../../../kernel/host.ts";
import { MOST_DRAWN, type Neighbourhood } from "../documents.ts";
import type { ResourceGraph } from "./resource-graph.ts";

/** As much as can be read at a glance. */
const MOST_NODES = 30;
const MOST_STEPS = 3;
/** So that a network which everything depends on does not take all the room. */
const MOST_PER_NODE = 8;
const MOST_PER_EXPANSION = 24;

/**
 * Around `focus`; else around what the plan changes; else the whole of a small estate, or its busiest part. Each
 * mention of a resource in `expanded` adds more of its neighbours.
 */
export function neighbourhood(
  graph: ResourceGraph,
  wanted: Address | undefined,
  expanded: readonly Address[] = [],
): Omit<Neighbourhood, "plans"> {
  const isSmall = graph.addresses.length <= MOST_NODES;
  const neighbours = (address: Address) => [...graph.dependenciesOf(address), ...graph.dependentsOf(address)];
  let focus = wanted;
  if (focus === undefined && !isSmall && graph.changes.size === 0) {
    const degrees = graph.addresses.map(
      (address) => graph.dependenciesOf(address).length + graph.dependentsOf(address).length,
    );
    focus = graph.addresses[degrees.indexOf(degrees.reduce((a, b) => Math.max(a, b)))];
  }

  let drawn: Set<Address>;
  if (focus !== undefined) drawn = around(graph, graph.has(focus) ? [focus] : []);
  else
    drawn = isSmall
      ? new Set(graph.addresses)
      : around(graph, [...graph.changes.keys()].slice(0, MOST_NODES / 2));

  for (const address of expanded) {
    const hidden = drawn.has(address) ? neighbours(address).filter((other) => !drawn.has(other)) : [];
    for (const other of hidden.slice(0, Math.min(MOST_PER_EXPANSION, MOST_DRAWN - drawn.size)))
      drawn.add(other);
  }

  return {
    focus: focus ?? null,
    nodes: [...drawn].map((address) => ({
      ...graph.resource(address),
      more: neighbours(address).filter((other) => !drawn.has(other)).length,
    })),
    edges: [...drawn].flatMap((address) =>
      graph
        .dependenciesOf(address)
        .filter((dependency) => drawn.has(dependency))
        .map((dependency) => [dependency, address] as const),
    ),
    total: graph.addresses.length,
  };
}

/** Nearest first, and never turning back: what the centres need and what needs them, but no cousins. */
function around(graph: ResourceGraph, centres: readonly Address[]): Set<Address> {
  const drawn = new Set(centres);
  const advance = (front: readonly Address[], next: (address: Address) => readonly Address[]) =>
    front.flatMap((address) => {
      const room = Math.min(MOST_PER_NODE, MOST_NODES - drawn.size);
      const fresh = next(address)
        .filter((other) => !drawn.has(other))
        .slice(0, room);
      for (const other of fresh) drawn.add(other);
      return fresh;
    });

  let [upstream, downstream] = [centres, centres];
  for (let step = 0; step < MOST_STEPS; step++) {
    downstream = advance(downstream, (address) => graph.dependentsOf(address));
    upstream = advance(upstream, (address) => graph.dependenciesOf(address));
  }
  return drawn;
}
