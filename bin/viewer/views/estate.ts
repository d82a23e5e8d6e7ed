import type { Address } from "../../../kernel/host.ts";
import { diff } from "../../diffs/diff.ts";
import { FILTERS, type Estate, type Filter, type Resource, type ResourceDetail } from "../documents.ts";
import type { StateView } from "../state-view.ts";
import { matcher, naturally, pageOf } from "./paging.ts";
import { headOf, intentions, openPlans } from "./plans.ts";
import { claimOf, ResourceGraph } from "./resource-graph.ts";
import { rowsOf, wantsWhole } from "./rows.ts";

const RESOURCES_PER_PAGE = 100;

const PASSES: Record<Filter, (resource: Resource) => boolean> = {
  all: () => true,
  drifted: ({ drifted }) => drifted,
  claimed: ({ claim }) => claim !== null,
  blast: ({ impact }) => impact !== null,
};

export function estate(stateView: StateView, graph: ResourceGraph, query: URLSearchParams): Estate {
  const matches = matcher(query.get("q"));
  const found = graph.addresses
    .map((address) => graph.resource(address))
    .filter(({ addr, type }) => matches(addr, type));
  const passing = (filter: Filter) => found.filter(PASSES[filter]);
  const filter = FILTERS.find((name) => name === query.get("show")) ?? "all";
  const listed = passing(filter).sort((a, b) => naturally(a.addr, b.addr));
  return {
    resources: pageOf(listed, query.get("page"), RESOURCES_PER_PAGE, (resource) => resource),
    counts: {
      all: found.length,
      drifted: passing("drifted").length,
      claimed: passing("claimed").length,
      blast: passing("blast").length,
    },
    claims: stateView.claims.map((claim) => claimOf(claim, stateView)),
    plans: openPlans(stateView).map((plan) => headOf(plan, stateView)),
  };
}

export function resourceDetail(
  stateView: StateView,
  address: Address,
  query: URLSearchParams,
): ResourceDetail {
  const recorded = stateView.resources.get(address);
  const attributes = stateView.attributesOf(address);
  return {
    record: recorded
      ? {
          ...new ResourceGraph(stateView).resource(address),
          revision: recorded.revision,
          deposed: recorded.deposed,
          provider: `${recorded.provider.source} ${recorded.provider.version}`,
          attributes: rowsOf(diff(attributes, attributes), { whole: wantsWhole(query) }),
          drift: recorded.drift ?? null,
        }
      : null,
    claims: stateView.claims
      .filter(({ exclusive }) => exclusive.includes(address))
      .map((claim) => claimOf(claim, stateView)),
    plans: openPlans(stateView)
      .filter((plan) => intentions(plan).has(address))
      .map((plan) => headOf(plan, stateView)),
  };
}
