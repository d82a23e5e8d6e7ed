import { PravoError, type Crypto, type Failure, type KeyPair, type PublicKey } from "../../kernel/index.ts";
import { formatKey, parseKey } from "./identity/index.ts";

/** What a signature is for. It counts for nothing else, and in no other state. */
export interface Statement {
  readonly lineage: string;
  readonly purpose: string;
  readonly message: string;
}

export const toText = (bytes: Uint8Array) => Buffer.from(bytes).toString("base64url");

/** Empty unless `text` is the one way to write its bytes. */
export function toBytes(text: string): Uint8Array {
  const bytes = Buffer.from(text, "base64url");
  return toText(bytes) === text ? bytes : new Uint8Array();
}

const encode = ({ purpose, lineage, message }: Statement) =>
  Buffer.from(JSON.stringify(["pravo", purpose, lineage, message]));

export class MissingSuite extends PravoError {
  /** `user` names what needs the suite. */
  constructor(name: string, user: string, installed: readonly string[] = [], failure: Failure = "bad-state") {
    const others = installed.length > 0 ? ` Those installed are: ${installed.join(", ")}.` : "";
    super(failure, {
      summary: `${user} needs the crypto suite ${JSON.stringify(name)}, which no plugin provides`,
      next: `Install its plugin with "pravo plugins install".${others}`,
    });
  }
}

/** A crypto suite and the caller's keys in it, with keys and signatures as text. */
export class Suite {
  /** The caller's public key. */
  readonly me: string;
  readonly #parsed = new Map<string, PublicKey>();

  constructor(
    readonly name: string,
    readonly crypto: Crypto,
    private readonly keys: KeyPair,
    private readonly loaded: ReadonlyMap<string, Suite> = new Map(),
  ) {
    this.me = formatKey(name, keys.publicKey);
  }

  /** The same caller in the suite of that name, if it has been loaded. */
  in(name: string): Suite | undefined {
    return name === this.name ? this : this.loaded.get(name);
  }

  /** The key of this suite in what `pravo id show` printed. */
  keyIn(word: string): string {
    return formatKey(this.name, this.#publicKey(word));
  }

  sign(statement: Statement): string {
    return toText(this.keys.sign(encode(statement)));
  }

  verify(key: string, statement: Statement, signature: string): boolean {
    try {
      return this.#publicKey(key).verify(encode(statement), toBytes(signature));
    } catch {
      return false;
    }
  }

  wrap(dataKey: Uint8Array, key: string): string {
    return toText(this.#publicKey(key).wrap(dataKey));
  }

  unwrap(wrapped: string): Uint8Array | undefined {
    return this.keys.unwrap(toBytes(wrapped));
  }

  #publicKey(word: string): PublicKey {
    const key = this.#parsed.get(word) ?? parseKey(word, this.name, this.crypto);
    this.#parsed.set(word, key);
    return key;
  }
}
