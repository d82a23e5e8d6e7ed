import type { Address } from "../address.ts";
import { sortedSet } from "../collections.ts";
import type { Commit } from "../commit.ts";
import type { Diagnostic } from "../diagnostics.ts";
import type { Timestamp } from "../time.ts";
import type { Declarations } from "../trail.ts";
import type { Attributes, Marked, Path } from "../value.ts";
import type { Change, FedOutput, OutputChange, Tally } from "./change.ts";
import type { CheckResult } from "./checks.ts";
import type { Fingerprints } from "./fingerprints.ts";
import type { Naming } from "./names.ts";
import type { PlanOptions } from "./options.ts";
import type { Undoing } from "./undoing.ts";

/** Plain data. The same object is printed, saved, stored, judged and applied. */
export interface Plan {
  readonly created: Timestamp;
  /** Only a stored plan expires. */
  readonly expires?: Timestamp;
  readonly actor: string;
  /** The key of the member who stored it, in a sealed state. */
  readonly authorKey?: string;
  /** Whom it was stored for. The key is known in a sealed state. */
  readonly for?: { readonly name: string; readonly key?: string };
  readonly reason?: string;
  readonly command: string;
  /** Where a stored plan was made. */
  readonly commit?: Commit;
  readonly destroy: boolean;
  /** What else shaped it, so that it can be made again. */
  readonly options?: Pick<PlanOptions, "full" | "refresh" | "replace" | "target" | "exclude">;
  /** A stored plan supersedes its author's earlier ones with the same label. */
  readonly label?: string;
  /** Null if nothing had been written to the state. */
  readonly lineage: string | null;
  readonly inputs: Inputs;
  /** Each record that a change writes or relies on, or that an output reads, as the plan saw it. */
  readonly basis: Readonly<Record<Address, Basis>>;
  /** In apply order. */
  readonly changes: readonly Change[];
  /** Of the types that it destroys. An apply asks the providers again. */
  readonly namedBy?: Naming;
  readonly outputs: readonly OutputChange[];
  readonly fed?: readonly FedOutput[];
  /** What the data sources gave. Apply does not ask again. */
  readonly data: Readonly<Record<Address, Marked<Attributes>>>;
  /** The real objects whose drift it leaves as it is, and out of their records. Their readers see these. */
  readonly real?: Readonly<Record<Address, Marked<Attributes>>>;
  readonly deferred: readonly {
    readonly address: Address;
    readonly waitsFor: readonly Address[];
    readonly at?: string;
  }[];
  /** The nodes and records that are left for a later plan because of the deferred parts. */
  readonly waiting: readonly Address[];
  /** Only of a plan with targets or exclusions: what it has not looked at. */
  readonly leftOut?: readonly Address[];
  readonly drift: readonly Drift[];
  /** Read while an apply was changing them, so that what was found there is no drift. */
  readonly changing?: readonly Address[];
  /** Some apply has yet to read an object that it may have altered. If it was killed, this plan's apply does. */
  readonly owesReads?: true;
  readonly declarations?: Declarations;
  /** The changes that undo an earlier transaction, and whether the checkout had seen it. */
  readonly undoes?: readonly Undoing[];
  /** The records that it drops or overwrites, though their provider has found none of its objects. */
  readonly unfound?: readonly Address[];
  /** How the conditions and checks of the spec stood. An apply evaluates them again. */
  readonly checks?: readonly CheckResult[];
  /** What lies behind its unknowns, for `--replan`. Absent from older plans. */
  readonly fingerprints?: Fingerprints;
  readonly summary: Summary;
  readonly stats: Stats;
  readonly warnings: readonly Diagnostic[];
}

/** What a plan was made from. Secret variables are not among it: apply reads them again. */
export interface Inputs extends Carried {
  readonly files: Readonly<Record<string, string>>;
  readonly tags: Readonly<Record<string, string>>;
  readonly env: Readonly<Record<string, string | null>>;
  readonly providers: Readonly<Record<string, string>>;
}

/** The inputs that only some languages have. */
export interface Carried {
  readonly workspace?: string;
  /** By name, as they were given. */
  readonly variables?: Marked<Attributes>;
  /** For each of those that came from the command line or from a file of the root: which. */
  readonly origins?: Readonly<Record<string, string>>;
  /** The files that now give one of those another value than a pinned plan has. They may hold secrets, so they have no digest. */
  readonly edited?: readonly string[];
  /** The time of the plan, if the spec asked for it. */
  readonly time?: string;
}

export interface Basis {
  readonly stamp: string | null;
  readonly revision: number;
  /** A digest of what its mark found. */
  readonly mark: string | null;
}

export interface Drift {
  readonly address: Address;
  readonly gone: boolean;
  /** False when the plan acts on a mark that an earlier read left. */
  readonly justFound: boolean;
  readonly attributes: readonly { readonly path: Path; readonly recorded: Marked; readonly real: Marked }[];
  /** What an apply of the plan would leave as it is. */
  readonly lingering?: readonly Path[];
}

export interface Summary extends Tally {
  readonly read: number;
  readonly blastRadius: number;
}

export interface Stats {
  /** Resources in the spec; of those, the ones reached and the ones skipped. */
  readonly declared: number;
  readonly planned: number;
  readonly skipped: number;
  readonly removed: number;
  /** `refreshed`, `withinAge` and `notRead` add up to this. */
  readonly records: number;
  readonly refreshed: number;
  readonly drifted: number;
  readonly withinAge: number;
  readonly notRead: number;
}

/** The other records that must hold still for a change to be what was shown. */
export function usesOf({ edges, dependents }: Pick<Change, "edges" | "dependents">): Address[] {
  return sortedSet([...edges, ...dependents]);
}
