import type { Address } from "../model/address.ts";
import { sortedSet } from "../model/collections.ts";
import { is, shaped } from "../model/format.ts";
import type { Change } from "../model/plan/change.ts";

/** Questions that a record at any address may come to answer, so that no list of addresses can claim them. */
export interface Queries {
  /** Patterns of types. */
  readonly types: readonly string[];
  /** The addresses whose dependents are asked for. */
  readonly dependents: readonly Address[];
}

/** All that hooks have asked of the estate. */
export interface Reads extends Queries {
  readonly addresses: readonly Address[];
}

/** What the records that a claim writes are, or are about to be. */
export interface Footprint {
  readonly types: readonly string[];
  /** What they will depend on. One that ceases to depend on something is claimed by its address. */
  readonly edges: readonly Address[];
}

export const isQueries = shaped<Queries>({ types: is.strings, dependents: is.strings });
export const isFootprint = shaped<Footprint>({ types: is.strings, edges: is.strings });

export function footprintOf(changes: readonly Change[]): Footprint {
  const [types, edges] = [new Set<string>(), new Set<Address>()];
  for (const change of changes) {
    if (change.action === "read") continue;
    types.add(change.type);
    if ("prior" in change) types.add(change.prior.type);
    if (change.formerType !== undefined) types.add(change.formerType);
    for (const edge of edgesAfter(change)) edges.add(edge);
  }
  return { types: sortedSet(types), edges: sortedSet(edges) };
}

export function edgesAfter(change: Change): readonly Address[] {
  if ("next" in change) return change.next?.edges ?? [];
  return "after" in change ? change.edges : [];
}

/** In words, the queries whose answers those writes may change. Writes that are not described may change any. */
export function disturbed({ types, dependents }: Queries, writes: Footprint | undefined): string[] {
  const edges = writes && new Set(writes.edges);
  return [
    ...types
      .filter((pattern) => writes?.types.some((type) => matches(pattern, type)) ?? true)
      .map((pattern) => `the resources of type ${pattern}`),
    ...dependents
      .filter((address) => edges?.has(address) ?? true)
      .map((address) => `the dependents of ${address}`),
  ];
}

/** In `pattern`, `*` stands for any characters. */
export function matches(pattern: string, text: string): boolean {
  const [first = "", ...middle] = pattern.split("*");
  const last = middle.pop();
  if (last === undefined) return text === pattern;
  if (!text.startsWith(first)) return false;
  let end = first.length;
  for (const piece of middle) {
    const start = text.indexOf(piece, end);
    if (start < 0) return false;
    end = start + piece.length;
  }
  return text.slice(end).endsWith(last);
}
