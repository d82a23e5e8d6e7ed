import type { Address } from "../../../kernel/host.ts";
import type { Neighbourhood } from "../documents.ts";
import type { Atlas } from "./atlas.ts";
import { naturally } from "./paging.ts";

/** As much as can be read at a glance. */
const MOST_NODES = 30;
const MOST_STEPS = 3;
/** So that a network which everything depends on does not take all the room. */
const MOST_PER_NODE = 8;

/** Around `focus`; else around what the plan changes; else the whole of a small estate, or its busiest part. */
export function neighbourhood(atlas: Atlas, wanted: Address | undefined): Omit<Neighbourhood, "plans"> {
  const isSmall = atlas.addresses.length <= MOST_NODES;
  const neighbours = (address: Address) => [...atlas.dependenciesOf(address), ...atlas.dependentsOf(address)];
  let focus = wanted;
  if (focus === undefined && !isSmall && atlas.changes.size === 0) {
    const degrees = atlas.addresses.map((address) => neighbours(address).length);
    focus = atlas.addresses[degrees.indexOf(degrees.reduce((a, b) => Math.max(a, b)))];
  }

  let drawn: ReadonlySet<Address>;
  if (focus !== undefined) drawn = around(atlas, atlas.has(focus) ? [focus] : []);
  else
    drawn = isSmall
      ? new Set(atlas.addresses.toSorted(naturally))
      : around(atlas, [...atlas.changes.keys()].slice(0, MOST_NODES / 2));

  return {
    focus: focus ?? null,
    nodes: [...drawn].map((address) => ({
      ...atlas.resource(address),
      more: neighbours(address).filter((other) => !drawn.has(other)).length,
    })),
    edges: [...drawn].flatMap((address) =>
      atlas
        .dependenciesOf(address)
        .filter((dependency) => drawn.has(dependency))
        .map((dependency) => [dependency, address] as const),
    ),
    total: atlas.addresses.length,
  };
}

/** Nearest first, and never turning back: what the centres need and what needs them, but no cousins. */
function around(atlas: Atlas, centres: readonly Address[]): Set<Address> {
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
    downstream = advance(downstream, (address) => atlas.dependentsOf(address));
    upstream = advance(upstream, (address) => atlas.dependenciesOf(address));
  }
  return drawn;
}
