import { sha256, VersionConflict, type Listed, type StoredObject, type Version } from "../../kernel/index.ts";
import type { Chain } from "./chain.ts";
import { CHAIN } from "./expectations.ts";
import type { Keyring } from "./keyring.ts";
import { about, FRESH, type Membership } from "./membership.ts";
import { toBytes, toText } from "./suite.ts";

export function withDocument(chain: Chain, keyring: Keyring, key: string, body: Uint8Array): Chain {
  const text = toText(keyring.encrypt(body));
  return chain.extended({ document: { key, hash: sha256(text) } }, { [key]: text });
}

function versionIn({ file }: Chain, key: string): Version | undefined {
  const text = file.documents[key];
  return text === undefined ? undefined : (sha256(text) as Version);
}

/** Keeps the objects that only an admin may write in the chain, where `pravo.trust` pins them. */
export class Documents {
  constructor(
    private readonly membership: Membership,
    private readonly declared: readonly string[],
  ) {}

  /** What the chain holds stays protected in a client that lacks the plugin which declared it. */
  has(key: string): boolean {
    return this.declared.includes(key) || Object.hasOwn(this.membership.chain.file.documents, key);
  }

  list(prefix: string): Listed[] {
    const keys = Object.keys(this.membership.chain.file.documents);
    return keys
      .filter((key) => key.startsWith(prefix))
      .flatMap((key) => {
        const version = versionIn(this.membership.chain, key);
        return version ? [{ key, version }] : [];
      });
  }

  async get(key: string): Promise<StoredObject | undefined> {
    await this.membership.refresh(FRESH);
    const { chain, keyring, store } = this.membership;
    const version = versionIn(chain, key);
    const decrypt = () => keyring.decrypt(toBytes(chain.file.documents[key] ?? ""));
    return version && { version, body: about(CHAIN, store, decrypt) };
  }

  async put(key: string, body: Uint8Array, expected: Version | "absent"): Promise<Version> {
    await this.membership.append(`write ${key}`, (chain) => {
      if ((versionIn(chain, key) ?? "absent") !== expected) throw new VersionConflict(key);
      return withDocument(chain, this.membership.keyring, key, body);
    });
    return versionIn(this.membership.chain, key) ?? (expected as Version);
  }
}
