// A plan of a part is the plan of the whole only while nothing that it finds bears on the rest.

import type { Address } from "../../model/address.ts";
import { reachable } from "../../model/graph.ts";
import type { Draft } from "../../model/plan/change.ts";
import { doomedBy } from "../../model/plan/names.ts";
import type { Plan, Stats } from "../../model/plan/plan.ts";
import type { ProviderPackage } from "../../ports/provider.ts";
import type { Finding } from "../../state/findings.ts";
import type { ReadTimes } from "../../state/read-times.ts";
import type { PlanContext } from "../context.ts";
import { Refresher } from "../refresher.ts";
import type { SpecGraph } from "../spec-graph.ts";
import type { Walk } from "../walk.ts";
import { hasSameProviders, providersOf, type Narrowing } from "./settled.ts";

/** The plan is made again, of the whole spec. */
export class TooNarrow extends Error {}

/** A move may lead anywhere, and a late result is compared with every record. */
export function requireNoStrays(
  { snapshot }: Narrowing,
  { evaluation }: SpecGraph,
  unsettled: readonly Finding[],
) {
  const moves = (address: Address) => (evaluation.destinationOf?.(address)?.to ?? address) !== address;
  if (unsettled.some(({ kind }) => kind === "late") || [...snapshot.resources.keys()].some(moves))
    throw new TooNarrow();
}

export function requireWithinBounds(
  { part, settled }: Narrowing,
  walk: Walk,
  drafts: ReadonlyMap<Address, Draft>,
  { snapshot, refresher }: PlanContext,
): void {
  const { graph } = walk;
  const differing = [...snapshot.resources.keys()].filter((address) => refresher.divergence(address));
  const waiting = [...walk.unvisited, ...graph.deferred.map(({ address }) => address)];
  const stirred = new Set([...drafts.keys(), ...walk.reached, ...differing, ...waiting]);
  const providers = providersOf(graph, walk.declarer);
  const behindProviders = reachable(providers.keys(), (address) => graph.prerequisites(address));
  const isWithin =
    [...stirred].every((address) => part.mayChange(address) && !behindProviders.has(address)) &&
    hasSameProviders(settled, providers) &&
    // An object that is gone, moved or imported is compared with all the others.
    !differing.some((address) => refresher.divergence(address)?.found === null) &&
    ![...drafts.values()].some((draft) => (draft.import ?? draft.from) !== undefined);
  if (!isWithin) throw new TooNarrow();
}

/** Whether the plan of a part needs to know when objects were last read. */
export function goesByAge({ settled }: Narrowing, graph: SpecGraph, rootAge: number): boolean {
  const hasOwnAge = ({ address }: { address: Address }) => graph.latest(address).lifecycle.refresh;
  return rootAge > 0 || settled.hasOwnAges === true || graph.resources().some(hasOwnAge);
}

/** Counts in the resources outside the part. With a refresh age, that takes their records. */
export async function wholeStats(
  stats: Stats,
  { part, settled }: Narrowing,
  { workspace }: PlanContext,
  readTimes: ReadTimes,
): Promise<Stats> {
  const [{ skipped }, { refresh: age }] = [part, await workspace.settings()];
  let withinAge = 0;
  if (age > 0 || settled.hasOwnAges) {
    const whole = await (await workspace.state()).snapshot();
    const refresher = new Refresher(workspace, whole, readTimes, "false", age);
    withinAge = [...whole.resources.keys()].filter((at) => !part.has(at) && !refresher.isOverdue(at)).length;
  }
  return {
    ...stats,
    declared: stats.declared + skipped,
    skipped: stats.skipped + skipped,
    records: stats.records + skipped,
    withinAge: stats.withinAge + withinAge,
    notRead: stats.notRead + skipped - withinAge,
  };
}

/** Whether its apply has no neighbours and no lookalikes to seek, which may be anywhere in the state. */
export function touchesNoOther(
  { changes, owesReads }: Plan,
  graph: SpecGraph,
  packages: readonly ProviderPackage[],
) {
  const schemaOf = ({ provider, type }: { provider: { source: string }; type: string }) =>
    packages.find(({ source }) => source === provider.source)?.schemas.schema("resource", type);
  return (
    !owesReads &&
    changes.every((change) => {
      const node = graph.nodes.get(change.address);
      const sides = [
        ...(node?.kind === "resource" ? [node] : []),
        ...("prior" in change ? [change.prior] : []),
      ];
      return (
        !change.retires &&
        sides.every((side) => schemaOf(side)?.hasNoSideEffects) &&
        doomedBy(change).every((doomed) => schemaOf(doomed)?.isRecordOnly)
      );
    })
  );
}
