import type { Diagnostic } from "../model/diagnostics.ts";
import type { Attributes } from "../model/value.ts";
import type { Project } from "./language.ts";
import type { Reopen, RulesHome } from "./rules.ts";
import type { Store, Version } from "./store.ts";
import type { Member, Trust } from "./trust.ts";

export interface SealContext {
  readonly root: string;
  /** The settings that opened the store. */
  readonly settings: Attributes;
  /** The root's own state, another root's, or a folder that the user names and so vouches for. */
  readonly relation: "own" | "other" | "copy";
  /** The one that `root` is part of. Given only with another root's state. */
  readonly project?: Project;
  /** The command is one that brings a state under the root's trust, so the root need not name it yet. */
  readonly isEnrolling?: boolean;
  /** The command is the one that reopens a retired state, so the root need not know of a reopening yet. */
  readonly isReopening?: boolean;
  /** The root's setting `crypto`. Given only with its own state. */
  readonly crypto?: string;
  readonly warn: (warning: Diagnostic) => void;
}

/**
 * An object in a plugin's storage that, in a sealed state, only an admin may write and nobody can delete or
 * roll back unseen. It must be declared from the start: what was written there as a plain object is not kept.
 */
export interface AdminDocument {
  readonly plugin: string;
  /** Within that plugin's storage. */
  readonly key: string;
}

/** The end of a chain of hashes. */
export interface Head {
  readonly sequence: number;
  readonly hash: string;
}

/** Plain text goes in and comes out. An object that fails its checks is thrown as a bad state. */
export interface SealedStore extends Store {
  /** With `signer`, an admin writes another's object, and says whose. Null is nobody's. */
  put(key: string, body: Uint8Array, expected: Version | "absent", signer?: string | null): Promise<Version>;
}

/** What this client has seen of a state's log. */
export interface LogMemory {
  /** As it was when the state was opened. */
  readonly seen: Head | undefined;
  /** How to accept an older state, as a sentence. */
  readonly howToForget: string;
  /** Entries that the log must have whatever this client has seen, and the file that says so. */
  readonly pinned?: readonly (Head & { readonly pinnedBy: string; readonly howToForget: string })[];
  remember(head: Head): void;
}

/** A change to the members or the rules of a state, as the plugins that keep those tell of it in the log. */
export interface Act {
  readonly time: string;
  readonly actor: string;
  /** The actor's, in a sealed state. */
  readonly key?: string;
  /** For people: "member added", "rekeyed". */
  readonly action: string;
  readonly reason?: string;
  /** With the role that they got, or had when they left. */
  readonly member?: Member;
  readonly policy?: { readonly name: string; readonly digest: string };
  readonly plugin?: string;
  /** The stored plan that was rejected, or lost an approval. */
  readonly plan?: string;
  /** The key of the object that was changed, if the chain knows no more than that. */
  readonly document?: string;
}

/** A sealed state, opened by a member. */
export interface Seal {
  readonly trust: Trust;
  readonly store: SealedStore;
  /** The store as it is, and the key in it of the membership chain, which `store` hides. */
  readonly raw: Store;
  readonly chainKey: string;
  readonly memory: LogMemory;
  /** Only an admin may amend them, and nobody can roll them back unseen. Without it, they stay in `meta.json`. */
  readonly rules?: RulesHome;

  /** Spares the check of the signature on each object that `isVouchedFor` knows by other means. */
  spare(isVouchedFor: (key: string, body: Uint8Array) => boolean): void;

  /** A folder of the user's under this state's keys. No signer is judged, and what does not open reads as empty. */
  encrypting(folder: Store): Store;
}

/** Wraps the stores of sealed states. */
export interface Sealer {
  /** Undefined if the state is not sealed, and is not meant to be. */
  open(store: Store, context: SealContext): Promise<Seal | undefined>;

  /**
   * Gives `store` the members of `copy`, if it is empty or has an earlier form of them. The same write makes
   * the amendment that `reopen` gives.
   */
  restore(store: Store, context: SealContext, copy: Seal, reopen?: Reopen): Promise<void>;

  /** Opens what `Trust.encrypt` made. `name` is for messages. */
  decrypt(encrypted: string, name: string): Promise<string>;
}
