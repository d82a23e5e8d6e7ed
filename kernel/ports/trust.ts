import { PravoError } from "../model/diagnostics.ts";
import type { Timestamp } from "../model/time.ts";

/** Each may do all that the one before it may. */
export const ROLES = ["reader", "applier", "writer", "admin"] as const;

export type Role = (typeof ROLES)[number];

export interface Member {
  readonly name: string;
  /** The public key, as `pravo id show` prints it. It, and not the name, says who someone is. */
  readonly key: string;
  readonly role: Role;
  /** Sorted, and absent if there are none. A group gives no right: it only says whose approval a rule asks for. */
  readonly groups?: readonly string[];
}

/** One word, which a list with commas can hold. */
export const isName = (text: unknown): text is string =>
  typeof text === "string" && /^[^\s\p{C},]{1,64}$/u.test(text);

/** What one decision of an admin made of a key. */
export interface Appointment {
  /** Nobody can know it before the decision is made. */
  readonly id: string;
  readonly time: Timestamp;
  /** Absent if it was a removal. */
  readonly member?: Member;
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

  /** Oldest first, up to the last call of `members`. Without this, an approval revives with its member. */
  appointments?(key: string): readonly Appointment[];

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

/** "a writer", "an admin". */
export const aRole = (role: Role) => `${role.startsWith("a") ? "an" : "a"} ${role}`;

/** `action` completes "only an admin may". An unsealed state has no roles, and refuses nobody. */
export function requireRole(trust: Pick<Trust, "me"> | undefined, needed: Role, action: string): void {
  if (!trust || holds(trust.me, needed)) return;
  const { name, role } = trust.me;
  const allowed = ROLES.slice(ROLES.indexOf(needed))
    .map(aRole)
    .join(", ")
    .replace(/, (?!.*,)/, " or ");
  throw new PravoError("refused", {
    summary: `${name} is ${aRole(role)} of this state, and only ${allowed} may ${action}`,
    next: '"pravo seal status" lists the members. An admin can change a role with "pravo seal add".',
  });
}

/** A member's signature on one plan. */
export interface Approval {
  readonly key: string;
  readonly signature: string;
  /** When it was given. This has a signature of its own, and the approval counts without it. */
  readonly dated?: { readonly time: Timestamp; readonly signature: string };
  /** What it came after, with a signature of its own. An approval of an earlier release has none. */
  readonly after?: {
    /** The id of the approver's latest appointment. */
    readonly appointment: string;
    /** The log entry of the approver's latest withdrawal from this plan, or 0. */
    readonly withdrawal: number;
    readonly signature: string;
  };
}
