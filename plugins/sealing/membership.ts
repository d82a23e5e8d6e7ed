import { FormatError, PravoError, requireRole, VersionConflict } from "../../kernel/index.ts";
import type { Member, Store, StoredObject, Version } from "../../kernel/index.ts";
import type { Caller } from "./caller.ts";
import { Chain, suitesOf } from "./chain.ts";
import { CHAIN, requireChecked, type Expectations } from "./expectations.ts";
import { Keyring } from "./keyring.ts";
import { decodeChainFile, encodeChainFile } from "./link.ts";
import type { Suite } from "./suite.ts";

/** In milliseconds: no write is made on a chain that was read longer ago. */
export const FRESH = 1000;
const MAX_ATTEMPTS = 20;

/** Runs `read`, and names the object in what it finds wrong. */
export function about<T>(key: string, { location }: Store, read: () => T): T {
  try {
    return read();
  } catch (cause) {
    if (!(cause instanceof FormatError)) throw cause;
    const next = cause.isNewer
      ? "Upgrade pravo."
      : "Someone changed the store directly, or it is damaged. Restore that object from a backup, or delete it if it does not belong.";
    throw new PravoError("bad-state", { summary: `${key} in ${location} ${cause.message}`, next }, { cause });
  }
}

/** The caller, in the suite of a stored chain. */
export function suiteFor(store: Store, { body }: StoredObject, caller: Caller): Promise<Suite> {
  const names = about(CHAIN, store, () => suitesOf(decodeChainFile(body)));
  return caller.suiteOf(names, `${CHAIN} in ${store.location}`);
}

/** The chain of one state, as the caller follows it during a run. It only ever grows. */
export class Membership {
  #chain: Chain;
  #version: Version;
  #keyring: Keyring | undefined;
  #readAt = -Infinity;
  #queue: Promise<unknown> = Promise.resolve();

  constructor(
    readonly store: Store,
    suite: Suite,
    readonly expected: Expectations,
    readonly caller: Caller,
    private readonly callerName: string,
    found: StoredObject,
  ) {
    this.#chain = about(CHAIN, store, () => new Chain(decodeChainFile(found.body), suite));
    this.#version = found.version;
    expected.require(this.#chain);
    expected.requireReopeningPinned(this.#chain);
    this.me();
    expected.memory.rememberChain(this.#chain.origin, this.#chain.head);
  }

  get chain(): Chain {
    return this.#chain;
  }

  get suite(): Suite {
    return this.#chain.suite;
  }

  get keyring(): Keyring {
    this.me();
    return (this.#keyring ??= about(CHAIN, this.store, () => new Keyring(this.#chain.epochs, this.suite)));
  }

  me(): Member {
    const me = this.#chain.member(this.suite.me);
    if (me) return me;
    throw new PravoError("bad-state", {
      summary: `${this.store.location} is sealed, and the key of ${this.callerName} is not a member's`,
      next: 'Send an admin what "pravo id show" prints, for "pravo seal add".',
    });
  }

  /** Afterwards the chain is no older than `age` milliseconds were before this call. Callers share a read. */
  refresh(age = 0): Promise<void> {
    const since = performance.now() - age;
    if (this.#readAt > since) return Promise.resolve();
    return this.#inTurn(async () => {
      if (this.#readAt <= since) await this.#read();
    });
  }

  /** Stores what `extend` makes of the latest chain, whoever else is writing it, and pins that. */
  append(action: string, extend: (chain: Chain) => Chain | undefined): Promise<void> {
    return this.#inTurn(async () => {
      for (let attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
        await this.#read();
        requireRole({ me: this.me() }, "admin", action);
        const next = extend(this.#chain);
        // The command has said so with the reason, unless the retirement has come since.
        if (this.#chain.isRetired && next?.isRetired)
          throw new PravoError("refused", { summary: `${this.store.location} has been retired` });
        if (next && !(await this.#write(next))) continue;
        this.expected.pin(this.#chain);
        return;
      }
      throw new PravoError("failed", {
        summary: `${CHAIN} in ${this.store.location} keeps changing under other writers`,
        next: "Run the command again.",
      });
    });
  }

  async #write(next: Chain): Promise<boolean> {
    try {
      this.#adopt(next, await this.store.put(CHAIN, encodeChainFile(next.file), this.#version));
      return true;
    } catch (error) {
      if (!(error instanceof VersionConflict)) throw error;
      // The conflict may be with this very write, if its reply was lost.
      await this.#read();
      return this.#chain.has(next.head);
    }
  }

  async #read(): Promise<void> {
    const started = performance.now();
    const found = await this.store.get(CHAIN);
    if (found?.version !== this.#version) {
      const suite = found ? await suiteFor(this.store, found, this.caller) : this.suite;
      about(CHAIN, this.store, () => {
        const chain = found && new Chain(decodeChainFile(found.body), suite, this.#chain);
        if (!found || !chain?.has(this.#chain.head)) throw new FormatError("was rolled back during this run");
        requireChecked(chain, this.#chain.head.sequence);
        this.#adopt(chain, found.version);
      });
    }
    this.#readAt = started;
  }

  #adopt(chain: Chain, version: Version): void {
    [this.#chain, this.#version, this.#keyring] = [chain, version, undefined];
    this.expected.memory.rememberChain(chain.origin, chain.head);
  }

  #inTurn(work: () => Promise<void>): Promise<void> {
    const done = this.#queue.then(work);
    this.#queue = done.catch(() => undefined);
    return done;
  }
}
