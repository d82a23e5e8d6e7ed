import type { Address } from "../model/address.ts";
import { reachable } from "../model/graph.ts";
import type { Draft } from "../model/plan/change.ts";
import { edgesOf } from "../model/record.ts";
import type { Snapshot } from "../state/snapshot.ts";
import type { SpecGraph } from "./spec-graph.ts";

/**
 * What a deposed object stands on must outlast it, and what its successor stands on must exist before it. So
 * `create_before_destroy` spreads to all that a resource depends on, or used to.
 */
export function markCreatingFirst(drafts: Map<Address, Draft>, graph: SpecGraph, snapshot: Snapshot): void {
  const replaces = [...drafts.values()].filter((draft) => draft.action === "replace");
  if (replaces.length === 0) return;
  const asking = [...graph.nodes.keys()].filter(
    (address) => graph.latest(address).lifecycle.createBeforeDestroy,
  );
  if (asking.length + snapshot.deposing.length === 0) return;

  const movedTo = new Map([...snapshot.moves].map(([address, from]) => [from, address]));
  const inheriting = reachable([...asking, ...snapshot.deposing], (address) => {
    const record = snapshot.record(address);
    const recorded = record ? edgesOf(record).map((edge) => movedTo.get(edge) ?? edge) : [];
    return [...graph.prerequisites(address), ...recorded];
  });
  for (const draft of replaces)
    if (inheriting.has(draft.address)) drafts.set(draft.address, { ...draft, createFirst: true });
}
