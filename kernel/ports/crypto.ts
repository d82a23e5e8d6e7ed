/** The length of a seed and of a data key. Both are uniformly random, and come from the caller. */
export const KEY_BYTES = 32;

/** What anyone can do for, or check of, one person. */
export interface PublicKey {
  /** The only encoding of this key: two keys are the same if and only if their bytes are. */
  readonly bytes: Uint8Array;
  /** Encrypts a data key to the holder. The result does not say who wrapped it. */
  wrap(dataKey: Uint8Array): Uint8Array;
  /** False, and never an exception, for anything but the holder's signature of exactly `message`. */
  verify(message: Uint8Array, signature: Uint8Array): boolean;
}

export interface KeyPair {
  readonly publicKey: PublicKey;
  /** Undefined if `wrapped` is for someone else, or was altered. */
  unwrap(wrapped: Uint8Array): Uint8Array | undefined;
  sign(message: Uint8Array): Uint8Array;
}

/** Every call is synchronous and leaves its arguments unchanged. Keys are objects so that each is parsed once. */
export interface Crypto {
  /** A seed must give the same keys for ever: an identity keeps nothing else. */
  keyPair(seed: Uint8Array): KeyPair;
  /** Undefined unless `bytes` are a public key of this suite. */
  publicKey(bytes: Uint8Array): PublicKey | undefined;
  /** Authenticated encryption, with a fresh nonce that is part of the result. */
  encrypt(plaintext: Uint8Array, dataKey: Uint8Array): Uint8Array;
  /** Undefined if `ciphertext` was made with another key, or was altered. */
  decrypt(ciphertext: Uint8Array, dataKey: Uint8Array): Uint8Array | undefined;
}

export interface CryptoSuite {
  /** What selects it in the settings: lower-case letters, digits and hyphens. */
  readonly name: string;
  load(): Promise<Crypto>;
}
