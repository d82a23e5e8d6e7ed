import type { Address } from "../model/address.ts";
import { ascending } from "../model/collections.ts";
import { PravoError } from "../model/diagnostics.ts";
import { digestOf, sha256 } from "../model/digest.ts";
import { DAY } from "../model/duration.ts";
import { lastDeclaredIn, type BaseRecord, type ResourceRecord } from "../model/record.ts";
import { mapLimited } from "../model/schedule.ts";
import type { Timestamp } from "../model/time.ts";
import { claimKey, CLAIMS, EFFECTS, logKey, outputKey, resourceKey, RESOURCES } from "../ports/keys.ts";
import type { Runtime } from "../ports/runtime.ts";
import type { Head, Seal } from "../ports/sealer.ts";
import type { Range } from "../ports/spec.ts";
import { floorsOf, withPinsOf } from "./floors.ts";
import type { Position } from "./log-check.ts";
import { headOf, LOG_ENTRY, type LogEntry, type LoggedRecord } from "./log.ts";
import { objectionsAfter, type Objections } from "./objections.ts";
import type { Fetched, Objects } from "./objects.ts";
import type { RecordIndex } from "./record-index.ts";
import { outputRecords, readRecord, resourceRecords, type RecordKind } from "./records.ts";
import type { Catalog, Entry, StoredIndex } from "./stored-index.ts";

/** With more records to fetch than this, a listing is cheaper: it shows which of them have changed at all. */
const MOST_FETCHED = 500;
/** After so many new entries in the front, or in the log, the records are listed and the shards made anew. */
const RENEWAL = { front: 500, log: 200 };

interface Needs {
  readonly objects: Objects;
  readonly index: RecordIndex;
  readonly runtime: Runtime;
  readonly seal?: Seal;
  now(): Timestamp;
}

/** A record that the index may have out of date. */
interface Due {
  readonly address: Address;
  readonly logged?: LoggedRecord & { readonly txn: string };
}

const resourceIn = (entry: Entry | undefined) =>
  (entry?.data as Partial<ResourceRecord> | undefined)?.resource;
const holdsSecret = (entry: Entry | undefined) => Boolean(resourceIn(entry)?.sensitive.length);

/**
 * Reads a large state with no listing. Every write to a record follows a `begin` that names it, so the index and the
 * log after it tell which records to fetch. The feed judges nothing: at anything unexpected it gives up, and the
 * listing that takes its place finds the fault, if there is one.
 */
export class Feed {
  #catalog: Catalog | undefined;
  /** By key. */
  #front = new Map<string, Entry>();
  /** What the store's index was when this run took it up. Undefined once the feed goes by a listing of its own. */
  #stored: Catalog | undefined;
  #hasStarted = false;
  /** It has given up, and no listing has been made since. */
  #isLost = false;
  #turn: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly state: Needs,
    private readonly index: StoredIndex,
  ) {}

  get isOn(): boolean {
    return this.#catalog !== undefined && !this.#isLost;
  }

  /** An entry that the log certainly has, and that was its last when the feed looked. */
  get head(): Head | undefined {
    return this.#stored && this.#catalog?.head;
  }

  /** As of the latest look. Undefined unless the feed is on. */
  get objections(): Objections | undefined {
    const { head, objections = [] } = this.#catalog ?? {};
    return this.isOn ? { head, objections } : undefined;
  }

  /** How the records stand. Each one that is not in `front` is as it was whenever `shards` was the same. */
  get standing() {
    const { shards = [], open = [], made } = this.#catalog ?? {};
    const front = [...this.#front.values()];
    const declared = Math.max(made?.declared ?? 0, lastDeclaredIn(front));
    const unfinished = open.flatMap(({ addresses }) => addresses);
    return { shards: this.#stored && digestOf(shards), front, unfinished, declared };
  }

  /** Takes in what has been written since, and fetches the records at `used` whatever the log says. False if it gives up. */
  catchUp(used: readonly Address[] = []): Promise<boolean> {
    const turn = this.#turn.then(() => this.#catchUp(used));
    this.#turn = turn.catch(() => undefined);
    return turn;
  }

  /** The front, and of the shards all, or what lies in `ranges`. Undefined if one of them is lost. */
  async entries(ranges?: readonly Range[]): Promise<Entry[] | undefined> {
    const [front, { shards = [] } = {}] = [this.#front, this.#catalog];
    const wanted = shards.filter(
      ({ first, last }) => ranges?.some(([from, to]) => from <= last && first <= to) ?? true,
    );
    const base = await this.index.entriesIn(wanted);
    const isWanted = ranges ? coveredBy(ranges) : () => true;
    const all = base && [
      ...base.filter(({ key, data }) => isWanted(data.address) && !front.has(key)),
      ...front.values(),
    ];
    // As a listing gives them, so that nothing that goes through the records can tell the two apart.
    return all?.sort((a, b) => ascending(a.key, b.key));
  }

  /** Goes on from a listing that was made after the log stood at `position`. */
  restart({ head, open, objections, followed }: Position, entries: readonly Entry[]): void {
    const { open: known = [], spent = [] } = this.#catalog ?? {};
    const sinceOf = (txn: string) => known.find((each) => each.txn === txn)?.since ?? this.state.now();
    [this.#hasStarted, this.#isLost, this.#stored] = [true, false, undefined];
    this.#front = new Map(entries.map((entry) => [entry.key, entry]));
    this.#catalog = head && {
      head,
      open: [...open]
        .filter(([txn]) => !spent.includes(txn))
        .map(([txn, addresses]) => ({ txn, addresses, since: sinceOf(txn) })),
      spent,
      objections,
      followed,
      shards: [],
      made: { sequence: head.sequence, front: entries.length, declared: 0 },
    };
  }

  /** Whether the shards are too far behind, or show a value that has become a secret since. */
  async needsRenewal(): Promise<boolean> {
    if (!this.#catalog || !this.#stored) return false;
    const { head, made } = this.#catalog;
    if (this.#front.size > made.front + RENEWAL.front || head.sequence > made.sequence + RENEWAL.log)
      return true;
    return (await this.index.entriesAtHand()).some(({ key }) => holdsSecret(this.#front.get(key)));
  }

  /** Writes the front, and after a listing the shards too. `effects` are only carried along. */
  async pack(effects: readonly Entry[], shardSize: (records: number) => number): Promise<void> {
    if (!this.#catalog || this.#isLost) return;
    const isListed = !this.#stored;
    if (!isListed && (await this.index.front()).catalog !== this.#stored) return;
    let [catalog, front] = [await this.#withoutSpent(this.#catalog), this.#front];
    if (catalog.head.hash === this.#stored?.head.hash && catalog.open.length === this.#stored.open.length)
      return;

    if (isListed) {
      const all = [...front.values()];
      front = new Map(all.filter((entry) => this.#isWatched(entry)).map((entry) => [entry.key, entry]));
      const rest = all.filter(({ key }) => !front.has(key));
      const made = { sequence: catalog.head.sequence, front: front.size, declared: lastDeclaredIn(rest) };
      catalog = { ...catalog, made, shards: await this.index.writeShards(rest, shardSize(rest.length)) };
    }
    if (!(await this.index.writeFront({ entries: [...front.values(), ...effects], catalog }))) return;
    [this.#stored, this.#catalog, this.#front] = [catalog, catalog, front];
    if (isListed) await this.index.keepOnly(catalog.shards);
  }

  /** What every run must see, whatever it is about: a secret to mask, a call in doubt, or half a move. */
  #isWatched(entry: Entry): boolean {
    if (!entry.key.startsWith(RESOURCES)) return true;
    const { resource, intent, interrupted, formerly = [] } = entry.data as ResourceRecord;
    const stampAt = (address: Address) =>
      (this.#front.get(resourceKey(address))?.data as ResourceRecord | undefined)?.stamp;
    return (
      holdsSecret(entry) ||
      (intent ?? interrupted ?? resource?.deposed) !== undefined ||
      formerly.some(({ address, stamp }) => stampAt(address) === stamp)
    );
  }

  /** A day without a claim is past any write that was on its way. A holder that wakes later calls no provider. */
  async #withoutSpent(catalog: Catalog): Promise<Catalog> {
    const old = catalog.open.filter(({ since }) => this.state.runtime.now() - Date.parse(since) > DAY);
    if (old.length === 0) return catalog;
    const claims = new Set((await this.state.objects.list(CLAIMS)).map(({ key }) => key));
    const spent = old.map(({ txn }) => txn).filter((txn) => !claims.has(claimKey(txn)));
    const open = catalog.open.filter(({ txn }) => !spent.includes(txn));
    return { ...catalog, open, spent: [...catalog.spent, ...spent] };
  }

  async #catchUp(used: readonly Address[]): Promise<boolean> {
    const isFirst = !this.#hasStarted;
    if (isFirst) await this.#start();
    const before = this.#isLost ? undefined : this.#catalog;
    const news = before && (await this.#entriesAfter(before, isFirst).catch(unlessBadState));
    if (!before || !news) return this.#giveUp();

    const open = new Map(before.open.map((each) => [each.txn, each]));
    const due = new Map<string, Due>();
    for (const { txn, time, addresses, records = [] } of news.map(({ data }) => data)) {
      if (addresses?.length === 0) open.delete(txn);
      else if (addresses) open.set(txn, { txn, addresses, since: time });
      for (const record of records)
        if (
          record.counter >
          (due.get(record.key)?.logged?.counter ?? this.#front.get(record.key)?.data.counter ?? 0)
        )
          due.set(record.key, { address: record.address, logged: { ...record, txn } });
    }

    const front = new Map(this.#front);
    for (const [key, { logged }] of due) {
      // This run's own writes.
      const known = this.state.index.known(key);
      if (!known || known.data.counter !== logged?.counter || known.data.txn !== logged.txn) continue;
      front.set(key, known);
      due.delete(key);
    }
    const doubt = (key: string, address: Address) => due.has(key) || due.set(key, { address });
    const allowed = new Map([...open].map(([txn, { addresses }]) => [txn, new Set(addresses)]));
    for (const address of [...open.values()].flatMap(({ addresses }) => addresses)) {
      doubt(resourceKey(address), address);
      doubt(outputKey(address), address);
      if (due.size > MOST_FETCHED) return this.#giveUp();
    }
    for (const { key, data } of front.values()) if ((data as ResourceRecord).intent) doubt(key, data.address);
    for (const address of used) doubt(resourceKey(address), address);
    if (due.size > MOST_FETCHED || !(await this.#fetch(due, front, allowed))) return this.#giveUp();

    // A listing has overtaken this.
    if (this.#catalog !== before) return this.#catchUp(used);
    const last = news.at(-1);
    this.#front = front;
    const objections = objectionsAfter(before.objections, news);
    this.#catalog = {
      ...before,
      head: last ? headOf(last) : before.head,
      open: [...open.values()],
      objections,
      followed: withPinsOf(this.state.seal?.memory, before.followed),
    };
    this.state.seal?.memory.remember(this.#catalog.head);
    return true;
  }

  async #start(): Promise<void> {
    const { entries, catalog } = await this.index.front();
    this.#hasStarted = true;
    this.#stored = this.#catalog = catalog;
    if (catalog)
      this.#front = new Map(
        entries.filter(({ key }) => !key.startsWith(EFFECTS)).map((each) => [each.key, each]),
      );
  }

  #giveUp(): false {
    this.#stored = undefined;
    this.#isLost = true;
    return false;
  }

  /**
   * Undefined unless they are one chain with `head`. The first time, that chain must also hold `head` itself, and
   * the entries that this client has seen last or has pinned.
   */
  async #entriesAfter(
    { head, followed }: Catalog,
    isFirst: boolean,
  ): Promise<Fetched<LogEntry>[] | undefined> {
    const needed = [head, ...(isFirst ? floorsOf(this.state.seal?.memory, followed) : [])];
    const start = isFirst ? Math.min(...needed.map(({ sequence }) => sequence)) : head.sequence + 1;
    const entries: Fetched<LogEntry>[] = [];
    const hashes = new Map(isFirst ? [] : [[head.sequence, head.hash]]);
    for (let sequence = start; ; sequence++) {
      const entry = await this.state.objects.read(LOG_ENTRY, logKey(sequence));
      if (!entry) break;
      const { previous } = entry.data;
      if (entry.data.sequence !== sequence || previous !== (hashes.get(sequence - 1) ?? previous))
        return undefined;
      hashes.set(sequence, sha256(entry.body));
      if (sequence > head.sequence) entries.push(entry);
    }
    return needed.every(({ sequence, hash }) => hashes.get(sequence) === hash) ? entries : undefined;
  }

  /** Puts them into `front`. False unless each is the write that was expected, or a later one of an open transaction. */
  async #fetch(
    due: ReadonlyMap<string, Due>,
    front: Map<string, Entry>,
    allowed: ReadonlyMap<string, ReadonlySet<Address>>,
  ): Promise<boolean> {
    const unlisted = [...due].filter(
      ([key, { logged }]) => !logged && !front.has(key) && key.startsWith(RESOURCES),
    );
    const base =
      unlisted.length > 0 ? await this.entries(unlisted.map(([, { address }]) => [address, address])) : [];
    if (!base) return false;
    const indexed = new Map(base.filter(({ key }) => due.has(key)).map((entry) => [entry.key, entry]));

    const isSound = async ([key, { address, logged }]: [string, Due]) => {
      const kind = (key.startsWith(RESOURCES) ? resourceRecords : outputRecords) as RecordKind<BaseRecord>;
      const found = await readRecord(this.state.objects, kind, key);
      const known = front.get(key) ?? indexed.get(key);
      const expected = logged?.counter ?? known?.data.counter ?? 0;
      if (!found) return expected === 0;
      const { counter, txn } = found.data;
      if (counter === expected && !logged) return found.version === known?.version;
      front.set(key, this.state.index.remember(found));
      if (counter === expected) return sha256(found.body) === logged?.hash;
      return counter > expected && allowed.get(txn)?.has(address) === true;
    };
    // Outputs come before records, which then hold whatever they were computed from.
    for (const isResource of [false, true]) {
      const group = [...due].filter(([key]) => key.startsWith(RESOURCES) === isResource);
      if (!(await mapLimited(group, isSound)).every(Boolean)) return false;
    }
    return true;
  }
}

/** Gives a test, which must be asked of addresses in ascending order. */
function coveredBy(ranges: readonly Range[]): (address: Address) => boolean {
  const ahead = ranges.toSorted(([a], [b]) => ascending(b, a));
  return (address) => {
    while ((ahead.at(-1)?.[1] ?? address) < address) ahead.pop();
    const next = ahead.at(-1);
    return next !== undefined && next[0] <= address;
  };
}

function unlessBadState(error: unknown): undefined {
  if (error instanceof PravoError && error.failure === "bad-state") return undefined;
  throw error;
}
