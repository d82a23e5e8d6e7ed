import { PravoError, type Failure, type PluginHost } from "../../kernel/index.ts";
import { requireIdentity, type Identity, type IdentitySource } from "./identity/index.ts";
import { Suite } from "./suite.ts";

/** Whoever runs pravo. The identity is read and unlocked once, however many states it opens. */
export class Caller {
  #identity: Identity | undefined;

  constructor(
    private readonly source: IdentitySource,
    private readonly suites: PluginHost["crypto"],
  ) {}

  async identity(failure: Failure = "bad-state"): Promise<Identity> {
    const identity = this.#identity ?? (await requireIdentity(this.source, failure));
    return (this.#identity ??= identity);
  }

  /** `user` names what needs the suite. */
  async suite(name: string, user: string, failure: Failure = "bad-state"): Promise<Suite> {
    const crypto = await this.suites.find(name)?.load();
    if (!crypto) {
      throw new PravoError(failure, {
        summary: `${user} needs the crypto suite ${JSON.stringify(name)}, which no plugin provides`,
        next: `Install its plugin with "pravo plugins install". Those installed are: ${this.suites.names().join(", ")}.`,
      });
    }
    return new Suite(name, crypto, await (await this.identity(failure)).keyPair(name, crypto));
  }
}
