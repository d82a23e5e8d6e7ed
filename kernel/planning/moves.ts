import type { Address } from "../model/address.ts";
import { ensure, entryOf } from "../model/collections.ts";
import { PravoError, type Diagnostic } from "../model/diagnostics.ts";
import { cycles } from "../model/graph.ts";
import type { Resource } from "../model/record.ts";
import { listSome } from "../model/words.ts";
import type { Spelling } from "../ports/language.ts";
import type { TypedNode } from "../ports/spec.ts";
import type { Moves, Snapshot } from "../state/snapshot.ts";
import type { SpecGraph } from "./spec-graph.ts";

interface Wish {
  readonly node: TypedNode;
  readonly from: Address;
  readonly resource: Resource;
}

type Objection = Pick<Diagnostic, "summary" | "next">;

/**
 * The moves that the spec asks for among the nodes revealed so far, and the mistakes in the others. No address is
 * both left and taken in one plan, so a move that has been carried out can always be told from a new one.
 */
export function findMoves(
  graph: SpecGraph,
  snapshot: Snapshot,
  spell: Spelling,
): { moves: Moves; mistakes: PravoError[] } {
  const wishes = wishesOf(graph, snapshot);
  const circling = new Set(cycles(wishes.keys(), (address) => originOf(wishes.get(address))).flat());
  const due = [...wishes.values()].filter(
    (wish) => circling.has(wish.node.address) || !isStale(wish, graph, snapshot),
  );
  const rivals = new Map<Address, Address[]>();
  for (const { node, from } of due) ensure(rivals, from, () => []).push(node.address);

  const moves = new Map<Address, Address>();
  const mistakes: PravoError[] = [];
  for (const wish of due) {
    const { address } = wish.node;
    const objection = circling.has(address)
      ? swap(wish, spell("from"))
      : objectionTo(wish, rivals.get(wish.from) ?? [], graph, snapshot, spell);
    const position = objection && graph.evaluation.locate(address, [spell("from")]);
    if (objection)
      mistakes.push(new PravoError("invalid-spec", { address, at: position && [position], ...objection }));
    else moves.set(address, wish.from);
  }
  return { moves, mistakes };
}

/** A move from an address with no recorded resource asks for nothing, and leaves the word to the groups around it. */
function wishesOf(graph: SpecGraph, { resources }: Snapshot): Map<Address, Wish> {
  const wishes = new Map<Address, Wish>();
  for (const node of graph.nodes.values()) {
    const { from: own, groupFrom } = graph.latest(node.address);
    if (node.kind !== "resource" || (own === undefined && !groupFrom)) continue;
    const from = [own, ...(groupFrom ?? [])].find(
      (each) => each && each !== node.address && resources.has(each),
    );
    if (from) wishes.set(node.address, { node, from, resource: entryOf(resources, from) });
  }
  return wishes;
}

const originOf = (wish?: Wish) => (wish ? [wish.from] : []);

/** The resource has its record, and what is at the old address now is another one. */
function isStale({ node, from }: Wish, graph: SpecGraph, snapshot: Snapshot): boolean {
  const record = snapshot.record(node.address);
  if (!record?.resource) return false;
  const isReused = graph.nodes.get(from)?.kind === "resource" || graph.mayYetDeclare(from);
  return isReused || (record.formerly?.some(({ address }) => address === from) ?? false);
}

function swap({ from }: Wish, field: string): Objection {
  return {
    summary: `${field} names ${from}, whose own ${field} leads back here, and one plan cannot swap addresses`,
    next: "Move one of them to a third address, and apply that. Then move the others, one apply each.",
  };
}

function objectionTo(
  { node, from, resource }: Wish,
  rivals: readonly Address[],
  graph: SpecGraph,
  snapshot: Snapshot,
  spell: Spelling,
): Objection | undefined {
  const field = spell("from");
  const declared = graph.nodes.get(from)?.kind;
  if (snapshot.resources.has(node.address)) {
    return {
      summary: `${field} names ${from}, but the state holds a resource at both addresses`,
      next: `To destroy ${from}, remove this ${field}. To keep it, first move, destroy or forget the one at ${node.address}.`,
    };
  }
  if (declared === "resource" || declared === "data") {
    return {
      summary: `${field} names ${from}, which the spec still declares`,
      next: `Apply the move first, and use the address ${from} again in a later apply. For a new object, remove this ${field}.`,
    };
  }
  if (rivals.length > 1) {
    return {
      summary: `${listSome(rivals)} each name ${from} in ${field}`,
      next: `Keep ${field} on the one that takes over the object.`,
    };
  }
  if (resource.type === node.type && resource.provider.source === node.provider.source) return undefined;
  return {
    summary: `${field} names ${from}, which is a ${resource.type} of ${resource.provider.source}, and a move cannot make it a ${node.type} of ${node.provider.source}`,
    next: `To destroy it and create this one, remove ${field}. To keep the object, run "pravo state rm" on it, and use ${spell("import")}.`,
  };
}
