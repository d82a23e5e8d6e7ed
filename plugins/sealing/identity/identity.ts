import { hkdfSync } from "node:crypto";
import {
  decode,
  FormatError,
  is,
  KEY_BYTES,
  PravoError,
  shaped,
  type Crypto,
  type CryptoSuite,
  type KeyPair,
  type Shape,
} from "../../../kernel/index.ts";
import { formatKey, joinKeys, suiteOf } from "./key-text.ts";
import { hexOf, LOCKED, unlock, type Locked } from "./lock.ts";

export interface IdentitySource {
  readonly configDir: string;
  readonly env: Readonly<Record<string, string | undefined>>;
  /** Absent where nobody can answer. */
  readonly askPassphrase?: ((prompt: string) => Promise<string>) | undefined;
}

export interface KeyFile {
  readonly name: string;
  /** The public keys of the suites that were installed when it was made, to be shown without the passphrase. */
  readonly keys: readonly string[];
  /** Every suite's keys are derived from this seed. */
  readonly secret: string | Locked;
}

const KEY_FILE: Shape<KeyFile> = {
  name: is.string,
  keys: is.strings,
  secret: (value) => hexOf(KEY_BYTES)(value) || shaped(LOCKED)(value),
};

/** Each suite gets a seed of its own, so that a weak one gives away nothing of the others. */
export function deriveKeys(seed: Uint8Array, suite: string, crypto: Crypto): KeyPair {
  return crypto.keyPair(new Uint8Array(hkdfSync("sha256", seed, "", `pravo identity ${suite}`, KEY_BYTES)));
}

/** A person, or a pipeline: a name, and a key pair in every crypto suite. */
export class Identity {
  readonly name: string;
  readonly #file: KeyFile;
  readonly #source: IdentitySource;
  #seed: Promise<Uint8Array> | undefined;

  /** `origin` says where `text` is from, for messages. */
  constructor(
    text: string,
    readonly origin: string,
    source: IdentitySource,
  ) {
    try {
      this.#file = decode(KEY_FILE, text.trim());
    } catch (error) {
      throw error instanceof FormatError ? this.#unusable(error) : error;
    }
    this.name = this.#file.name;
    this.#source = source;
  }

  /** Asks for the passphrase at most once. */
  async keyPair(suite: string, crypto: Crypto): Promise<KeyPair> {
    const keys = deriveKeys(await (this.#seed ??= this.#openSeed()), suite, crypto);
    const listed = this.#listed(suite);
    if (listed !== undefined && listed !== formatKey(suite, keys.publicKey))
      throw this.#unusable(new FormatError(`is damaged: its ${suite} key does not belong to its secret`));
    return keys;
  }

  /** Needs the passphrase only for a suite that was installed after the identity was made. */
  async publicKey(suite: CryptoSuite): Promise<string> {
    const { name } = suite;
    return this.#listed(name) ?? formatKey(name, (await this.keyPair(name, await suite.load())).publicKey);
  }

  /** One word, with every key that can be told without asking for the passphrase. */
  async publicKeys(installed: readonly CryptoSuite[]): Promise<string> {
    const isOpen = typeof this.#file.secret === "string" || Boolean(this.#source.env.PRAVO_PASSPHRASE);
    const later = isOpen ? installed.filter(({ name }) => this.#listed(name) === undefined) : [];
    return joinKeys([
      ...this.#file.keys,
      ...(await Promise.all(later.map((suite) => this.publicKey(suite)))),
    ]);
  }

  #listed(suite: string): string | undefined {
    return this.#file.keys.find((key) => suiteOf(key) === suite);
  }

  async #openSeed(): Promise<Uint8Array> {
    const { secret } = this.#file;
    if (typeof secret === "string") return Buffer.from(secret, "hex");

    const given = this.#source.env.PRAVO_PASSPHRASE;
    const passphrase = given ? given : await this.#source.askPassphrase?.(`Passphrase for ${this.name}: `);
    if (passphrase === undefined) {
      throw new PravoError("bad-state", {
        summary: `the identity ${this.name} in ${this.origin} needs its passphrase`,
        next: "Set PRAVO_PASSPHRASE, or run this in a terminal.",
      });
    }
    const seed = unlock(secret, passphrase);
    if (seed) return seed;
    throw new PravoError("bad-state", {
      summary: `wrong passphrase for the identity ${this.name} in ${this.origin}`,
      next: given ? "Correct PRAVO_PASSPHRASE, or unset it to be asked." : "Run the command again.",
    });
  }

  #unusable({ message, isNewer }: FormatError): PravoError {
    return new PravoError("bad-state", {
      summary: `the identity in ${this.origin} ${message}`,
      next: isNewer ? "Upgrade pravo." : "Restore the key file that `pravo id new` wrote.",
    });
  }
}
