import { hkdfSync } from "node:crypto";
import {
  decode,
  FormatError,
  is,
  isAttributes,
  KEY_BYTES,
  optional,
  PravoError,
  sha256,
  type Attributes,
  type Crypto,
  type CryptoSuite,
  type Failure,
  type KeyHolder,
  type KeyPair,
  type PluginHost,
  type SeedOwner,
  type Shape,
} from "../../../kernel/index.ts";
import { formatKey, joinKeys, suiteOf } from "./key-text.ts";
import { hexOf } from "./lock.ts";
import { isLocked, PASSPHRASE, passphraseHolder, type PassphraseSource } from "./passphrase.ts";

export interface IdentitySource extends PassphraseSource {
  readonly configDir: string;
  /** Without these, a passphrase is the only one. */
  readonly keyHolders?: PluginHost["keyHolders"];
}

interface KeyFile {
  readonly name: string;
  /** The public keys of the suites that were installed when it was made, to be shown without unlocking it. */
  readonly keys: readonly string[];
  /** Every suite's keys are derived from this seed. */
  readonly secret: string | Attributes;
  /** Who opens a locked seed. In the first format, a passphrase does. */
  readonly holder?: string;
}

const KEY_FILE: Shape<KeyFile> = {
  name: is.string,
  keys: is.strings,
  secret: (value) => hexOf(KEY_BYTES)(value) || isAttributes(value),
  holder: optional(is.string),
};
const NEWEST_FORMAT = 2;

export function ownerOf({ name, keys }: Pick<KeyFile, "name" | "keys">, origin: string): SeedOwner {
  return { name, fingerprint: sha256(joinKeys(keys)), origin };
}

/** `user` names what needs the holder. */
export function holderNamed(name: string, source: IdentitySource, user: string, failure: Failure): KeyHolder {
  const holders = source.keyHolders?.all() ?? [passphraseHolder(source)];
  const holder = holders.find((each) => each.name === name);
  if (holder) return holder;
  throw new PravoError(failure, {
    summary: `${user} needs the key holder ${JSON.stringify(name)}, which no plugin provides`,
    next: `Install its plugin with "pravo plugins install". Those installed are: ${holders.map((each) => each.name).join(", ")}.`,
  });
}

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
      this.#file = decode(KEY_FILE, text.trim(), NEWEST_FORMAT);
      const { secret, holder } = this.#file;
      if (holder === undefined && typeof secret !== "string" && !isLocked(secret))
        throw new FormatError('is damaged: its "secret" is missing or malformed');
    } catch (error) {
      throw error instanceof FormatError ? this.#unusable(error) : error;
    }
    this.name = this.#file.name;
    this.#source = source;
  }

  /** Asks the key holder at most once. */
  async keyPair(suite: string, crypto: Crypto): Promise<KeyPair> {
    const keys = deriveKeys(await (this.#seed ??= this.#openSeed()), suite, crypto);
    const listed = this.#listed(suite);
    if (listed !== undefined && listed !== formatKey(suite, keys.publicKey))
      throw this.#unusable(new FormatError(`is damaged: its ${suite} key does not belong to its secret`));
    return keys;
  }

  /** Needs the key holder only for a suite that was installed after the identity was made. */
  async publicKey(suite: CryptoSuite): Promise<string> {
    const { name } = suite;
    return this.#listed(name) ?? formatKey(name, (await this.keyPair(name, await suite.load())).publicKey);
  }

  /** One word, with every key that can be told without asking anyone. */
  async publicKeys(installed: readonly CryptoSuite[]): Promise<string> {
    const { secret, holder } = this.#file;
    const isOpen = typeof secret === "string" || (!holder && Boolean(this.#source.env.PRAVO_PASSPHRASE));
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
    const { secret, holder: name = PASSPHRASE } = this.#file;
    if (typeof secret === "string") return Buffer.from(secret, "hex");

    const holder = holderNamed(name, this.#source, `the identity in ${this.origin}`, "bad-state");
    const seed: unknown = await holder.unlock(secret, ownerOf(this.#file, this.origin));
    if (seed instanceof Uint8Array && seed.length === KEY_BYTES) return seed;
    throw new PravoError("failed", {
      summary: `the key holder "${name}" gave no seed of ${KEY_BYTES} bytes`,
    });
  }

  #unusable({ message, isNewer }: FormatError): PravoError {
    return new PravoError("bad-state", {
      summary: `the identity in ${this.origin} ${message}`,
      next: isNewer ? "Upgrade pravo." : "Restore the key file that `pravo id new` wrote.",
    });
  }
}
