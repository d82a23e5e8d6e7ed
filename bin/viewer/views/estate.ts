import { ensure, type Address } from "../../../kernel/host.ts";
import { FILTERS, type Entry, type Estate, type Filter, type Resource } from "../documents.ts";
import { groupsAround, type Branch } from "./outline.ts";
import { matcher, pageOf } from "./paging.ts";
import { headOf, openPlans } from "./plans.ts";
import { claimOf, type ResourceGraph } from "./resource-graph.ts";

const ENTRIES_PER_PAGE = 100;
/** A larger group has a page of its own for the rest. */
const ENTRIES_UNFOLDED = 25;

type Counts = Record<Filter, number>;

const PASSES: Record<Filter, (resource: Resource) => boolean> = {
  all: () => true,
  drifted: ({ drifted }) => drifted,
  unsettled: ({ unsettled }) => unsettled !== null,
  claimed: ({ claim }) => claim !== null,
  blast: ({ impact }) => impact !== null,
};

export interface Scope {
  /** The group to list, in place of the whole estate. */
  readonly within?: Address;
  readonly unfolded?: readonly Address[];
}

export function estate(
  graph: ResourceGraph,
  query: URLSearchParams,
  { within, unfolded }: Scope = {},
): Estate {
  const { stateView } = graph;
  const { addressing } = stateView;
  const search = query.get("q")?.trim() ?? "";
  const matches = matcher(search);
  const found = graph.addresses.filter(
    (address) =>
      (within === undefined || addressing.isUnder(address, within)) &&
      (!search || matches(address, graph.typeOf(address))),
  );
  const marked = found
    .filter((address) => graph.marked.has(address))
    .map((address) => graph.resource(address));

  const filter = FILTERS.find((name) => name === query.get("show")) ?? "all";
  const paged = <T>(all: readonly T[], draw: (item: T) => Entry) =>
    pageOf(all, query.get("page"), ENTRIES_PER_PAGE, draw);
  const entries = () => {
    if (filter !== "all") return paged(marked.filter(PASSES[filter]), (resource) => resource);
    if (search) return paged(found, (address) => graph.resource(address));
    return paged(graph.outline.entriesOf(within), folding(graph, marked, new Set(unfolded)));
  };
  return {
    entries: entries(),
    groups: within === undefined ? [] : groupsAround(within, addressing),
    counts: countsOf(found.length, marked),
    claims: stateView.claims.map((claim) => claimOf(claim, stateView)),
    plans: openPlans(stateView).map((plan) => headOf(plan, stateView)),
  };
}

/** Gives the way to draw an entry, and what is unfolded in it. */
function folding(graph: ResourceGraph, marked: readonly Resource[], unfolded: ReadonlySet<Address>) {
  const { outline } = graph;
  const markedIn = new Map<Branch, Resource[]>();
  for (const resource of marked)
    for (const group of outline.groupsOf(resource.addr as Address))
      ensure(markedIn, group, () => []).push(resource);

  return function draw(entry: Branch | Address): Entry {
    if (typeof entry === "string") return graph.resource(entry);
    const { address, size } = entry;
    return {
      addr: address,
      counts: countsOf(size, markedIn.get(entry) ?? []),
      entries: unfolded.has(address)
        ? pageOf(outline.entriesOf(address), null, ENTRIES_UNFOLDED, draw)
        : null,
    };
  };
}

function countsOf(all: number, marked: readonly Resource[]): Counts {
  const counts = FILTERS.map((filter) => [filter, marked.filter(PASSES[filter]).length]);
  return { ...(Object.fromEntries(counts) as Counts), all };
}
