import {
  createCipheriv,
  createDecipheriv,
  createECDH,
  createPrivateKey,
  createPublicKey,
  ECDH,
  hkdfSync,
  randomBytes,
  sign,
  verify,
} from "node:crypto";

const CURVE = "prime256v1";
const ORDER = 0xffffffff00000000ffffffffffffffffbce6faada7179e84f3b9cac2fc632551n;
/** The length of a compressed point. A public key is two: one for ECDSA, then one for ECDH. */
const POINT = 33;
const NONCE = 12;
const TAG = 16;

/** @type {import("pravo").Crypto} */
export const p256 = {
  keyPair,
  publicKey: (bytes) =>
    isPoint(bytes.subarray(0, POINT)) && isPoint(bytes.subarray(POINT)) ? publicKey(bytes) : undefined,
  encrypt,
  decrypt,
};

function encrypt(plaintext, key) {
  const nonce = randomBytes(NONCE);
  const cipher = createCipheriv("aes-256-gcm", key, nonce);
  return Buffer.concat([nonce, cipher.update(plaintext), cipher.final(), cipher.getAuthTag()]);
}

function decrypt(ciphertext, key) {
  if (ciphertext.length < NONCE + TAG) return undefined;
  const decipher = createDecipheriv("aes-256-gcm", key, ciphertext.subarray(0, NONCE));
  decipher.setAuthTag(ciphertext.subarray(-TAG));
  try {
    return Buffer.concat([decipher.update(ciphertext.subarray(NONCE, -TAG)), decipher.final()]);
  } catch {
    return undefined;
  }
}

function keyPair(seed) {
  const signing = secretFrom(seed, "ecdsa");
  const agreeing = secretFrom(seed, "ecdh");
  const jwk = { ...toJwk(signing.point), d: signing.scalar.toString("base64url") };
  const key = createPrivateKey({ key: jwk, format: "jwk" });
  return {
    publicKey: publicKey(Buffer.concat([signing.point, agreeing.point])),
    sign: (message) => sign("sha256", message, { key, dsaEncoding: "ieee-p1363" }),
    unwrap(wrapped) {
      const sender = wrapped.subarray(0, POINT);
      if (!isPoint(sender)) return undefined;
      return decrypt(wrapped.subarray(POINT), wrappingKey(agreeing.agree(sender), sender, agreeing.point));
    },
  };
}

function publicKey(bytes) {
  const key = createPublicKey({ key: toJwk(bytes.subarray(0, POINT)), format: "jwk" });
  const recipient = bytes.subarray(POINT);
  return {
    bytes,
    verify: (message, signature) => verify("sha256", message, { key, dsaEncoding: "ieee-p1363" }, signature),
    wrap(dataKey) {
      const { point, agree } = secretFrom(randomBytes(32), "ecdh");
      return Buffer.concat([point, encrypt(dataKey, wrappingKey(agree(recipient), point, recipient))]);
    },
  };
}

/** Reduces more bits than the order has, so that the scalar is unbiased (FIPS 186-5, A.2.1). */
function secretFrom(seed, use) {
  const bits = BigInt(`0x${Buffer.from(hkdfSync("sha256", seed, "", use, 48)).toString("hex")}`);
  const scalar = Buffer.from(((bits % (ORDER - 1n)) + 1n).toString(16).padStart(64, "0"), "hex");
  const ecdh = createECDH(CURVE);
  ecdh.setPrivateKey(scalar);
  return {
    scalar,
    point: ecdh.getPublicKey(null, "compressed"),
    agree: (other) => ecdh.computeSecret(other),
  };
}

function wrappingKey(shared, sender, recipient) {
  return Buffer.from(hkdfSync("sha256", shared, "", Buffer.concat([sender, recipient]), 32));
}

function toJwk(point) {
  const whole = ECDH.convertKey(point, CURVE);
  const [x, y] = [whole.subarray(1, POINT), whole.subarray(POINT)].map((part) => part.toString("base64url"));
  return { kty: "EC", crv: "P-256", x, y };
}

function isPoint(bytes) {
  try {
    return bytes.length === POINT && ECDH.convertKey(bytes, CURVE).length > 0;
  } catch {
    return false;
  }
}
