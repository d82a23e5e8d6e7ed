import { brandAcrossCopies } from "../model/brand.ts";
import type { Attributes } from "../model/value.ts";

declare const brand: unique symbol;

/** Opaque. Two different bodies under one key never share a version. */
export type Version = string & { readonly [brand]: "Version" };

export interface StoredObject {
  readonly body: Uint8Array;
  readonly version: Version;
  /** Only a sealed state gives it: the name of the member who wrote this, unless that was before the sealing. */
  readonly signer?: string;
}

export interface Listed {
  readonly key: string;
  readonly version: Version;
}

/**
 * Byte strings under keys, with read-after-write consistency. A key is segments of `[a-z0-9._~%-]`, at most
 * 200 bytes each, joined by `/`; no key is a path prefix of another, and no segment starts with a dot.
 * Failures that retrying did not cure are thrown as a `PravoError`.
 */
export interface Store {
  /** Where the state is, for messages: a folder or a URL. */
  readonly location: string;

  /** Undefined only when the store says that the key is absent, never because it could not be read. */
  get(key: string): Promise<StoredObject | undefined>;

  /** Every key under `prefix`, which is empty or ends in `/`, in key order. */
  list(prefix: string): Promise<readonly Listed[]>;

  /**
   * Writes atomically and durably if the key is as `expected`, and throws `VersionConflict` otherwise.
   * After a lost reply the conflict may be with this very write. A version expected of a deleted key may be
   * ignored.
   */
  put(key: string, body: Uint8Array, expected: Version | "absent"): Promise<Version>;

  /** Succeeds if the key is absent. Not every store honours `expected`; one that does throws `VersionConflict`. */
  delete(key: string, expected: Version): Promise<void>;

  close?(): Promise<void>;
}

export class VersionConflict extends Error {
  override readonly name = "VersionConflict";

  constructor(readonly key: string) {
    super(`${key} was changed by another writer`);
  }
}
brandAcrossCopies(VersionConflict, "pravo.VersionConflict");

export interface StoreBackend {
  /** The `backend` that selects it in the settings of the state. */
  readonly name: string;
  /** Opening writes nothing. `settings` are all the spec's settings of the state. */
  open(settings: Attributes, context: { readonly root: string }): Promise<Store>;
}

/** Undefined if another writer came first. */
export async function unlessOvertaken<T>(write: Promise<T>): Promise<T | undefined> {
  try {
    return await write;
  } catch (error) {
    if (error instanceof VersionConflict) return undefined;
    throw error;
  }
}
