import type { Address } from "../model/address.ts";
import { entryOf } from "../model/collections.ts";
import type { Draft } from "../model/plan/change.ts";
import { DEPOSED } from "../model/plan/reasons.ts";
import { withDeposed, type Resource } from "../model/record.ts";
import { mapLimited } from "../model/schedule.ts";
import { originsOf } from "../ports/spec.ts";
import type { PlanContext } from "./context.ts";
import { markCreatingFirst } from "./create-first.ts";
import { isRecast } from "./recasting.ts";
import type { Removals } from "./removals.ts";
import type { SpecGraph } from "./spec-graph.ts";
import type { Walk } from "./walk.ts";

/** Adds to the walk's changes the moves, the deposed objects that are left, and which replaces create first. */
export async function withMovesAndDeposed(
  { drafts: walked, heldBack }: Removals,
  { graph, coverage }: Walk,
  context: PlanContext,
): Promise<Removals> {
  const { snapshot } = context;
  const drafts = new Map(walked);
  const draftAt = (address: Address) =>
    drafts.get(address) ?? unchanged(address, entryOf(snapshot.resources, address));

  // An object is destroyed only by a plan that can see all who may still use it.
  const held = new Set([...heldBack, ...(coverage.leftOut ?? [])]);
  const retiring = snapshot.deposing.filter(
    (address) =>
      drafts.get(address)?.action !== "forget" &&
      ![address, ...snapshot.dependentsOf(address)].some((other) => held.has(other)),
  );
  await mapLimited(retiring, async (address) => {
    const { deposed: retires = [] } = entryOf(snapshot.resources, address);
    for (const old of retires) await requireDeletable(address, old, context);
    const draft = draftAt(address);
    drafts.set(
      address,
      draft.action === "record"
        ? { ...draft, action: "retire", retires, reasons: [DEPOSED] }
        : { ...draft, retires },
    );
  });

  for (const [address, from] of snapshot.moves) {
    const draft = moved(draftAt(address), from, graph, context);
    if (!isRecast(graph.nodes.get(address), snapshot)) drafts.set(address, draft);
    // Moved as it is, it would look to the next plan like a resource to replace.
    else if (!held.has(address))
      drafts.set(address, { ...draft, formerType: entryOf(snapshot.resources, address).type });
  }
  markCreatingFirst(drafts, graph, snapshot);
  return { drafts, heldBack };
}

/** For a resource that the walk skipped. */
function unchanged(address: Address, resource: Resource): Draft {
  const { type, edges } = resource;
  return {
    action: "record",
    next: withDeposed(resource),
    address,
    type,
    edges,
    reasons: [],
    causes: [],
    reads: [],
  };
}

async function requireDeletable(
  address: Address,
  old: Resource,
  { connections }: PlanContext,
): Promise<void> {
  const connection = await connections.toOwnerOf(address, old);
  await connection.preview({ prior: await connection.upgrade(old), config: null, ignoreChanges: [] });
}

function moved(draft: Draft, from: Address, graph: SpecGraph, { snapshot, workspace }: PlanContext): Draft {
  if (!("next" in draft) || !draft.next) return { ...draft, from };
  const { next, address } = draft;
  const lastApplied = snapshot.record(address)?.changed;
  const isNamed = graph.nodes.has(address) && originsOf(graph.latest(address)).includes(from);
  const reasons = [isNamed ? `${workspace.language.spell("from")} names ${from}` : `its address was ${from}`];
  return { ...draft, action: "move", from, next, prior: next, lastApplied, reasons };
}
