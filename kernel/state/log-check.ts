import type { Address } from "../model/address.ts";
import { PravoError } from "../model/diagnostics.ts";
import { sha256 } from "../model/digest.ts";
import { FORMAT, OBJECTION_FORMAT } from "../model/format.ts";
import type { BaseRecord } from "../model/record.ts";
import { mapLimited } from "../model/schedule.ts";
import { LOG_CHECK, LOG, logKey } from "../ports/keys.ts";
import type { Head, LogMemory } from "../ports/sealer.ts";
import { unlessOvertaken, type Version } from "../ports/store.ts";
import { FAULTS, forgotten, type Fault } from "./faults.ts";
import { floorsOf, withPinsOf, type Floor, type Followed } from "./floors.ts";
import { LOG_ENTRY, type LogEntry } from "./log.ts";
import { objectionsAfter, type Objection, type Objections } from "./objections.ts";
import { unlessDamaged, type Fetched, type Objects, type Versioned } from "./objects.ts";

const MOST_FAULTS = 20;

const RESTORE =
  '"pravo state verify" lists all that is wrong. Restore it from a backup, as with "pravo state push".';
const GIVE_UP =
  'With no backup, give up a missing record with "pravo state rm ADDR", and then import its object.';

type Written = readonly [counter: number, txn: string, hash: string];

export interface Position {
  readonly head: Head | undefined;
  /** For each transaction, the addresses at which it may have written more than the log says. */
  readonly open: ReadonlyMap<string, readonly Address[]>;
  readonly objections?: readonly Objection[];
  readonly followed?: Followed;
}

/** What the log, up to `head`, says of the records. */
interface Account extends Position {
  /** The highest write of each. */
  readonly records: ReadonlyMap<string, Written>;
}

interface Packed {
  readonly head: Head;
  readonly records: [string, Written][];
  readonly open: [string, Address[]][];
  readonly objections?: readonly Objection[];
  readonly followed?: Followed;
}

const BLANK: Account = { head: undefined, records: new Map(), open: new Map() };

const byKey = (entries: readonly Fetched<LogEntry>[]) => new Map(entries.map((entry) => [entry.key, entry]));

/**
 * Holds the records to the log, which alone shows that one is missing or not the latest. A packed account spares
 * reading the whole log, and counts only if the log still has the entry that it ends with. Anyone can rewrite the
 * log of an unsealed state, so there it is taken as far as it goes, and only a loss of records is a fault.
 */
export class LogCheck {
  #account = BLANK;
  #loaded: Promise<void> | undefined;
  #packed: Version | "absent" = "absent";
  #packedHead: Head | undefined;
  /** Of a packed account that has not been compared with the log yet. */
  #unconfirmed: Head | undefined;

  constructor(
    private readonly objects: Objects,
    /** Undefined in a state that is not sealed. */
    private readonly memory: LogMemory | undefined,
  ) {}

  /** The log's signature then covers the record. */
  vouchesFor(key: string, body: Uint8Array): boolean {
    const written = this.#account.records.get(key);
    return written?.[2] === sha256(body);
  }

  /** Gives what `read` does, unless a record is missing, old or unaccounted for. Safe while others apply. */
  async check<T extends readonly (readonly Versioned<BaseRecord>[])[]>(
    read: () => Promise<T>,
  ): Promise<{ groups: T; before: Position }> {
    const before = await this.#advance();
    const groups = await read();

    const faults: Fault[] = [];
    const unlogged: Versioned<BaseRecord>[] = [];
    const missing = new Set(before.records.keys());
    for (const record of groups.flat()) {
      const { key, data } = record;
      const [counter = 0, txn] = before.records.get(key) ?? [];
      missing.delete(key);
      if (data.counter < counter) faults.push([key, FAULTS.older(data.counter, counter)]);
      else if (!this.memory) continue;
      else if (data.counter > counter) unlogged.push(record);
      else if (data.txn !== txn) faults.push([key, FAULTS.edited]);
    }
    for (const key of missing) faults.push([key, FAULTS.missing]);
    if (unlogged.length > 0) faults.push(...(await this.#unexplained(unlogged, before)));

    if (faults.length > 0 && (await this.#dropIfFalse())) return this.check(read);
    if (faults.length > 0) throw this.#tampered(faults, missing.size > 0 ? `${RESTORE} ${GIVE_UP}` : RESTORE);
    if (before.head) this.memory?.remember(before.head);
    return { groups, before };
  }

  get isUsed(): boolean {
    return this.#loaded !== undefined;
  }

  /** False if what it has said of the log so far came from another log's account. */
  async confirm(): Promise<boolean> {
    return !(await this.#dropIfFalse());
  }

  /** As of the latest check, if there was one. */
  async objections(): Promise<Objections> {
    await (this.#loaded ??= this.#load());
    await this.#dropIfFalse();
    const { head, objections = [] } = this.#account;
    return { head, objections };
  }

  /** For each key that the log has, the number of its latest write. */
  async counters(): Promise<Map<string, number>> {
    const { records } = await this.#confirmed();
    return new Map(Array.from(records, ([key, [counter]]) => [key, counter]));
  }

  /** For the end of a run that wrote. */
  async close(mayPack: boolean, hasClaimed: boolean): Promise<void> {
    if (!this.memory && !hasClaimed && this.#account.head?.hash === this.#packedHead?.hash) return;
    const { head, records, open, objections, followed } = await this.#confirmed();
    if (!head) return;
    this.memory?.remember(head);

    if (!mayPack || head.hash === this.#packedHead?.hash) return;
    const packed = { head, records: [...records], open: [...open], objections, followed };
    const format = objections ? OBJECTION_FORMAT : FORMAT;
    const text = JSON.stringify({ format, ...packed, sum: sha256(JSON.stringify(packed)) });
    await unlessOvertaken(this.objects.store.put(LOG_CHECK, new TextEncoder().encode(text), this.#packed));
  }

  /** A record's `begin` is in the log that is read after it. */
  async #unexplained(records: readonly Versioned<BaseRecord>[], before: Account): Promise<Fault[]> {
    const allowed = new Map([...before.open].map(([txn, addresses]) => [txn, new Set(addresses)]));
    for (const { data } of await this.#entriesAfter(before.head))
      if (data.kind === "begin") allowed.set(data.txn, new Set(data.addresses));
    return records
      .filter(({ data }) => !allowed.get(data.txn)?.has(data.address))
      .map(({ key }) => [key, FAULTS.unlogged]);
  }

  async #confirmed(): Promise<Account> {
    const account = await this.#advance();
    return (await this.#dropIfFalse()) ? this.#account : account;
  }

  /** True if the packed account was not this log's, and the log has been read in its place. */
  async #dropIfFalse(): Promise<boolean> {
    const head = this.#unconfirmed;
    const isFalse = head !== undefined && !(await this.#isInLog(head));
    if (isFalse) this.#enter(BLANK, await this.#allEntries());
    this.#unconfirmed = undefined;
    return isFalse;
  }

  async #isInLog({ sequence, hash }: Head): Promise<boolean> {
    const entry = await this.objects.store.get(logKey(sequence));
    return entry !== undefined && sha256(entry.body) === hash;
  }

  async #advance(): Promise<Account> {
    const isFirst = !this.#loaded;
    await (this.#loaded ??= this.#load());
    const known = this.#account;
    return isFirst ? known : this.#enter(known, await this.#entriesAfter(known.head));
  }

  async #load(): Promise<void> {
    const packed = await this.#unpack();
    this.#packedHead = packed.head;
    const entries = packed.head ? await this.#entriesAfter(packed.head) : await this.#allEntries();
    const { head } = this.#enter(packed, entries);

    const atHand = byKey(entries);
    for (const floor of floorsOf(this.memory, packed.followed)) {
      if (floor.hash !== head?.hash && floor.hash !== packed.head?.hash)
        await this.#requireDescent(floor, head, atHand);
    }
    this.#account = { ...this.#account, followed: withPinsOf(this.memory, packed.followed) };
  }

  /** That the log still has the entry `seen` is not enough: `head` may be before a gap, or on another branch. */
  async #requireDescent(seen: Floor, head: Head | undefined, atHand: Map<string, Fetched<LogEntry>>) {
    const last = head?.sequence ?? 0;
    const span = Array.from({ length: Math.max(last - seen.sequence, 0) + 1 }, (_, i) => ({
      key: logKey(seen.sequence + i),
    }));
    const unread = span.filter(({ key }) => !atHand.has(key));
    for (const entry of await this.objects.readEach(LOG_ENTRY, unread)) atHand.set(entry.key, entry);

    const fault = forgotten(seen, atHand.get(logKey(seen.sequence)));
    if (fault) throw this.#tampered([fault], seen.howToForget);
    const since = await this.#entriesAfter(seen, atHand);
    if (since.some(({ body }) => sha256(body) === head?.hash)) return;
    throw this.#tampered([[logKey(Math.min(last, seen.sequence + since.length) + 1), "is missing"]]);
  }

  async #unpack(): Promise<Account> {
    const found = await this.objects.store.get(LOG_CHECK);
    this.#packed = found?.version ?? "absent";
    const packed = found && unpacked(found.body);
    if (!packed) return BLANK;
    const { head, records, open, objections, followed } = packed;

    // That entry may be large. Unsealed, it is fetched only before the account faults a record, or is written.
    if (!this.memory) this.#unconfirmed = head;
    else if (!(await this.#isInLog(head))) return BLANK;
    return { head, records: new Map(records), open: new Map(open), objections, followed };
  }

  async #allEntries(): Promise<Fetched<LogEntry>[]> {
    const found = await mapLimited(await this.objects.list(LOG), ({ key }) => this.#entry(key));
    const listed = found.filter((entry) => entry !== undefined);
    if (!this.memory) return listed;
    const entries = await this.#entriesAfter(undefined, byKey(listed));
    if (entries.length < listed.length) throw this.#tampered([[logKey(entries.length + 1), "is missing"]]);
    return entries;
  }

  /** Asks for one entry after another, since listing a long log would cost more. */
  async #entriesAfter(head: Head | undefined, atHand?: ReadonlyMap<string, Fetched<LogEntry>>) {
    const entries: Fetched<LogEntry>[] = [];
    let { sequence, hash }: Partial<Head> = head ?? {};
    for (sequence ??= 0; ; sequence++) {
      const key = logKey(sequence + 1);
      const entry = atHand?.get(key) ?? (await this.#entry(key));
      if (!entry) return entries;
      if (this.memory && entry.data.previous !== (hash ?? null))
        throw this.#tampered([[logKey(sequence), FAULTS.notFollowedBy(key)]]);
      entries.push(entry);
      hash = sha256(entry.body);
    }
  }

  #entry(key: string): Promise<Fetched<LogEntry> | undefined> {
    const reading = this.objects.read(LOG_ENTRY, key);
    return this.memory ? reading : unlessDamaged(reading);
  }

  #enter(known: Account, entries: readonly Fetched<LogEntry>[]): Account {
    const last = entries.at(-1);
    if (!last) return (this.#account = known);

    const [records, open] = [new Map(known.records), new Map(known.open)];
    for (const { data } of entries) {
      if (data.addresses?.length === 0) open.delete(data.txn);
      else if (data.addresses) open.set(data.txn, data.addresses);
      for (const { key, counter, hash } of data.records ?? [])
        if (counter > (records.get(key)?.[0] ?? 0)) records.set(key, [counter, data.txn, hash]);
    }
    return (this.#account = {
      head: { sequence: last.data.sequence, hash: sha256(last.body) },
      records,
      open,
      objections: objectionsAfter(known.objections, entries),
      followed: known.followed,
    });
  }

  #tampered(faults: readonly Fault[], next = RESTORE): PravoError {
    const { location } = this.objects.store;
    const all = faults
      .slice(0, MOST_FAULTS)
      .map(([key, fault]) => ({ summary: `${key} in ${location} ${fault}` }));
    return new PravoError(
      "bad-state",
      all.map((fault, i) => (i === all.length - 1 ? { ...fault, next } : fault)),
    );
  }
}

/** Undefined for a cache that is damaged, or of another format. */
function unpacked(body: Uint8Array): Packed | undefined {
  try {
    const { format, sum, ...packed } = JSON.parse(new TextDecoder().decode(body)) as Packed &
      Record<string, unknown>;
    const isKnown = format === FORMAT || format === OBJECTION_FORMAT;
    return isKnown && sum === sha256(JSON.stringify(packed)) ? packed : undefined;
  } catch {
    return undefined;
  }
}
