import { createPrivateKey, createPublicKey, hkdfSync, randomBytes, sign, verify } from "node:crypto";
import tweetnacl from "tweetnacl";
import type { Crypto, KeyPair, PublicKey } from "../../kernel/index.ts";

const { box, scalarMult, secretbox } = tweetnacl;

/** A public key is an Ed25519 key and then an X25519 key, each of this length. */
const HALF = 32;
/** What makes a PKCS #8 document of an Ed25519 seed (RFC 8410). */
const PKCS8_PREFIX = Buffer.from("302e020100300506032b657004220420", "hex");

/** NaCl's `box` and `secretbox`. Ed25519 is Node's: tweetnacl's is a hundred times slower, and malleable. */
export const nacl: Crypto = {
  keyPair,
  publicKey: (bytes) => (bytes.length === 2 * HALF && canWrapTo(bytes) ? publicKey(bytes) : undefined),

  encrypt(plaintext, dataKey) {
    const nonce = randomBytes(secretbox.nonceLength);
    return Buffer.concat([nonce, secretbox(plaintext, nonce, dataKey)]);
  },

  decrypt(ciphertext, dataKey) {
    if (ciphertext.length < secretbox.nonceLength) return undefined;
    const nonce = ciphertext.subarray(0, secretbox.nonceLength);
    return secretbox.open(ciphertext.subarray(nonce.length), nonce, dataKey) ?? undefined;
  },
};

function keyPair(seed: Uint8Array): KeyPair {
  const derive = (use: string) => new Uint8Array(hkdfSync("sha256", seed, "", use, HALF));
  const signing = createPrivateKey({
    key: Buffer.concat([PKCS8_PREFIX, derive("ed25519")]),
    format: "der",
    type: "pkcs8",
  });
  const verifying = createPublicKey(signing).export({ format: "der", type: "spki" }).subarray(-HALF);
  const boxing = box.keyPair.fromSecretKey(derive("x25519"));

  return {
    publicKey: publicKey(Buffer.concat([verifying, boxing.publicKey])),
    sign: (message) => sign(null, message, signing),
    unwrap(wrapped) {
      const sender = wrapped.subarray(0, HALF);
      if (sender.length < HALF || !isCanonical(sender)) return undefined;
      return nacl.decrypt(wrapped.subarray(HALF), box.before(sender, boxing.secretKey));
    },
  };
}

function publicKey(bytes: Uint8Array): PublicKey {
  const x = Buffer.from(bytes.subarray(0, HALF)).toString("base64url");
  const verifying = createPublicKey({ key: { kty: "OKP", crv: "Ed25519", x }, format: "jwk" });
  return {
    bytes,
    verify: (message, signature) => verify(null, message, verifying, signature),
    // `box` is `secretbox` under the key that `box.before` agrees on. The sender's key is used once.
    wrap(dataKey) {
      const sender = box.keyPair.fromSecretKey(randomBytes(HALF));
      const shared = box.before(bytes.subarray(HALF), sender.secretKey);
      return Buffer.concat([sender.publicKey, nacl.encrypt(dataKey, shared)]);
    },
  };
}

/** With a point of small order every secret agrees on zero, so anyone could unwrap what was wrapped to it. */
function canWrapTo(bytes: Uint8Array): boolean {
  const point = bytes.subarray(HALF);
  return isCanonical(point) && scalarMult(randomBytes(HALF), point).some((byte) => byte !== 0);
}

/** X25519 ignores the top bit, which would give each point a second encoding. */
function isCanonical(point: Uint8Array): boolean {
  return (point.at(-1) ?? 0) < 0x80;
}
