import {
  FormatError,
  holds,
  sha256,
  type Appointment,
  type Head,
  type Member,
  type Role,
} from "../../kernel/index.ts";
import {
  decodeLink,
  encodeLink,
  type ChainFile,
  type Decision,
  type Link,
  type SignedLink,
  type SuiteChange,
} from "./link.ts";
import { successorsIn } from "./signed-keys.ts";
import { MissingSuite, type Suite } from "./suite.ts";

/** By key. */
type Roster = ReadonlyMap<string, Member>;

/** The life of one data key. */
export interface Epoch {
  /** The key of the admin who chose it. */
  readonly by: string;
  readonly suite: string;
  readonly wrapped: Map<string, string>;
  readonly earlier: string | undefined;
}

/** What the first link says of the state. Not yet verified: that takes the suite that it names. */
function subjectOf({ links: [first] }: ChainFile) {
  const state = first && decodeLink(first).state;
  if (!state) throw new FormatError("is damaged: its first link names no state");
  return state;
}

export interface SuiteNames {
  readonly current: string;
  /** Those that an object may be under: two, while a change is unfinished. */
  readonly inUse: readonly string[];
  readonly all: readonly string[];
}

/** Not yet verified either. */
export function suitesOf(file: ChainFile): SuiteNames {
  let current = subjectOf(file).suite;
  const all = [current];
  let inUse = [current];
  for (const { suite, settled } of file.links.map(decodeLink)) {
    if (suite) for (const names of [all, inUse]) names.push((current = suite.name));
    if (settled) inUse = [current];
  }
  return { current, inUse, all };
}

/** Who is a member, and who was. Each link is signed by one who was an admin before it, or this does not exist. */
export class Chain {
  readonly lineage: string;
  readonly epochs: Epoch[] = [];
  /** The number of the last link that reopened a retired state, or 0. */
  reopenedAt = 0;
  isRetired = false;
  readonly #hashes: string[] = [];
  /** After each link. */
  readonly #rosters: Roster[] = [];
  /** By key. */
  readonly #appointments = new Map<string, Appointment[]>();
  readonly #documents = new Map<string, string>();
  #settled = { links: 0, epochs: 0 };
  /** For each change of suite, every member's next key by their last. Oldest first. */
  readonly #successions: ReadonlyMap<string, string>[] = [];
  #suiteName: string;
  /** The last link whose signature is in a suite that is no longer installed. Only a later hash vouches for it. */
  unchecked: { readonly sequence: number; readonly suite: string } | undefined;

  /** `verified` is a chain whose links need no second check. */
  constructor(
    readonly file: ChainFile,
    private readonly caller: Suite,
    verified?: Chain,
  ) {
    ({ lineage: this.lineage, suite: this.#suiteName } = subjectOf(file));
    for (const [i, signed] of file.links.entries()) {
      const link = decodeLink(signed);
      const hash = sha256(signed.text);
      const isKnown = verified?.has({ sequence: i + 1, hash }) ?? false;
      if (!caller.in(this.#suiteName)) this.unchecked = { sequence: i + 1, suite: this.#suiteName };
      if (!isKnown) this.#verify(link, signed);
      this.#hashes.push(hash);
      this.#enter(link, isKnown);
      this.#appoint(link, hash);
    }

    for (const key of new Set([...this.#documents.keys(), ...Object.keys(file.documents)])) {
      if (this.#documents.get(key) !== sha256(file.documents[key] ?? ""))
        throw new FormatError(`does not hold ${key} as an admin signed it`);
    }
  }

  static found(lineage: string, name: string, wrapped: string, suite: Suite): Chain {
    const member = { name, key: suite.me, role: "admin" } as const;
    const decision = { state: { lineage, suite: suite.name }, member, keys: { [suite.me]: wrapped } };
    return new Chain({ links: [sign(decision, null, lineage, suite)], documents: {} }, suite);
  }

  /** With one more link, signed by the caller. */
  extended(decision: Decision, documents: ChainFile["documents"] = {}): Chain {
    const links = [...this.file.links, sign(decision, this.head.hash, this.lineage, this.suite)];
    return new Chain({ links, documents: { ...this.file.documents, ...documents } }, this.suite, this);
  }

  /** The caller, in the suite that the state has now. */
  get suite(): Suite {
    const suite = this.caller.in(this.#suiteName);
    if (!suite) throw new MissingSuite(this.#suiteName, "the state");
    return suite;
  }

  get head(): Head {
    return { sequence: this.#hashes.length, hash: this.#hashes.at(-1) ?? "" };
  }

  get origin(): string {
    return this.#hashes[0] ?? "";
  }

  has({ sequence, hash }: Head): boolean {
    return this.#hashes[sequence - 1] === hash;
  }

  get members(): Member[] {
    return [...(this.#rosters.at(-1)?.values() ?? [])];
  }

  /** With their latest key. Undefined if their signature could not be checked. */
  get founder(): Member | undefined {
    const first = this.unchecked ? undefined : this.#rosters[0]?.values().next().value;
    return (
      first && { ...first, key: this.#successions.reduce((key, next) => next.get(key) ?? key, first.key) }
    );
  }

  /** What the holder of `key` had in the state's earlier suites. */
  formerKeys(key: string): string[] {
    const keys = new Set([key]);
    for (const successors of this.#successions.toReversed())
      for (const [former, next] of successors) if (keys.has(next)) keys.add(former);
    return [...keys].slice(1);
  }

  /** Now, or after the link of this number. */
  member(key: string, link = this.#rosters.length): Member | undefined {
    return this.#rosters[link - 1]?.get(key);
  }

  /** Oldest first. */
  appointments(key: string): readonly Appointment[] {
    return this.#appointments.get(key) ?? [];
  }

  wasEver(name: string): boolean {
    return this.#rosters.some((roster) => [...roster.values()].some((member) => member.name === name));
  }

  get unfinished(): "sealing" | "rekeying" | null {
    if (this.#settled.links === 0) return "sealing";
    return this.#settled.epochs < this.epochs.length ? "rekeying" : null;
  }

  /** A role that was taken away still counts, until an admin has signed its holder's objects anew. */
  honours(key: string, role: Role): boolean {
    return this.#sinceSettled().some((roster) => isAtLeast(roster.get(key), role));
  }

  get departing(): string[] {
    const members = this.#sinceSettled().flatMap((roster) => [...roster.values()]);
    const lowered = members.filter(({ key, role }) => !isAtLeast(this.member(key), role));
    return [...new Set(lowered.map(({ name }) => name))];
  }

  #sinceSettled(): Roster[] {
    return this.#rosters.slice(Math.max(this.#settled.links - 1, 0));
  }

  #verify(link: Link, { text, signature }: SignedLink): void {
    const sequence = this.#hashes.length + 1;
    const signer = sequence === 1 ? link.member : this.member(link.by);
    if (link.previous !== (this.#hashes.at(-1) ?? null))
      throw new FormatError(`has a link, number ${sequence}, that does not follow the one before`);
    const statement = { purpose: "link", lineage: this.lineage, message: text };
    if (
      signer?.role !== "admin" ||
      signer.key !== link.by ||
      this.caller.in(this.#suiteName)?.verify(link.by, statement, signature) === false
    )
      throw new FormatError(`has a link, number ${sequence}, that no admin signed`);
  }

  #enter(
    { by, member, removed, keys = {}, earlier, suite, settled, document, rule }: Link,
    isKnown: boolean,
  ): void {
    const roster = suite ? this.#changeSuite(suite, isKnown) : new Map(this.#rosters.at(-1));
    const chooser = (suite && this.#successions.at(-1)?.get(by)) ?? by;
    if (member) roster.set(member.key, inGroups(member, member.groups));
    if (removed !== undefined) roster.delete(removed);
    this.#rosters.push(roster);

    if (earlier !== undefined || this.epochs.length === 0)
      this.epochs.push({ by: chooser, suite: this.#suiteName, wrapped: new Map(), earlier });
    for (const [key, wrapped] of Object.entries(keys)) this.epochs.at(-1)?.wrapped.set(key, wrapped);
    if (settled) this.#settled = { links: this.#rosters.length, epochs: this.epochs.length };
    if (rule === "retired" || rule === "reopened") this.isRetired = rule === "retired";
    if (rule === "reopened") this.reopenedAt = this.#rosters.length;
    if (document) this.#documents.set(document.key, document.hash);
  }

  /** Notes whom the latest link has added, changed or removed. */
  #appoint({ time }: Link, id: string): void {
    const [before, after] = [this.#rosters.at(-2), this.#rosters.at(-1)];
    for (const key of new Set([...(before?.keys() ?? []), ...(after?.keys() ?? [])])) {
      const member = after?.get(key);
      if (member !== before?.get(key))
        this.#appointments.set(key, [...this.appointments(key), { id, time, member }]);
    }
  }

  /** Gives the members under their next keys. */
  #changeSuite(change: SuiteChange, isKnown: boolean): Map<string, Member> {
    const { members } = this;
    const checkers = isKnown
      ? []
      : [this.#suiteName, change.name].flatMap((name) => this.caller.in(name) ?? []);
    const successors = successorsIn(change, members, this.#suiteName, checkers);
    this.#successions.push(successors);
    this.#suiteName = change.name;
    for (const [key, hash] of Object.entries(change.documents)) this.#documents.set(key, hash);
    const moved = members.map((member) => ({ ...member, key: successors.get(member.key) ?? member.key }));
    return new Map(moved.map((member) => [member.key, member]));
  }
}

/** The member with just these groups. */
export function inGroups({ name, key, role }: Member, groups: readonly string[] = []): Member {
  return { name, key, role, ...(groups.length > 0 && { groups: [...new Set(groups)].sort() }) };
}

export const isAtLeast = (member: Member | undefined, role: Role) =>
  member !== undefined && holds(member, role);

function sign(decision: Decision, previous: string | null, lineage: string, suite: Suite): SignedLink {
  const text = encodeLink({ previous, by: suite.me, time: new Date().toISOString(), ...decision });
  return { text, signature: suite.sign({ purpose: "link", lineage, message: text }) };
}
