import type { Address } from "../model/address.ts";
import { ensure } from "../model/collections.ts";
import { PravoError, type Diagnostic, type Position } from "../model/diagnostics.ts";
import { cycles } from "../model/graph.ts";
import { listSome } from "../model/words.ts";
import type { Spelling } from "../ports/language.ts";
import { originsOf } from "../ports/spec.ts";
import type { Moves, Snapshot } from "../state/snapshot.ts";
import { followDestinations } from "./destinations.ts";
import type { SpecGraph } from "./spec-graph.ts";

interface Wish {
  readonly from: Address;
  readonly to: Address;
  readonly at?: Position;
}

type Objection = Pick<Diagnostic, "summary" | "next">;

export interface FoundMoves {
  readonly moves: Moves;
  /** The records that stay where they are until a deferred part shows what it declares at their destination. */
  readonly waiting: ReadonlySet<Address>;
  readonly warnings: readonly Diagnostic[];
  readonly mistakes: readonly PravoError[];
}

/**
 * The moves that the spec asks for among the nodes revealed so far, and the mistakes in the others. No address is
 * both left and taken in one plan, so a move that has been carried out can always be told from a new one.
 */
export function findMoves(graph: SpecGraph, snapshot: Snapshot, spell: Spelling): FoundMoves {
  const { routes, warnings } = followDestinations(graph.evaluation, snapshot);
  const isWaiting = ({ to }: Wish) => !graph.nodes.has(to) && graph.mayYetDeclare(to);
  const wishes = new Map(
    [...routes.filter((route) => !isWaiting(route)), ...wishesOfNodes(graph, snapshot, spell)].map(
      (wish): [Address, Wish] => [wish.to, wish],
    ),
  );
  const circling = new Set(cycles(wishes.keys(), (address) => originOf(wishes.get(address))).flat());
  const due = [...wishes.values()].filter((wish) => circling.has(wish.to) || !isStale(wish, graph, snapshot));
  const rivals = new Map<Address, Address[]>();
  for (const { from, to } of due) ensure(rivals, from, () => []).push(to);

  const moves = new Map<Address, Address>();
  const mistakes: PravoError[] = [];
  for (const wish of due) {
    const { from, to: address, at } = wish;
    const objection = circling.has(address)
      ? swap(wish, spell("from"))
      : objectionTo(wish, rivals.get(from) ?? [], graph, snapshot, spell);
    if (objection) mistakes.push(new PravoError("invalid-spec", { address, at: at && [at], ...objection }));
    else moves.set(address, from);
  }
  return { moves, waiting: new Set(routes.filter(isWaiting).map(({ from }) => from)), warnings, mistakes };
}

/** An origin with no recorded resource asks for nothing, and leaves the word to the next. */
function wishesOfNodes(graph: SpecGraph, { resources }: Snapshot, spell: Spelling): Wish[] {
  return graph.resources().flatMap(({ address: to }) => {
    const from = originsOf(graph.latest(to)).find((origin) => origin !== to && resources.has(origin));
    return from ? { from, to, at: graph.evaluation.locate(to, [spell("from")]) } : [];
  });
}

const originOf = (wish?: Wish) => (wish ? [wish.from] : []);

/** The resource has its record, and what is at the old address now is another one. */
function isStale({ from, to }: Wish, graph: SpecGraph, snapshot: Snapshot): boolean {
  const record = snapshot.record(to);
  if (!record?.resource) return false;
  const isReused = graph.nodes.get(from)?.kind === "resource" || graph.mayYetDeclare(from);
  return isReused || (record.formerly?.some(({ address }) => address === from) ?? false);
}

function swap({ from }: Wish, field: string): Objection {
  return {
    summary: `${field} names ${from}, whose own move leads back here, and one plan cannot swap addresses`,
    next: "Move one of them to a third address, and apply that. Then move the others, one apply each.",
  };
}

function objectionTo(
  { from, to }: Wish,
  rivals: readonly Address[],
  graph: SpecGraph,
  snapshot: Snapshot,
  spell: Spelling,
): Objection | undefined {
  const field = spell("from");
  const declared = graph.nodes.get(from)?.kind;
  if (snapshot.resources.has(to)) {
    return {
      summary: `${field} names ${from}, but the state holds a resource at both addresses`,
      next: `To destroy ${from}, remove this move. To keep it, first move, destroy or forget the one at ${to}.`,
    };
  }
  if (declared === "resource" || declared === "data" || declared === "ephemeral") {
    return {
      summary: `${field} names ${from}, which the spec still declares`,
      next: `Apply the move first, and use the address ${from} again in a later apply. For a new object, remove this move.`,
    };
  }
  if (rivals.length === 1) return undefined;
  return {
    summary: `${listSome(rivals)} each name ${from} in ${field}`,
    next: "Keep only the move of the one that takes over the object.",
  };
}
