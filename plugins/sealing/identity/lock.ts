import { createCipheriv, createDecipheriv, randomBytes, scryptSync } from "node:crypto";
import { KEY_BYTES, oneOf, type Shape, type Value } from "../../../kernel/index.ts";

/** A seed under AES-256-GCM, with a key that scrypt (r = 8, p = 1) makes of a passphrase. Bytes are hex. */
export interface Locked {
  readonly kdf: "scrypt";
  /** The binary logarithm of scrypt's N. */
  readonly cost: number;
  readonly salt: string;
  readonly nonce: string;
  readonly ciphertext: string;
  readonly tag: string;
}

/** OWASP's figure for scrypt: 128 MiB. */
const COST = 17;
/** 1 GiB. A damaged file must not take the machine's memory. */
const HIGHEST_COST = 20;
const SALT_BYTES = 16;
const NONCE_BYTES = 12;
const TAG_BYTES = 16;

export const hexOf = (length: number) => (value: Value | undefined) =>
  typeof value === "string" && value.length === 2 * length && /^[0-9a-f]*$/.test(value);

export const LOCKED: Shape<Locked> = {
  kdf: oneOf("scrypt"),
  cost: (cost) => typeof cost === "number" && Number.isInteger(cost) && cost > 0 && cost <= HIGHEST_COST,
  salt: hexOf(SALT_BYTES),
  nonce: hexOf(NONCE_BYTES),
  ciphertext: hexOf(KEY_BYTES),
  tag: hexOf(TAG_BYTES),
};

export function lock(seed: Uint8Array, passphrase: string): Locked {
  const salt = randomBytes(SALT_BYTES);
  const nonce = randomBytes(NONCE_BYTES);
  const cipher = createCipheriv("aes-256-gcm", stretch(passphrase, salt, COST), nonce);
  const ciphertext = Buffer.concat([cipher.update(seed), cipher.final()]);
  return {
    kdf: "scrypt",
    cost: COST,
    salt: salt.toString("hex"),
    nonce: nonce.toString("hex"),
    ciphertext: ciphertext.toString("hex"),
    tag: cipher.getAuthTag().toString("hex"),
  };
}

/** Undefined if the passphrase is wrong. */
export function unlock({ cost, salt, nonce, ciphertext, tag }: Locked, passphrase: string) {
  const key = stretch(passphrase, Buffer.from(salt, "hex"), cost);
  const decipher = createDecipheriv("aes-256-gcm", key, Buffer.from(nonce, "hex"));
  decipher.setAuthTag(Buffer.from(tag, "hex"));
  try {
    return Buffer.concat([decipher.update(ciphertext, "hex"), decipher.final()]);
  } catch {
    return undefined;
  }
}

function stretch(passphrase: string, salt: Uint8Array, cost: number): Buffer {
  // Keyboards differ in how they compose an accented letter.
  return scryptSync(passphrase.normalize("NFC"), salt, KEY_BYTES, { N: 2 ** cost, maxmem: 2 ** 31 });
}
