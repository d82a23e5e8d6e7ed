/** What the host is told of the declared structs and the blocked parts that a value depends on. */
import { labelsAddedBy, mayAdd, type Part } from "./blocked.ts";
import type { BlockedPart } from "./host.ts";
import type { Place } from "./places.ts";
import { mayYieldMarks, meetsMarks, prospects, type Prospects } from "./prospects.ts";
import type { Taint } from "./trace.ts";

const known = new WeakMap<Part["sources"], Prospects>();

function prospectsOf({ sources, vertex }: Part): Prospects {
  let found = known.get(sources);
  if (!found) known.set(sources, (found = vertex.machine.apart(() => prospects(sources))[0]));
  return found;
}

const marked = new WeakMap<Part["sources"], boolean>();

function yieldsMarks({ sources, vertex }: Part): boolean {
  let found = marked.get(sources);
  if (found === undefined)
    marked.set(sources, (found = vertex.machine.apart(() => mayYieldMarks(sources))[0]));
  return found;
}

export function readsIn(trace: Taint): Set<Place> {
  return new Set(trace?.flatten().flatMap(({ cell }) => cell?.place ?? []));
}

export function influences(trace: Taint): { places: Set<Place>; parts: Part[] } {
  const parts = trace?.flatten().flatMap(({ part }) => part ?? []) ?? [];
  return {
    places: new Set([...readsIn(trace), ...parts.flatMap((part) => [...prospectsOf(part).places])]),
    parts: [...new Set([...parts, ...parts.flatMap((part) => [...prospectsOf(part).parts])])],
  };
}

export function describePart(part: Part): BlockedPart {
  const { vertex, trace, at } = part;
  const awaited = trace?.flatten().flatMap(({ cell }) => (cell && !cell.isKnown ? [cell.place] : []));
  return {
    path: vertex.path,
    position: at,
    waitsFor: [...new Set(awaited)].map(({ path }) => path),
    mayAdd: (step) => vertex.machine.serve(() => mayAdd(part, step)),
    labels: () => vertex.machine.serve(() => labelsAddedBy(part)),
    mayHost: () => vertex.machine.serve(() => yieldsMarks(part) || meetsMarks(part)),
  };
}
