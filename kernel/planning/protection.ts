import { forgets, type Draft } from "../model/plan/change.ts";
import type { Snapshot } from "../state/snapshot.ts";
import { isProtected } from "./declaration.ts";
import type { Removals } from "./removals.ts";
import type { SpecGraph } from "./spec-graph.ts";

/** Notes on each change whether it adds or lifts `prevent_destroy`. One that does no more is then no longer quiet. */
export function withProtection(
  { drafts, heldBack }: Removals,
  graph: SpecGraph,
  snapshot: Snapshot,
): Removals {
  const noted = (draft: Draft): Draft => {
    if (draft.action === "read" || forgets(draft)) return draft;
    const { address } = draft;
    const recorded = snapshot.resources.get(address);
    const declared = graph.nodes.has(address) ? graph.latest(address) : undefined;
    const willBe = "next" in draft ? draft.next?.preventDestroy === true : isProtected(declared, recorded);
    if (willBe === (recorded?.preventDestroy === true) || (willBe && draft.action === "delete")) return draft;

    const protection = willBe ? "added" : "lifted";
    if (draft.action !== "record" || !draft.next) return { ...draft, protection };
    const { next } = draft;
    const reasons = [`its prevent_destroy is now ${willBe}`];
    return { ...draft, action: willBe ? "protect" : "unprotect", protection, next, prior: next, reasons };
  };
  return { drafts: new Map([...drafts].map(([address, draft]) => [address, noted(draft)])), heldBack };
}
