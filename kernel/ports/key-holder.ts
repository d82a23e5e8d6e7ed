import type { Attributes } from "../model/value.ts";

/** The identity that a seed belongs to. None of this is secret. */
export interface SeedOwner {
  readonly name: string;
  /** A hash of the identity's public keys, which tells it from another of the same name. */
  readonly fingerprint: string;
  /** Where its file is now, for messages. It may differ from one call to the next. */
  readonly origin: string;
}

/** Guards the seed of an identity, so that the identity's file opens nothing by itself. */
export interface KeyHolder {
  /** What selects it in `id new --holder`, and what the file calls it. */
  readonly name: string;
  /** Gives the JSON that the file keeps in the seed's place. `key` is the user's choice among the holder's keys. */
  lock(seed: Uint8Array, owner: SeedOwner, key: string | undefined): Promise<Attributes>;
  /** Gives the seed back, or throws. A process calls it once at most, however many states it opens. */
  unlock(locked: Attributes, owner: SeedOwner): Promise<Uint8Array>;
}
