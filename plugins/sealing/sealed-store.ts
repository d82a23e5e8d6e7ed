import { FormatError, PravoError, requireRole, roleToWrite, VersionConflict } from "../../kernel/index.ts";
import type { Listed, SealedStore, Store, StoredObject, Version } from "../../kernel/index.ts";
import { isAtLeast } from "./chain.ts";
import { Documents } from "./documents.ts";
import { Envelope } from "./envelope.ts";
import { CHAIN } from "./expectations.ts";
import { dataKeyOf } from "./keyring.ts";
import { about, FRESH, type Membership } from "./membership.ts";
import { MissingSuite } from "./suite.ts";

const CACHE = "cache/";
const CLAIMS = "claims/";

/** `envelope` is absent from an object that the sealing has not reached yet. */
type Opened = StoredObject & { readonly envelope?: Envelope };

/** Signs and encrypts what is written, and checks what is read. Keys and versions are the store's own. */
export class SealingStore implements SealedStore {
  readonly location: string;
  isVouchedFor: ((key: string, body: Uint8Array) => boolean) | undefined;
  readonly #raw: Store;
  readonly #documents: Documents;

  constructor(
    private readonly membership: Membership,
    documentKeys: readonly string[],
  ) {
    this.#raw = membership.store;
    this.#documents = new Documents(membership, documentKeys);
    this.location = this.#raw.location;
  }

  async get(key: string): Promise<StoredObject | undefined> {
    if (this.#documents.has(key)) return this.#documents.get(key);
    if (key.startsWith(CACHE)) return this.#getCache(key);
    const opened = await this.#fetch(key, this.isVouchedFor);
    return opened && this.#contentOf(opened);
  }

  async list(prefix: string): Promise<readonly Listed[]> {
    const listed = (await this.#raw.list(prefix)).filter(
      ({ key }) => key !== CHAIN && !this.#documents.has(key),
    );
    const documents = this.#documents.list(prefix);
    return documents.length === 0
      ? listed
      : [...listed, ...documents].sort((a, b) => (a.key < b.key ? -1 : 1));
  }

  async put(
    key: string,
    body: Uint8Array,
    expected: Version | "absent",
    signer?: string | null,
  ): Promise<Version> {
    if (this.#documents.has(key)) return this.#documents.put(key, body, expected);
    await this.#requireRight(key, signer !== undefined);
    const { chain, suite, keyring } = this.membership;
    return this.#raw.put(key, keyring.encrypt(Envelope.sign(key, body, chain, suite, signer)), expected);
  }

  async delete(key: string, expected: Version): Promise<void> {
    await this.#requireRight(key, false);
    await this.#raw.delete(key, expected);
  }

  /** Only what passes every check is signed anew. */
  async renew(key: string): Promise<void> {
    try {
      await this.#renew(key);
    } catch (error) {
      if (!(error instanceof VersionConflict)) throw error;
      await this.renew(key);
    }
  }

  async #renew(key: string): Promise<void> {
    const found = await this.#fetch(key);
    if (!found) return;
    // The chain has held its text since the first write.
    if (this.#documents.has(key)) return this.#raw.delete(key, found.version);

    const { envelope, version } = found;
    const { chain, keyring } = this.membership;
    if (!envelope || !isAtLeast(chain.member(envelope.label.by), envelope.role)) {
      const { body, signer = null } = this.#contentOf(found);
      await this.put(key, body, version, signer);
    } else if (dataKeyOf(found.body) !== chain.epochs.length && !key.startsWith(CLAIMS)) {
      // A claim is left alone: its holder may be deleting it, and some stores would let this bring it back.
      await this.#raw.put(key, keyring.encrypt(envelope.bytes), version);
    }
  }

  /** A cache is never the truth, so one that fails its checks is merely empty. */
  async #getCache(key: string): Promise<StoredObject | undefined> {
    const found = await this.#raw.get(key);
    if (!found) return undefined;
    try {
      return this.#contentOf({ ...found, envelope: this.#open(key, found.body) });
    } catch (error) {
      if (!(error instanceof FormatError || error instanceof MissingSuite)) throw error;
      return { version: found.version, body: new Uint8Array() };
    }
  }

  /** An object and the chain are not read at one moment, so what fails is read again after the chain. */
  async #fetch(key: string, isVouchedFor?: SealingStore["isVouchedFor"]): Promise<Opened | undefined> {
    for (;;) {
      const judgedBy = this.membership.chain;
      const found = await this.#raw.get(key);
      if (!found) return undefined;
      if (this.membership.chain.unfinished === "sealing" && dataKeyOf(found.body) === undefined) return found;
      try {
        return { ...found, envelope: about(key, this, () => this.#open(key, found.body, isVouchedFor)) };
      } catch (error) {
        if (!(error instanceof PravoError)) throw error;
        await this.membership.refresh();
        if (this.membership.chain.head.hash === judgedBy.head.hash) throw error;
      }
    }
  }

  #open(key: string, stored: Uint8Array, isVouchedFor?: SealingStore["isVouchedFor"]): Envelope {
    const { chain, suite, keyring } = this.membership;
    const envelope = new Envelope(keyring.decrypt(stored));
    if (envelope.label.key !== key)
      throw new FormatError(`was moved here: it is sealed as ${envelope.label.key}`);
    envelope.requireAuthority(chain);
    if (!isVouchedFor?.(key, envelope.body)) envelope.requireSignature(chain, suite);
    return envelope;
  }

  #contentOf({ envelope, body, version }: Opened): StoredObject {
    if (!envelope) return { body, version };
    return { body: envelope.body, version, signer: envelope.signer(this.membership.chain) };
  }

  async #requireRight(key: string, isForAnother: boolean): Promise<void> {
    await this.membership.refresh(FRESH);
    requireRole({ me: this.membership.me() }, isForAnother ? "admin" : roleToWrite(key), `write ${key}`);
  }
}

/** Keeps the keys that the caller has now, and asks nothing of the state, which may be down or have removed them. */
export function encrypting(folder: Store, { chain, suite, keyring }: Membership): Store {
  return {
    location: folder.location,
    list: (prefix) => folder.list(prefix),
    delete: (key, expected) => folder.delete(key, expected),
    put: (key, body, expected) =>
      folder.put(key, keyring.encrypt(Envelope.sign(key, body, chain, suite)), expected),
    async get(key) {
      const found = await folder.get(key);
      try {
        return found && { version: found.version, body: new Envelope(keyring.decrypt(found.body)).body };
      } catch (error) {
        if (!(error instanceof FormatError)) throw error;
        return found && { version: found.version, body: new Uint8Array() };
      }
    },
  };
}
