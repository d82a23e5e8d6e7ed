import type { Failure, PluginHost } from "../../kernel/index.ts";
import type { SuiteNames } from "./chain.ts";
import { requireIdentity, type Identity, type IdentitySource } from "./identity/index.ts";
import { MissingSuite, Suite } from "./suite.ts";

/** Whoever runs pravo. The identity is read and unlocked once, however many states it opens. */
export class Caller {
  #identity: Identity | undefined;
  readonly #loaded = new Map<string, Suite>();

  constructor(
    private readonly source: IdentitySource,
    readonly suites: PluginHost["crypto"],
  ) {}

  async identity(failure: Failure = "bad-state"): Promise<Identity> {
    const identity = this.#identity ?? (await requireIdentity(this.source, failure));
    return (this.#identity ??= identity);
  }

  /** `user` names what needs the suite. */
  async suite(name: string, user: string, failure: Failure = "bad-state"): Promise<Suite> {
    const known = this.#loaded.get(name);
    if (known) return known;
    const crypto = await this.suites.find(name)?.load();
    if (!crypto) throw new MissingSuite(name, user, this.suites.names(), failure);
    const keys = await (await this.identity(failure)).keyPair(name, crypto);
    const suite = new Suite(name, crypto, keys, this.#loaded);
    this.#loaded.set(name, suite);
    return suite;
  }

  /** Loads every suite that a chain has had. One that no object is under any more may have been uninstalled. */
  async suiteOf({ current, inUse, all }: SuiteNames, user: string): Promise<Suite> {
    for (const name of all) if (inUse.includes(name) || this.suites.find(name)) await this.suite(name, user);
    return this.suite(current, user);
  }
}
