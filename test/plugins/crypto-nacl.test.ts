import { hkdfSync } from "node:crypto";
import tweetnacl from "tweetnacl";
import { describe, expect, test } from "vitest";
import { Kernel } from "../../kernel/host.ts";
import { naclCrypto } from "../../plugins/crypto-nacl/index.ts";
import { nacl } from "../../plugins/crypto-nacl/suite.ts";
import { cryptoContract } from "../contracts/index.ts";

describe("the Crypto contract", () => cryptoContract(test, new Kernel([naclCrypto]).crypto.find("nacl")));

const seed = new Uint8Array(32).fill(1);
const derived = (use: string) => new Uint8Array(hkdfSync("sha256", seed, "", use, 32));
const pair = nacl.keyPair(seed);

test("a wrapped key is a plain NaCl box, and a signature plain Ed25519", () => {
  const dataKey = new Uint8Array(32).fill(9);
  const wrapped = pair.publicKey.wrap(dataKey);
  const [sender, nonce, box] = [wrapped.subarray(0, 32), wrapped.subarray(32, 56), wrapped.subarray(56)];
  expect(tweetnacl.box.open(box, nonce, sender, derived("x25519"))).toEqual(dataKey);

  const { secretKey } = tweetnacl.sign.keyPair.fromSeed(derived("ed25519"));
  expect(new Uint8Array(pair.sign(dataKey))).toEqual(tweetnacl.sign.detached(dataKey, secretKey));
});

test("a key is refused if anyone could unwrap for it, or if it is a second encoding", () => {
  const { bytes } = pair.publicKey;
  const ofSmallOrder = Uint8Array.of(...bytes.subarray(0, 32), 1, ...new Uint8Array(31));
  expect(nacl.publicKey(ofSmallOrder)).toBeUndefined();
  expect(nacl.publicKey(bytes.with(63, bytes[63] | 0x80))).toBeUndefined();
});
