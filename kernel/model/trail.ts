import type { Address } from "./address.ts";
import type { ResourceRecord } from "./record.ts";

/** The declarations that one address has had. It spares a plan from reading the log. */
export interface Trail {
  /** Of the one in force. That of a removal is a minus sign and the hash of what was removed. */
  readonly hash: string;
  /** The number of the log entry that began the transaction which applied it, if that is known. */
  readonly entry?: number;
  /** Oldest first. */
  readonly earlier?: readonly string[];
}

/**
 * A declaration is followed in two ways. Its `form` is what the spec says with every resource unknown and every
 * secret masked, so only an edit changes it. Its `value` also shows an edit that is hidden behind an unknown.
 */
export const ASPECTS = ["form", "value"] as const;
export type Aspect = (typeof ASPECTS)[number];
export type Trails = Readonly<Partial<Record<Aspect, Trail>>>;

/** The hash of the form of each declaration that a plan applies, or null where it has been removed. */
export type Declarations = Readonly<Record<Address, string | null>>;

const MOST_EARLIER = 500;

export const shortHash = (digest: string) => digest.slice(0, 12);

export const isRemoval = ({ hash }: Trail) => hash.startsWith("-");

export const removalOf = (trail: Trail) => (isRemoval(trail) ? trail.hash : `-${trail.hash}`);

/** A record from before there were trails still tells the value in force. */
export function trailsOf({ declared, resource }: Partial<ResourceRecord> = {}): Trails {
  return declared ?? (resource?.hash ? { value: { hash: shortHash(resource.hash) } } : {});
}

/** The trails of a record that was `before` when its transaction began, and is about to be written as `after`. */
export function trailsAfter(
  before: ResourceRecord | undefined,
  { address, stamp, resource }: ResourceRecord,
  begun: { readonly sequence: number; readonly declarations?: Declarations } | undefined,
): Trails | undefined {
  const isUntouched = stamp === (before?.stamp ?? null) && resource?.hash === before?.resource?.hash;
  if (!begun || isUntouched) return before?.declared;

  const { sequence: entry, declarations = {} } = begun;
  const form = Object.hasOwn(declarations, address) ? declarations[address] : undefined;
  // Whoever makes the object anew answers for it, though its declaration is an old one.
  const isNew = resource !== null && !before?.resource;
  const advance = (trail: Trail | undefined, declared: string | null | undefined): Trail | undefined => {
    const hash = form === null ? trail && removalOf(trail) : declared;
    if (!hash || (hash === trail?.hash && !isNew)) return trail;
    const earlier = trail ? [...(trail.earlier ?? []), trail.hash].filter((old) => old !== hash) : [];
    return { hash, entry, earlier: earlier.length > 0 ? earlier.slice(-MOST_EARLIER) : undefined };
  };
  const trails = trailsOf(before);
  return {
    form: advance(trails.form, form),
    value: advance(trails.value, resource?.hash && shortHash(resource.hash)),
  };
}
