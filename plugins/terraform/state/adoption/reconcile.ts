// Both tools may have applied since the state that they last had in common. Whatever only one changed stands.

import {
  ensure,
  listSome,
  PravoError,
  type Address,
  type Holdings,
  type Output,
  type ProviderPackage,
  type Resource,
} from "../../../../kernel/host.ts";
import { identityOf } from "../import/guards.ts";
import { idOf, type Print, type Prints } from "./sightings.ts";

export interface Reconciled {
  /** Null forgets a record. */
  readonly resources: Map<Address, Resource | null>;
  readonly outputs: Map<Address, Output | null>;
  /** Terraform no longer lists these. One that still exists and is declared must not be made a second time. */
  readonly doubtful: Set<Address>;
  /** Terraform changed its record of an object that pravo has replaced, moved or removed, so pravo's stands. */
  readonly overruled: Address[];
}

interface Sides {
  readonly ours: Holdings;
  readonly theirs: Holdings;
  /** Of `theirs`, and of the state that both began from. */
  readonly prints: Prints;
  readonly base: Prints;
  /** Of each state that they may have begun from, since `base` is only the likeliest. */
  readonly candidates: readonly Prints[];
  readonly packages: readonly ProviderPackage[];
}

/** For a first adoption. What `ours` has is from one that was cut short. */
export function mirrored(ours: Holdings, theirs: Holdings): Reconciled {
  const over = <T>(old: ReadonlyMap<Address, T>, fresh: ReadonlyMap<Address, T>) =>
    new Map<Address, T | null>([...Array.from(old.keys(), (address) => [address, null] as const), ...fresh]);
  const [resources, outputs] = [over(ours.resources, theirs.resources), over(ours.outputs, theirs.outputs)];
  return { resources, outputs, doubtful: new Set(), overruled: [] };
}

/** The likeliest to be the one that `prints` came from: that with the most in common, and of those the oldest. */
export function likeliestBase(candidates: readonly Prints[], prints: Prints): Prints {
  const likeness = (base: Prints) =>
    [...base].reduce((sum, [address, { digest, ids }]) => {
      const now = prints.get(address);
      return sum + Number(now?.digest === digest) + Number(ids.length > 0 && now?.ids[0] === ids[0]);
    }, 0);
  const scores = candidates.map(likeness);
  return candidates[scores.indexOf(Math.max(...scores))] ?? new Map();
}

export function reconcile(sides: Sides): Reconciled {
  const { ours, theirs, prints, base } = sides;
  const result: Reconciled = { resources: new Map(), outputs: new Map(), doubtful: new Set(), overruled: [] };
  const changed = [...new Set([...base.keys(), ...prints.keys()])].filter(
    (address) => base.get(address)?.digest !== prints.get(address)?.digest,
  ) as Address[];
  const arrivals = new Set(changed.flatMap((address) => arrivalAt(address, sides) ?? []));
  const rivals: Address[] = [];

  for (const address of changed) {
    const [own, other, before] = [
      ours.resources.get(address),
      theirs.resources.get(address),
      base.get(address),
    ];
    const [ownId, otherId, oldId] = [
      own && idOf(own.attributes),
      other && idOf(other.attributes),
      before?.ids[0],
    ];
    if (theirs.outputs.has(address) || ours.outputs.has(address)) {
      result.outputs.set(address, theirs.outputs.get(address) ?? null);
    } else if (!other) {
      if (!own || ownId !== oldId) continue;
      const isKept = !schemaOf(own, sides)?.isRecordOnly && !arrivals.has(`${own.type} ${ownId}`);
      result.resources.set(address, isKept ? { ...own, hash: null } : null);
      if (isKept) result.doubtful.add(address);
    } else if (ownId === otherId || ownId === oldId || (!own && otherId !== oldId)) {
      result.resources.set(address, withOwnDeposed(other, own, [before, prints.get(address)]));
    } else if (otherId === oldId) result.overruled.push(address);
    else rivals.push(address);
  }
  refuseRivals(rivals.sort());
  refuseDoubles(result, sides);
  for (const [address, own] of ours.resources)
    if (!result.resources.has(address) && mayBeUndone(address, own, sides))
      result.resources.set(address, { ...own, hash: null });
  return result;
}

/** To roll an export back looks like never having had it, so only the object can say which happened. */
function mayBeUndone(address: Address, own: Resource, sides: Sides): boolean {
  const [now, before] = [sides.prints.get(address)?.digest, sides.base.get(address)?.digest];
  return (
    now === before &&
    !schemaOf(own, sides)?.isRecordOnly &&
    sides.candidates.some((candidate) => candidate.get(address)?.digest !== now)
  );
}

/** An object that is new at this address in Terraform's state, which may have been moved there. */
function arrivalAt(address: Address, { theirs, base }: Sides): string | undefined {
  const resource = theirs.resources.get(address);
  const id = resource && idOf(resource.attributes);
  return resource && id !== base.get(address)?.ids[0] ? `${resource.type} ${id}` : undefined;
}

const schemaOf = ({ provider, type }: Resource, { packages }: Sides) =>
  packages.find(({ source }) => source === provider.source)?.schemas.schema("resource", type);

/** Those that only pravo knows of must still be destroyed. */
function withOwnDeposed(
  taken: Resource,
  own: Resource | undefined,
  seen: readonly (Print | undefined)[],
): Resource {
  const ids = new Set(seen.flatMap((print) => print?.ids ?? []));
  const extra = own?.deposed?.filter(({ attributes }) => !ids.has(idOf(attributes))) ?? [];
  return extra.length > 0 ? { ...taken, deposed: [...(taken.deposed ?? []), ...extra] } : taken;
}

const CHOOSE =
  'Keep one of each pair: forget the other with "pravo state rm ADDR" or "tofu state rm ADDR". Then run "pravo adopt" again.';

function refuseRivals(addresses: readonly Address[]): void {
  if (addresses.length === 0) return;
  throw new PravoError("refused", {
    summary: `pravo and Terraform have each made an object of their own at ${listSome(addresses, 50)}`,
    detail: "Nothing was changed. Forgetting a record leaves its object as it is.",
    next: CHOOSE,
  });
}

/** The removal of either record would destroy the object under the other. */
function refuseDoubles({ resources }: Reconciled, sides: Sides): void {
  const identity = (resource: Resource) => {
    const schema = schemaOf(resource, sides);
    return schema && identityOf(resource.provider.address, resource.type, schema, resource.attributes);
  };
  const holders = new Map<string | undefined, Address[]>();
  for (const [address, resource] of sides.ours.resources)
    if (!resources.has(address) && !sides.theirs.resources.has(address))
      ensure(holders, identity(resource), () => []).push(address);
  holders.delete(undefined);

  const doubles = [...resources].flatMap(([address, resource]) => {
    const [holder] =
      (resource && sides.theirs.resources.has(address) && holders.get(identity(resource))) || [];
    return holder === undefined ? [] : `${address} in Terraform's and ${holder} in pravo's`;
  });
  if (doubles.length === 0) return;
  throw new PravoError("refused", {
    summary: `the two states hold one object under different addresses: ${listSome(doubles, 50)}`,
    detail: "Nothing was changed.",
    next: CHOOSE,
  });
}
