import { randomBytes } from "node:crypto";
import { FormatError, KEY_BYTES, type Crypto, type Member } from "../../kernel/index.ts";
import type { Epoch } from "./chain.ts";
import type { Decision } from "./link.ts";
import { toBytes, toText, MissingSuite, type Suite } from "./suite.ts";

const HEADER = /^pravo sealed (\d{1,9}) ([1-9]\d{0,8})\n/;
const LONGEST_HEADER = 40;
const FORMAT = "1";

function headerOf(stored: Uint8Array) {
  const [line, format, dataKey] =
    HEADER.exec(Buffer.from(stored.subarray(0, LONGEST_HEADER)).toString()) ?? [];
  return line === undefined ? undefined : { length: line.length, format, dataKey: Number(dataKey) };
}

/** The number of the data key that an object is under. Undefined if it is not encrypted. */
export const dataKeyOf = (stored: Uint8Array) => headerOf(stored)?.dataKey;

function encrypted(
  plaintext: Uint8Array,
  { crypto }: Suite,
  dataKey: Uint8Array,
  number: number,
): Uint8Array {
  return Buffer.concat([
    Buffer.from(`pravo sealed ${FORMAT} ${number}\n`),
    crypto.encrypt(plaintext, dataKey),
  ]);
}

/** The data keys of a state. A member unwraps the current one, and each opens the one before. */
export class Keyring {
  readonly #current: Uint8Array;

  constructor(
    private readonly epochs: readonly Epoch[],
    private readonly suite: Suite,
  ) {
    const current = suite.unwrap(epochs.at(-1)?.wrapped.get(suite.me) ?? "");
    if (!current) throw new FormatError("holds no data key that this identity can unwrap");
    this.#current = current;
  }

  encrypt(plaintext: Uint8Array): Uint8Array {
    return encrypted(plaintext, this.suite, this.#current, this.epochs.length);
  }

  decrypt(stored: Uint8Array): Uint8Array {
    const header = headerOf(stored);
    if (!header) throw new FormatError("is not sealed: it was planted, or is damaged");
    if (header.format !== FORMAT)
      throw new FormatError(`has format ${header.format}, and this pravo reads up to ${FORMAT}`, true);
    const dataKey = this.#dataKey(header.dataKey);
    const plaintext =
      dataKey &&
      this.#cryptoOf(this.epochs[header.dataKey - 1]).decrypt(stored.subarray(header.length), dataKey);
    if (!plaintext) throw new FormatError("does not decrypt: it was altered, or belongs to another state");
    return plaintext;
  }

  /** Gives a newcomer the current data key. */
  share({ key }: Member): Decision {
    return { keys: { [key]: this.suite.wrap(this.#current, key) } };
  }

  /** A new data key, for these members alone. */
  rotate(members: readonly Member[]): Decision {
    const { keys, earlier } = this.rotateInto(
      this.suite,
      members.map(({ key }) => key),
    );
    return { keys, earlier };
  }

  /** A new data key, for these keys of `suite`, and a way to encrypt under it before its link is made. */
  rotateInto(suite: Suite, keys: readonly string[]) {
    const next = randomBytes(KEY_BYTES);
    return {
      keys: Object.fromEntries(keys.map((key) => [key, suite.wrap(next, key)])),
      earlier: toText(suite.crypto.encrypt(this.#current, next)),
      encrypt: (plaintext: Uint8Array) => encrypted(plaintext, suite, next, this.epochs.length + 1),
    };
  }

  #cryptoOf({ suite: name }: Pick<Epoch, "suite"> = { suite: this.suite.name }): Crypto {
    const suite = this.suite.in(name);
    if (!suite) throw new MissingSuite(name, "a file from before the state changed its suite");
    return suite.crypto;
  }

  #dataKey(number: number): Uint8Array | undefined {
    if (number > this.epochs.length) return undefined;
    let dataKey: Uint8Array | undefined = this.#current;
    for (const epoch of this.epochs.slice(number).reverse())
      dataKey &&= this.#cryptoOf(epoch).decrypt(toBytes(epoch.earlier ?? ""), dataKey);
    return dataKey;
  }
}
