import assert from "node:assert/strict";
import { KEY_BYTES, type Crypto, type CryptoSuite } from "../../kernel/index.ts";
import type { TestFunction } from "./store.ts";

type Clauses = Record<string, (crypto: Crypto) => void>;

const key = (byte: number) => new Uint8Array(KEY_BYTES).fill(byte);
const hex = (bytes: Uint8Array | undefined) => bytes && Buffer.from(bytes).toString("hex");
const holds = (whole: Uint8Array, part: Uint8Array) => Buffer.from(whole).includes(Buffer.from(part));

const MESSAGE = new TextEncoder().encode("attack at dawn, 夜明け");

/** A view into a larger buffer, as a store gives: what lies around it is no part of it. */
const amid = (bytes: Uint8Array) => Uint8Array.of(7, ...bytes, 7).subarray(1, -1);

/** Each byte with its lowest or highest bit flipped, each shorter length, and one byte more. */
function* alterations(bytes: Uint8Array): Iterable<Uint8Array> {
  for (const [at, byte] of bytes.entries()) {
    for (const bit of [0x01, 0x80]) yield Uint8Array.from(bytes).with(at, byte ^ bit);
    yield bytes.subarray(0, at);
  }
  yield Uint8Array.of(...bytes, 0);
}

const keys: Clauses = {
  "any seed gives keys of its own, and the same ones each time"(crypto) {
    const derive = () => [0, 1, 2, 0xff].map((byte) => hex(crypto.keyPair(key(byte)).publicKey.bytes));
    assert.deepEqual(derive(), derive());
    assert.equal(new Set(derive()).size, 4);
  },

  "a public key works from its bytes alone, and does not hold the seed"(crypto) {
    const pair = crypto.keyPair(amid(key(1)));
    const parsed = crypto.publicKey(amid(pair.publicKey.bytes));
    assert.ok(parsed);
    assert.equal(hex(parsed.bytes), hex(pair.publicKey.bytes));
    assert.equal(parsed.verify(MESSAGE, pair.sign(MESSAGE)), true);
    assert.equal(hex(crypto.keyPair(key(1)).unwrap(parsed.wrap(key(9)))), hex(key(9)));
    assert.ok(!holds(parsed.bytes, key(1)));
  },

  "bytes that are too few, too many or all zero are no public key"(crypto) {
    const { bytes } = crypto.keyPair(key(1)).publicKey;
    for (const wrong of [[], bytes.subarray(0, -1), [...bytes, 0], new Uint8Array(bytes.length)])
      assert.equal(crypto.publicKey(Uint8Array.from(wrong)), undefined);
  },
};

const wrapping: Clauses = {
  "only the holder unwraps a data key"(crypto) {
    const pair = crypto.keyPair(key(1));
    const wrapped = pair.publicKey.wrap(key(9));
    assert.equal(hex(pair.unwrap(amid(wrapped))), hex(key(9)));
    assert.equal(crypto.keyPair(key(2)).unwrap(wrapped), undefined);
    assert.ok(!holds(wrapped, key(9)));
  },

  "a wrapped key that was altered does not unwrap"(crypto) {
    const pair = crypto.keyPair(key(1));
    for (const altered of alterations(pair.publicKey.wrap(key(9))))
      assert.equal(pair.unwrap(altered), undefined);
  },
};

const encrypting: Clauses = {
  "what is encrypted comes back, from no bytes to a megabyte"(crypto) {
    for (const length of [0, 1, 15, 16, 17, 2 ** 20]) {
      const plaintext = new Uint8Array(length).map((_, at) => at % 251);
      assert.ok(hex(crypto.decrypt(crypto.encrypt(plaintext, key(9)), key(9))) === hex(plaintext));
    }
  },

  "a ciphertext hides its plaintext, and is new each time"(crypto) {
    const ciphertexts = Array.from({ length: 100 }, () => crypto.encrypt(MESSAGE, key(9)));
    assert.equal(new Set(ciphertexts.map(hex)).size, ciphertexts.length);
    assert.ok(!ciphertexts.some((ciphertext) => holds(ciphertext, MESSAGE) || holds(ciphertext, key(9))));
  },

  "another key, or an altered ciphertext, decrypts to nothing"(crypto) {
    const ciphertext = crypto.encrypt(MESSAGE, key(9));
    assert.equal(crypto.decrypt(ciphertext, key(8)), undefined);
    for (const altered of alterations(ciphertext)) assert.equal(crypto.decrypt(altered, key(9)), undefined);
  },

  "encrypt and decrypt read only the bytes given, and leave them unchanged"(crypto) {
    const [plaintext, dataKey] = [amid(MESSAGE), amid(key(9))];
    const ciphertext = amid(crypto.encrypt(plaintext, dataKey));
    const before = hex(ciphertext);
    assert.equal(hex(crypto.decrypt(ciphertext, dataKey)), hex(MESSAGE));
    assert.deepEqual([plaintext, dataKey, ciphertext].map(hex), [hex(MESSAGE), hex(key(9)), before]);
  },
};

const signing: Clauses = {
  "a signature holds for its signer and its message alone"(crypto) {
    const pair = crypto.keyPair(key(1));
    const signature = pair.sign(amid(MESSAGE));
    assert.equal(pair.publicKey.verify(MESSAGE, amid(signature)), true);
    assert.equal(crypto.keyPair(key(2)).publicKey.verify(MESSAGE, signature), false);
    for (const altered of alterations(MESSAGE))
      assert.equal(pair.publicKey.verify(altered, signature), false);
  },

  "an altered or blank signature is false, and no exception"(crypto) {
    const pair = crypto.keyPair(key(1));
    const signature = pair.sign(MESSAGE);
    for (const altered of [...alterations(signature), new Uint8Array(signature.length)])
      assert.equal(pair.publicKey.verify(MESSAGE, altered), false);
  },
};

/** Checks that a suite behaves as sealing needs. No test can show that its algorithms are strong. */
export function cryptoContract(test: TestFunction, suite: CryptoSuite): void {
  test("its name can begin a key", () =>
    Promise.resolve().then(() => assert.match(suite.name, /^[a-z0-9][a-z0-9-]*$/)));
  for (const [name, check] of Object.entries({ ...keys, ...wrapping, ...encrypting, ...signing }))
    test(name, async () => check(await suite.load()));
}
