import { holds, listSome, PravoError, suggest, type Member } from "../../kernel/index.ts";
import { because } from "./acts.ts";
import type { Chain } from "./chain.ts";
import type { Decision } from "./link.ts";
import type { Membership } from "./membership.ts";
import type { SealingStore } from "./sealed-store.ts";
import type { SignedKeys } from "./signed-keys.ts";
import { changeOfSuite } from "./suite-change.ts";

const NAME = /^[^\s\p{C},]{1,64}$/u;

const refusal = (summary: string, next: string) => new PravoError("failed", { summary, next });

/**
 * What only an admin may do. Each step is one write, and pins the result in the root. Asking for what already
 * holds changes nothing, so a killed command can be run again.
 */
export class Administration {
  constructor(
    private readonly membership: Membership,
    private readonly store: SealingStore,
  ) {}

  /** Adds a member, or changes a role. A lower role begins a rekeying. */
  async admit({ name, key, role }: Member, reason?: string): Promise<void> {
    if (!NAME.test(name))
      throw refusal(`${JSON.stringify(name)} cannot name a member`, "Use one word of up to 64 characters.");
    const member = { name, key: this.membership.suite.keyIn(key), role };

    await this.#decide("add a member", reason, (chain) => {
      const { keyring } = this.membership;
      const current = requireSamePerson(chain, member);
      if (!current) return { member, ...keyring.share(member) };
      if (current.role === role) return undefined;
      if (holds(member, current.role)) return { member };
      requireAnotherAdmin(chain, current);
      return { member, ...keyring.rotate(chain.members) };
    });
  }

  /** Begins a rekeying. */
  remove(name: string, reason?: string): Promise<void> {
    return this.#decide("remove a member", reason, (chain) => {
      const leaving = chain.members.find((member) => member.name === name);
      if (!leaving && chain.wasEver(name)) return undefined;
      if (!leaving) {
        const names = chain.members.map((member) => member.name);
        throw refusal(
          `the state has no member named ${name}`,
          suggest(name, names) ?? `Its members are ${listSome(names)}.`,
        );
      }
      requireAnotherAdmin(chain, leaving);
      const staying = chain.members.filter((member) => member !== leaving);
      return { removed: leaving.key, ...this.membership.keyring.rotate(staying) };
    });
  }

  /** Begins a rekeying, unless one is under way. */
  rekey(reason?: string): Promise<void> {
    return this.#decide("rekey the state", reason, (chain) =>
      chain.unfinished === "rekeying" ? undefined : this.#rotated(chain),
    );
  }

  /** Begins a rekeying into another suite, unless the state has that one. `offered` must have every other member's key. */
  async changeSuite(name: string, offered: readonly SignedKeys[], reason?: string): Promise<void> {
    const to = await this.membership.caller.suite(name, "--crypto", "failed");
    await this.membership.append("change the crypto suite", (chain) => {
      if (chain.suite.name === name) return undefined;
      const { keyring } = this.membership;
      const { decision, documents } = changeOfSuite(chain, keyring, to, offered);
      return chain.extended({ ...decision, ...because(reason, keyring) }, documents);
    });
  }

  /** Puts one object under the current data key, and signs it anew if its signer is departing. */
  renew(key: string): Promise<void> {
    return this.store.renew(key);
  }

  /** Declares every object renewed. Does nothing if `dataKey` is no longer the current one. */
  settle(dataKey: number, reason?: string): Promise<void> {
    return this.#decide("rekey the state", reason, (chain) => {
      if (!chain.unfinished || chain.epochs.length !== dataKey) return undefined;
      // An admin who removed themselves chose this data key, and so knows it.
      const isKnownOutside = !chain.member(chain.epochs.at(-1)?.by ?? "");
      return isKnownOutside ? this.#rotated(chain) : { settled: true };
    });
  }

  pin(): void {
    this.membership.expected.pin(this.membership.chain);
  }

  #decide(action: string, reason: string | undefined, decide: (chain: Chain) => Decision | undefined) {
    return this.membership.append(action, (chain) => {
      const decision = decide(chain);
      return decision && chain.extended({ ...decision, ...because(reason, this.membership.keyring) });
    });
  }

  #rotated(chain: Chain): Decision {
    return this.membership.keyring.rotate(chain.members);
  }
}

/** One name has one key, and one key one name: approvals are counted by person. */
function requireSamePerson(chain: Chain, { name, key }: Member): Member | undefined {
  const current = chain.member(key);
  if (current && current.name !== name)
    throw refusal(`that key belongs to the member ${current.name}`, "Give that name to change their role.");
  if (!current && chain.members.some((member) => member.name === name)) {
    throw refusal(
      `${name} is a member already, with another key`,
      `Choose another name, or first run "pravo seal remove ${name}".`,
    );
  }
  return current;
}

function requireAnotherAdmin({ members }: Chain, { name, key }: Member): void {
  if (members.some((member) => member.role === "admin" && member.key !== key)) return;
  throw refusal(
    `${name} is the last admin, and a sealed state needs one`,
    'Make another member an admin first, with "pravo seal add NAME KEY --role admin".',
  );
}
