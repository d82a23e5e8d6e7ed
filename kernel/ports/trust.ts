import { PravoError } from "../model/diagnostics.ts";
import type { Timestamp } from "../model/time.ts";

/** Each may do all that the one before it may. */
export const ROLES = ["reader", "writer", "admin"] as const;

export type Role = (typeof ROLES)[number];

export interface Member {
  readonly name: string;
  /** The public key, as `pravo id show` prints it. It, and not the name, says who someone is. */
  readonly key: string;
  readonly role: Role;
}

/** Who is who in a sealed state. */
export interface Trust {
  readonly lineage: string;

  /** The caller, as a member when the state was opened. */
  readonly me: Member;

  /** The caller's keys in the crypto suites that the state has left. What they signed no longer counts. */
  formerKeys?(): readonly string[];

  /** Asks the store, so that a removal since the state was opened counts. */
  members(): Promise<readonly Member[]>;

  /** The signature holds for this purpose, such as "approval", and this lineage alone. */
  sign(purpose: string, message: string): string;

  /** False for anything malformed. It does not ask whether `key` is a member's. */
  verify(key: string, purpose: string, message: string, signature: string): boolean;

  /** For a file that leaves the state: one word of text that the current members can open, without the state. */
  encrypt(text: string): string;
}

export function holds({ role }: Pick<Member, "role">, needed: Role): boolean {
  return ROLES.indexOf(role) >= ROLES.indexOf(needed);
}

/** `action` completes "only an admin may". An unsealed state has no roles, and refuses nobody. */
export function requireRole(trust: Pick<Trust, "me"> | undefined, needed: Role, action: string): void {
  if (!trust || holds(trust.me, needed)) return;
  const { name, role } = trust.me;
  throw new PravoError("refused", {
    summary: `${name} is a ${role} of this state, and only ${needed === "admin" ? "an admin" : "a writer or an admin"} may ${action}`,
    next: '"pravo seal status" lists the members. An admin can change a role with "pravo seal add".',
  });
}

/** A member's signature on one plan. */
export interface Approval {
  readonly key: string;
  readonly signature: string;
  /** When it was given. This has a signature of its own, and the approval counts without it. */
  readonly dated?: { readonly time: Timestamp; readonly signature: string };
}
