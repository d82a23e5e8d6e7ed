import {
  holds,
  isName,
  listSome,
  looksAlike,
  PLANS,
  PravoError,
  suggest,
  type Member,
} from "../../kernel/index.ts";
import { because } from "./acts.ts";
import { inGroups, isAtLeast, type Chain } from "./chain.ts";
import type { Decision } from "./link.ts";
import type { Membership } from "./membership.ts";
import type { SealingStore } from "./sealed-store.ts";
import type { SignedKeys } from "./signed-keys.ts";
import { changeOfSuite } from "./suite-change.ts";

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

  /** Adds a member, or changes a role. `groups` come on top of those that they have. A lower role begins a rekeying. */
  async admit({ name, key, role, groups = [] }: Member, reason?: string): Promise<void> {
    requireName(name, "member");
    const person = { name, key: this.membership.suite.keyIn(key), role };
    const hasPlans = (await this.store.list(PLANS)).length > 0;

    await this.#decide("add a member", reason, (chain) => {
      const { keyring } = this.membership;
      const current = requireSamePerson(chain, person);
      requireGroupNames(chain, groups);
      const member = inGroups(person, [...(current?.groups ?? []), ...groups]);
      // An older client would let the approvals that they gave before count again.
      const rule = hasPlans && regainsRole(chain, member) ? "approvals do not revive" : undefined;
      if (!current) return { member, rule, ...keyring.share(member) };
      if (current.role === role && current.groups?.length === member.groups?.length) return undefined;
      if (holds(member, current.role)) return { member, rule };
      requireAnotherAdmin(chain, current);
      return { member, ...keyring.rotate(chain.members) };
    });
  }

  /** Takes a member out of groups, and leaves them a member. */
  ungroup(name: string, groups: readonly string[], reason?: string): Promise<void> {
    return this.#decide("change a member's groups", reason, (chain) => {
      const member = memberNamed(chain, name);
      const { key, groups: own = [] } = member;
      const wasIn = (group: string) =>
        chain.appointments(key).some((it) => it.member?.groups?.includes(group));
      const stranger = groups.find((group) => !wasIn(group));
      if (stranger !== undefined) {
        throw refusal(
          `${name} is not in the group ${JSON.stringify(stranger)}`,
          own.length > 0 ? `Their groups are ${listSome(own)}.` : "They are in no group.",
        );
      }
      const kept = own.filter((group) => !groups.includes(group));
      return kept.length < own.length ? { member: inGroups(member, kept) } : undefined;
    });
  }

  /** Begins a rekeying. */
  remove(name: string, reason?: string): Promise<void> {
    return this.#decide("remove a member", reason, (chain) => {
      if (chain.wasEver(name) && !chain.members.some((member) => member.name === name)) return undefined;
      const leaving = memberNamed(chain, name);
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

function requireName(name: string, what: "member" | "group"): void {
  if (isName(name)) return;
  throw refusal(`${JSON.stringify(name)} cannot name a ${what}`, "Use one word of up to 64 characters.");
}

/** A rule names a group exactly, so a second spelling would be a group that no rule asks for. */
function requireGroupNames({ members }: Chain, groups: readonly string[]): void {
  const known = [...members.flatMap((member) => member.groups ?? []), ...groups];
  for (const group of groups) {
    requireName(group, "group");
    const twin = known.find((other) => other !== group && looksAlike(other, group));
    if (twin !== undefined)
      throw refusal(
        `the group ${group} could be taken for ${twin}`,
        `Write ${twin}, or choose another name.`,
      );
  }
}

function memberNamed({ members }: Chain, name: string): Member {
  const found = members.find((member) => member.name === name);
  if (found) return found;
  const names = members.map((member) => member.name);
  throw refusal(
    `the state has no member named ${name}`,
    suggest(name, names) ?? `Its members are ${listSome(names)}.`,
  );
}

/** Whether they get back a role that may approve. */
function regainsRole(chain: Chain, member: Member): boolean {
  const earlier = chain.appointments(member.key).map((appointment) => appointment.member);
  return (["writer", "admin"] as const).some(
    (role) =>
      holds(member, role) && !isAtLeast(earlier.at(-1), role) && earlier.some((it) => isAtLeast(it, role)),
  );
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
