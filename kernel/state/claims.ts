import type { Address } from "../model/address.ts";
import { sortedSet } from "../model/collections.ts";
import { describeAge, describeSpan, MINUTE, SECOND } from "../model/duration.ts";
import { is, oneOf, optional, type Shape } from "../model/format.ts";
import type { Timestamp } from "../model/time.ts";
import { count, listSome } from "../model/words.ts";
import { CLAIMS } from "../ports/keys.ts";
import type { Fetched, Objects } from "./objects.ts";
import { disturbed, isFootprint, isQueries, type Footprint, type Queries, type Reads } from "./queries.ts";

/** What a run asks for. */
export interface ClaimRequest {
  readonly kind: "apply" | "edit" | "collection" | "reservation" | "retirement";
  readonly actor: string;
  readonly command: string;
  readonly reason?: string;
  /** The records that it writes, and those that must hold still meanwhile. */
  readonly exclusive: readonly Address[];
  readonly shared: readonly Address[];
  /** For a digest of each object that it imports, the address that takes it. */
  readonly imports?: Readonly<Record<string, Address>>;
  /** A stored plan: a collection holds it exclusively, and the others share it. */
  readonly plan?: string;
  /** What hooks have asked of the estate, beyond single addresses. Absent unless some hook uses the estate. */
  readonly queries?: Queries;
  /** Without it, the claim may change the answer to any query. */
  readonly writes?: Footprint;
}

export interface Claim extends ClaimRequest {
  /** Also the id of its transaction. */
  readonly id: string;
  /** Another run makes it `broken`, and then `closed` once the holder can write no more. */
  readonly status: "pending" | "held" | "broken" | "closed";
  readonly since: Timestamp;
  /** The end of the lease or, once broken, the time of breaking. */
  readonly expires: Timestamp;
}

export const CLAIM: Shape<Claim> = {
  id: is.string,
  kind: oneOf("apply", "edit", "collection", "reservation", "retirement"),
  status: oneOf("pending", "held", "broken", "closed"),
  actor: is.string,
  command: is.string,
  reason: optional(is.string),
  exclusive: is.strings,
  shared: is.strings,
  imports: optional(is.struct),
  plan: optional(is.string),
  queries: optional(isQueries),
  writes: optional(isFootprint),
  since: is.time,
  expires: is.time,
};

/** `request`, for a run whose hooks have read this of the estate. */
export function withReads<T extends Pick<ClaimRequest, "exclusive" | "shared" | "queries">>(
  request: T,
  { addresses, types, dependents }: Reads,
): T {
  const written = new Set(request.exclusive);
  const shared = sortedSet([...request.shared, ...addresses.filter((address) => !written.has(address))]);
  return { ...request, shared, queries: { types, dependents } };
}

/** What others are told of a request. It has `queries` only if it asks something, since older releases refuse those. */
export function published<T extends ClaimRequest>(request: T): T {
  const { queries } = request;
  const isAsking = queries && queries.types.length + queries.dependents.length > 0;
  return { ...request, queries: isAsking ? queries : undefined };
}

export function readClaims(objects: Objects): Promise<Fetched<Claim>[]> {
  return objects.readAll(CLAIM, CLAIMS);
}

export function isStanding({ status }: Claim): boolean {
  return status === "pending" || status === "held";
}

export function isLive(claim: Claim, now: number): boolean {
  return isStanding(claim) && Date.parse(claim.expires) > now;
}

export interface Clash {
  readonly claim: Claim;
  /** Empty when the clash is over a stored plan. Over a query, those that the writing side writes. */
  readonly addresses: readonly Address[];
  /** Set if the clash is over queries alone: what they ask for, and whether `claim` is the side that asks. */
  readonly over?: { readonly queries: readonly string[]; readonly isTheirs: boolean };
}

export function clashBetween(mine: ClaimRequest, claim: Claim): Clash | undefined {
  const samePlan = mine.plan !== undefined && mine.plan === claim.plan;
  const kinds = [mine.kind, claim.kind];
  // A retirement waits for every run. A second one does the same, and a reservation is no run.
  if (kinds.includes("retirement")) {
    const isHarmless = mine.kind === claim.kind || claim.kind === "reservation";
    return isHarmless ? undefined : { claim, addresses: claim.exclusive };
  }
  if (kinds.includes("collection")) return samePlan ? { claim, addresses: [] } : undefined;
  // A reservation is there for its owner, and for the plan that it was made with.
  if (kinds.includes("reservation") && (samePlan || mine.actor === claim.actor)) return undefined;

  const [written, read] = [new Set(claim.exclusive), new Set(claim.shared)];
  const addresses = [
    ...mine.exclusive.filter((address) => written.has(address) || read.has(address)),
    ...mine.shared.filter((address) => written.has(address)),
    ...Object.keys(mine.imports ?? {}).flatMap((object) => claim.imports?.[object] ?? []),
  ];
  if (addresses.length > 0) return { claim, addresses: sortedSet(addresses) };

  const over = ({ queries: asked }: ClaimRequest, { exclusive, writes }: ClaimRequest, isTheirs: boolean) => {
    const queries = asked && exclusive.length > 0 ? disturbed(asked, writes) : [];
    return queries.length > 0
      ? { claim, addresses: sortedSet(exclusive), over: { queries, isTheirs } }
      : undefined;
  };
  return over(mine, claim, false) ?? over(claim, mine, true);
}

/** Who holds what, since when, and why. */
export function describeClash({ claim, addresses, over }: Clash, now: number): string {
  const what = addresses.length > 0 ? listSome(addresses) : (claim.plan ?? "the state");
  const verb = claim.kind === "reservation" ? "has reserved" : "holds";
  const since = `since ${claim.since} (${describeAge(now - Date.parse(claim.since))})`;
  const why = claim.reason ?? claim.command;
  if (!over) return `${claim.actor} ${verb} ${what} ${since}: ${why}`;
  const asked = listSome(over.queries);
  return over.isTheirs
    ? `a policy of ${claim.actor}'s run relies on ${asked} ${since}: ${why}`
    : `a policy relies on ${asked}, and ${claim.actor} ${verb} ${what} ${since}: ${why}`;
}

export function wayAround({ id, kind, plan = "", expires }: Claim, now: number): string {
  const left = Date.parse(expires) - now;
  const span = left < 2 * MINUTE ? count(Math.ceil(left / SECOND), "second") : describeSpan(left);
  if (kind === "reservation") return `The reservation ends in ${span}, or with "pravo plan release ${plan}".`;
  return `Wait for it with --lock-timeout. If that run is dead, its claim lapses in ${span}, or ends now with "pravo state unlock ${id}".`;
}
