import type { Address } from "../model/address.ts";
import type { Commit } from "../model/commit.ts";
import { is, listOf, nullable, oneOf, optional, shaped, type Shape } from "../model/format.ts";
import type { Tally } from "../model/plan/change.ts";
import type { Timestamp } from "../model/time.ts";
import type { Declarations } from "../model/trail.ts";

// What the log keeps of an apply, so that it still answers once the plan is collected.

/** Who made a plan, and why. Keys are known in a sealed state. */
export interface Authorship {
  readonly name: string;
  readonly key?: string;
  readonly time: Timestamp;
  readonly for?: { readonly name: string; readonly key?: string };
  readonly reason?: string;
  readonly command: string;
  readonly label?: string;
  /** Where a stored plan was made. */
  readonly commit?: Commit;
  /** The plan's digest, which its approvals sign. */
  readonly digest?: string;
}

/** An approval that counted. */
export interface Consent {
  readonly name: string;
  readonly key: string;
  readonly role: string;
  /** Those that it counted for. */
  readonly groups?: readonly string[];
  /** By the approver's own clock. Absent unless they signed it. */
  readonly time?: Timestamp;
}

/** In the `begin`. */
export interface Account {
  readonly author?: Authorship;
  readonly required?: readonly {
    readonly count: number;
    readonly role: string;
    readonly group?: string;
    readonly by: string;
  }[];
  /** The names in `approvals`. */
  readonly approvers?: readonly string[];
  readonly approvals?: readonly Consent[];
  /** A hash of the spec's files, tags and variables. */
  readonly spec?: string;
  readonly declarations?: Declarations;
}

/** In the `end`. */
export interface Conclusion {
  readonly summary?: Tally;
  /** The text is masked. The address is null for what stopped the whole run. */
  readonly errors?: readonly { readonly address: Address | null; readonly text: string }[];
  /** The changes that it set out to make, and did not finish. */
  readonly unfinished?: readonly Address[];
}

/** The type of a field, or of its items. */
type Part<T, Name extends keyof T> =
  NonNullable<T[Name]> extends readonly (infer Item)[] ? Item : NonNullable<T[Name]>;

export const isCommit = shaped<Commit>({ id: is.string, time: is.time, dirty: oneOf(true, false) });

export const ACCOUNT: Shape<Account> = {
  author: optional(
    shaped<Authorship>({
      name: is.string,
      key: optional(is.string),
      time: is.time,
      for: optional(shaped<Part<Authorship, "for">>({ name: is.string, key: optional(is.string) })),
      reason: optional(is.string),
      command: is.string,
      label: optional(is.string),
      commit: optional(isCommit),
      digest: optional(is.string),
    }),
  ),
  required: optional(
    listOf(
      shaped<Part<Account, "required">>({
        count: is.integer,
        role: is.string,
        group: optional(is.string),
        by: is.string,
      }),
    ),
  ),
  approvers: optional(is.strings),
  approvals: optional(
    listOf(
      shaped<Consent>({
        name: is.string,
        key: is.string,
        role: is.string,
        groups: optional(is.strings),
        time: optional(is.time),
      }),
    ),
  ),
  spec: optional(is.string),
  declarations: optional((all) => is.struct(all) && Object.values(all).every(nullable(is.string))),
};

export const CONCLUSION: Shape<Conclusion> = {
  summary: optional(
    shaped<Tally>({ add: is.integer, change: is.integer, destroy: is.integer, forget: optional(is.integer) }),
  ),
  errors: optional(
    listOf(shaped<Part<Conclusion, "errors">>({ address: nullable(is.string), text: is.string })),
  ),
  unfinished: optional(is.strings),
};
