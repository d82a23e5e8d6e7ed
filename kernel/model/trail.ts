import type { Address } from "./address.ts";

/** The declarations that one address has had. It spares a plan from reading the log. */
export interface Trail {
  /** Of the one in force. That of a removal is a minus sign and the hash of what was removed. */
  readonly hash: string;
  /** The number of the log entry that began the transaction which applied it, if that is known. */
  readonly entry?: number;
  /** Oldest first. */
  readonly earlier?: readonly string[];
  /** There were earlier ones, which are not kept: an old secret could be guessed from them. */
  readonly withheld?: boolean;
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

export const shortHash = (digest: string) => digest.slice(0, 12);

export const isRemoval = ({ hash }: Trail) => hash.startsWith("-");

export const removalOf = (trail: Trail) => (isRemoval(trail) ? trail.hash : `-${trail.hash}`);
