import { holds, listSome, PravoError, type Member, type SealAdministration } from "../../kernel/index.ts";
import type { Chain } from "./chain.ts";
import type { Membership } from "./membership.ts";
import type { SealingStore } from "./sealed-store.ts";

const NAME = /^[^\s\p{C},]{1,64}$/u;

const refusal = (summary: string, next: string) => new PravoError("failed", { summary, next });

/** The rules of membership. Asking for what already holds changes nothing, so a killed command can be run again. */
export class Administration implements SealAdministration {
  constructor(
    private readonly membership: Membership,
    private readonly store: SealingStore,
  ) {}

  async admit({ name, key, role }: Member): Promise<void> {
    if (!NAME.test(name))
      throw refusal(`${JSON.stringify(name)} cannot name a member`, "Use one word of up to 64 characters.");
    const member = { name, key: this.membership.suite.keyIn(key), role };

    await this.membership.append("add a member", (chain) => {
      const { keyring } = this.membership;
      const current = requireSamePerson(chain, member);
      if (!current) return chain.extended({ member, ...keyring.share(member) });
      if (current.role === role) return undefined;
      if (holds(member, current.role)) return chain.extended({ member });
      requireAnotherAdmin(chain, current);
      return chain.extended({ member, ...keyring.rotate(chain.members) });
    });
  }

  remove(name: string): Promise<void> {
    return this.membership.append("remove a member", (chain) => {
      const leaving = chain.members.find((member) => member.name === name);
      if (!leaving && chain.wasEver(name)) return undefined;
      if (!leaving) {
        const names = chain.members.map((member) => member.name);
        throw refusal(`the state has no member named ${name}`, `Its members are ${listSome(names)}.`);
      }
      requireAnotherAdmin(chain, leaving);
      const staying = chain.members.filter((member) => member !== leaving);
      return chain.extended({ removed: leaving.key, ...this.membership.keyring.rotate(staying) });
    });
  }

  rekey(): Promise<void> {
    return this.membership.append("rekey the state", (chain) =>
      chain.unfinished === "rekeying" ? undefined : this.#rotated(chain),
    );
  }

  renew(key: string): Promise<void> {
    return this.store.renew(key);
  }

  settle(dataKey: number): Promise<void> {
    return this.membership.append("rekey the state", (chain) => {
      if (!chain.unfinished || chain.epochs.length !== dataKey) return undefined;
      // An admin who removed themselves chose this data key, and so knows it.
      const isKnownOutside = !chain.member(chain.epochs.at(-1)?.by ?? "");
      return isKnownOutside ? this.#rotated(chain) : chain.extended({ settled: true });
    });
  }

  pin(): void {
    this.membership.expected.pin(this.membership.chain);
  }

  #rotated(chain: Chain): Chain {
    return chain.extended(this.membership.keyring.rotate(chain.members));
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
