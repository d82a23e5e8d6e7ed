import type { Diagnostic } from "../model/diagnostics.ts";
import type { Attributes } from "../model/value.ts";
import type { Store } from "./store.ts";
import type { Trust } from "./trust.ts";

export interface SealContext {
  readonly root: string;
  /** What opened the store, as in `$settings.state`. */
  readonly settings: Attributes;
  readonly warn: (warning: Diagnostic) => void;
}

/** A sealed state, opened by a member. */
export interface Seal {
  readonly trust: Trust;
  /** Plain text goes in and comes out. What fails its checks is thrown as a bad state. */
  readonly store: Store;
}

/** Wraps the stores of sealed states. */
export interface Sealer {
  /** Undefined if the state is not sealed, and is not meant to be. */
  open(store: Store, context: SealContext): Promise<Seal | undefined>;

  /** Opens what `Trust.encrypt` made. `name` is for messages. */
  decrypt(encrypted: string, name: string): Promise<string>;
}
