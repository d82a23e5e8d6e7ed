import type { Act, Member, Seal, Store, Trust } from "../../kernel/index.ts";
import { actsOf } from "./acts.ts";
import { Administration } from "./administration.ts";
import { CHAIN } from "./expectations.ts";
import { encryptFile } from "./files.ts";
import { FRESH, type Membership } from "./membership.ts";
import { ChainRules } from "./rules.ts";
import { encrypting, SealingStore } from "./sealed-store.ts";

/** A write that was begun on a fresh chain may take this much longer to land, in milliseconds. */
const WRITE_TIME = 500;

/** In milliseconds: a writer learns of a change of members within this time. */
export const NOTICE = FRESH + WRITE_TIME;

export interface SealStatus {
  readonly suite: string;
  readonly members: readonly Member[];
  /** Who signed the first link. */
  readonly founder: Member | undefined;
  /** Counts the data keys from 1. */
  readonly dataKey: number;
  /** What was begun, and has not reached every object yet. */
  readonly unfinished: "sealing" | "rekeying" | null;
  /** The names of those who lost a role, and whose signatures count until the rekeying is finished. */
  readonly departing: readonly string[];
  /** The length of the membership chain, and how much of it the root pins. */
  readonly links: number;
  readonly pinned: number;
  /** The number of the log entry that the root pins. */
  readonly pinnedLog: number | null;
}

/** A sealed state: what the kernel needs of it, and what this plugin's commands do. */
export class MemberSeal implements Seal {
  readonly trust: Trust;
  readonly store: SealingStore;
  readonly raw: Store;
  readonly chainKey = CHAIN;
  readonly memory: Seal["memory"];
  readonly rules: Seal["rules"];
  readonly admin: Administration;

  constructor(
    private readonly membership: Membership,
    documentKeys: readonly string[],
  ) {
    this.trust = trustOf(membership);
    this.store = new SealingStore(membership, documentKeys);
    this.raw = membership.store;
    this.memory = membership.expected.memory;
    this.rules = new ChainRules(membership, NOTICE);
    this.admin = new Administration(membership, this.store);
  }

  spare(isVouchedFor: SealingStore["isVouchedFor"]): void {
    this.store.isVouchedFor = isVouchedFor;
  }

  encrypting(folder: Store): Store {
    return encrypting(folder, this.membership);
  }

  /** Oldest first. */
  acts(): readonly Act[] {
    return actsOf(this.membership.chain, this.membership.keyring);
  }

  /** Pins the chain, and the log as far as this run has checked it. */
  pinLog(): void {
    const { expected, chain } = this.membership;
    expected.pin(chain, expected.memory.checked);
  }

  warnOfSetting(): void {
    const { expected, suite, caller } = this.membership;
    expected.warnOfSetting(suite.name, caller.suites.names());
  }

  status(): SealStatus {
    const { chain, suite, expected } = this.membership;
    const { members, founder, epochs, unfinished, departing, head } = chain;
    const [dataKey, links, pinned] = [epochs.length, head.sequence, expected.pinned];
    return {
      suite: suite.name,
      members,
      founder,
      dataKey,
      unfinished,
      departing,
      links,
      pinned,
      pinnedLog: expected.pinnedLog,
    };
  }
}

function trustOf(membership: Membership): Trust {
  const me = membership.me();
  const { lineage } = membership.chain;
  // The prefix keeps a plugin from having a link or an object signed.
  const statement = (purpose: string, message: string) => ({
    purpose: `member ${purpose}`,
    lineage,
    message,
  });
  return {
    lineage,
    // The state may change its suite during a run.
    get me() {
      return { ...me, key: membership.suite.me };
    },
    formerKeys: () => membership.chain.formerKeys(membership.suite.me),
    async members() {
      await membership.refresh();
      return membership.chain.members;
    },
    appointments: (key) => membership.chain.appointments(key),
    sign: (purpose, message) => membership.suite.sign(statement(purpose, message)),
    verify: (key, purpose, message, signature) =>
      membership.suite.verify(key, statement(purpose, message), signature),
    encrypt: (text) => encryptFile(text, membership.chain.members, membership.suite),
  };
}
