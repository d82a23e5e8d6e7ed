import type { Undoing } from "../checkout/verdict.ts";
import type { Address } from "../model/address.ts";
import type { Change, FedOutput, OutputChange, Tally } from "../model/change.ts";
import { sortedSet } from "../model/collections.ts";
import type { Diagnostic } from "../model/diagnostics.ts";
import type { Timestamp } from "../model/time.ts";
import type { Declarations } from "../model/trail.ts";
import type { Attributes, Marked, Path } from "../model/value.ts";
import type { PlanOptions } from "../planning/context.ts";
import type { Commit } from "../ports/checkout.ts";
import type { Provenance } from "./approvals.ts";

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
  readonly options?: Pick<PlanOptions, "full" | "refresh" | "replace">;
  /** A stored plan supersedes its author's earlier ones with the same label. */
  readonly label?: string;
  /** Null if nothing had been written to the state. */
  readonly lineage: string | null;
  readonly inputs: Inputs;
  /** Each record that a change writes or relies on, or that an output reads, as the plan saw it. */
  readonly basis: Readonly<Record<Address, Basis>>;
  /** In apply order. */
  readonly changes: readonly Change[];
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
  readonly drift: readonly Drift[];
  /** Read while an apply was changing them, so that what was found there is no drift. */
  readonly changing?: readonly Address[];
  /** Some apply has yet to read an object that it may have altered. If it was killed, this plan's apply does. */
  readonly owesReads?: true;
  readonly declarations?: Declarations;
  /** The changes that undo an earlier transaction, and whether the checkout had seen it. */
  readonly undoes?: readonly Undoing[];
  readonly summary: Summary;
  readonly stats: Stats;
  readonly warnings: readonly Diagnostic[];
}

/** What a plan was made from. Secret variables are not among it: apply reads them again. */
export interface Inputs {
  readonly files: Readonly<Record<string, string>>;
  readonly tags: Readonly<Record<string, string>>;
  readonly env: Readonly<Record<string, string | null>>;
  readonly providers: Readonly<Record<string, string>>;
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

/** How far a plan has been applied. Kept beside the plan, and outside its digest. */
export interface Progress {
  /** A record changed by one of these is the plan's own work, and no conflict. */
  readonly txns: readonly string[];
  /** Known to be finished, even if someone has changed the record since. */
  readonly done: readonly Address[];
  readonly completed?: Timestamp;
  /** When a collection first saw that no part of the plan can be applied. */
  readonly staleSince?: Timestamp;
  /** The later plan that took its label. Null if that one changed nothing, and so was not stored. */
  readonly supersededBy?: string | null;
}

export const NO_PROGRESS: Progress = { txns: [], done: [] };

/** A plan, and the place where its progress is kept. */
export interface SavedPlan {
  readonly plan: Plan;
  /** Set for a stored plan. */
  readonly id?: string;
  /** Set for one that was stored in a sealed state. No other plan can be approved. */
  readonly provenance?: Provenance;
  progress(): Promise<Progress>;
  advance(change: (progress: Progress) => Progress): Promise<void>;
}
