export { KEY_BYTES, type Crypto, type CryptoSuite, type KeyPair, type PublicKey } from "../ports/crypto.ts";
export * from "../model/format.ts";
