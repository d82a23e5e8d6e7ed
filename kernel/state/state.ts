import type { Address } from "../model/address.ts";
import { PravoError } from "../model/diagnostics.ts";
import { FormatError } from "../model/format.ts";
import { markedOf, type OutputRecord, type ResourceRecord } from "../model/record.ts";
import type { Redactor } from "../model/secrets/redactor.ts";
import { timestamp, type Timestamp } from "../model/time.ts";
import type { Runtime } from "../ports/runtime.ts";
import type { Head, Seal } from "../ports/sealer.ts";
import type { Range } from "../ports/spec.ts";
import type { StateAccess, Store } from "../ports/store.ts";
import { holds } from "../ports/trust.ts";
import { confined, within } from "./confined.ts";
import { Custodian, type CustodianNeeds } from "./custodian.ts";
import { effectRecords, type Effects } from "./effects.ts";
import { Feed } from "./feed.ts";
import { EFFECTS, LOG, MARKS, META, OUTPUTS, RESOURCES } from "../ports/keys.ts";
import { LogCheck } from "./log-check.ts";
import { DRIFT_MARK, type DriftMark } from "./marks.ts";
import { MetaFile, unfinishedCopy, type Meta } from "./meta.ts";
import type { Objections } from "./objections.ts";
import { Objects, type Fetched, type Versioned } from "./objects.ts";
import { withOldEchoes } from "./old-echoes.ts";
import { requireConditionalWrites } from "./probe.ts";
import { RecordIndex } from "./record-index.ts";
import { outputRecords, resourceRecords } from "./records.ts";
import { Rulebook } from "./rulebook.ts";
import { SettledCache } from "./settled.ts";
import { Snapshot, type Beyond } from "./snapshot.ts";
import { shardSize, StoredIndex, type Entry, type KeptShards } from "./stored-index.ts";

/** Up to here one request lists the records, which is as cheap as the feed, and sees more. */
const LARGE_STATE = 1000;
const NOWHERE = { head: undefined, open: new Map() };

export interface Reading {
  /** Lists and checks every record, however many there are. */
  readonly isThorough?: boolean;
  /** The records that the run will write or rely on. In a large state they are fetched, whatever the index has. */
  readonly used?: readonly Address[];
  /** It may leave out the records beyond these, but for those with a secret and those written during this run. */
  readonly ranges?: readonly Range[];
}

/** How a large state stands, before any shard of its index is read. */
export interface Glance {
  /** Each record that is not in `front` is as it was whenever this was the same. */
  readonly shards: string;
  /** With the outputs and the side effects. */
  readonly front: readonly Entry[];
  readonly marked: readonly Address[];
  /** Undefined if a shard is lost. */
  snapshot(ranges?: readonly Range[]): Promise<Snapshot | undefined>;
}

/** What is kept beside the records. */
type Beside = readonly [Fetched<Meta> | undefined, Versioned<DriftMark>[], Versioned<Effects>[]];

/** One state: its documents, and the records read so far. */
export class State {
  readonly store: Store;
  readonly objects: Objects;
  readonly rulebook: Rulebook;
  readonly metaFile: MetaFile;
  readonly index: RecordIndex;
  readonly settled: SettledCache;
  readonly access: StateAccess;
  /** Only in the own state of a root that another tool may keep a state of. */
  readonly custodian: Custodian | undefined;
  /** A local folder for results that the store would not take. */
  readonly rescue: Objects | undefined;
  /** In a sealed state, where that folder has the results from before the sealing. */
  readonly earlierRescue: Objects | undefined;
  /** This run has asked for a claim or objected to a plan, and so may have added to the log. */
  hasClaimed = false;
  readonly #logCheck: LogCheck;
  readonly #feed: Feed;
  #isPacked = false;
  #writable: Promise<string> | undefined;

  constructor(
    opened: Store,
    rescue: Store | undefined,
    readonly runtime: Runtime,
    readonly redactor: Redactor,
    readonly seal?: Seal,
    custody?: CustodianNeeds,
    /** Whether its plans can do with a part of the records. If not, they are best fetched in one piece. */
    private readonly isReadInParts = false,
    keptShards?: KeptShards,
  ) {
    this.metaFile = new MetaFile(new Objects(opened, runtime));
    this.rulebook = new Rulebook(seal?.rules ?? this.metaFile, opened.location);
    const store = (this.store = this.rulebook.guarding(opened));
    this.access = {
      location: store.location,
      isSealed: seal !== undefined,
      storage: (plugin) => confined(store, plugin),
      hasRecords: async () =>
        (await store.list(RESOURCES)).length > 0 || (await store.list(OUTPUTS)).length > 0,
    };
    this.custodian = custody && new Custodian(this.access, custody);
    this.objects = new Objects(store, runtime);
    const stored = new StoredIndex(store, keptShards);
    this.index = new RecordIndex(this.objects, stored);
    this.settled = new SettledCache(store, stored);
    this.#feed = new Feed(this, stored);
    const plain = rescue && new Objects(rescue, runtime);
    this.rescue = plain;
    this.#logCheck = new LogCheck(this.objects, seal?.memory);
    if (!seal) return;

    this.rescue = rescue && new Objects(seal.encrypting(within(rescue, `${seal.trust.lineage}/`)), runtime);
    this.earlierRescue = plain;
    seal.spare((key, body) => this.#logCheck.vouchesFor(key, body));
  }

  now(): Timestamp {
    return timestamp(this.runtime.now());
  }

  /** An entry that the log has, if one is known without asking. */
  get logHead(): Head | undefined {
    return this.#feed.head;
  }

  get largeFrom(): number {
    return this.runtime.largeState ?? LARGE_STATE;
  }

  meta(): Promise<Fetched<Meta> | undefined> {
    return this.metaFile.fetch();
  }

  /** Writes nothing. After the first call, it fetches only what changed. */
  async snapshot(reading: Reading = {}): Promise<Snapshot> {
    const standIn = this.custodian && (await this.custodian.standIn(this.#lineageIfAny));
    return standIn ? this.#withSecretsLearnt(standIn) : this.#recorded(reading);
  }

  /** Undefined unless the state is pravo's own, and can be read through its log. */
  async glance(): Promise<Glance | undefined> {
    if (await this.custodian?.foreign()) return undefined;
    const beside = await this.#beside();
    const { shards, front = [] } = (await this.#feed.catchUp()) ? this.#feed.standing : {};
    if (shards === undefined) return undefined;
    const [, marks, effects] = beside;
    return {
      shards,
      front: [...front, ...effects],
      marked: marks.map(({ data }) => data.address),
      snapshot: (ranges) => this.#fed(beside, ranges),
    };
  }

  readonly #lineageIfAny = async () => (await this.#metaOfWhole())?.data.lineage ?? null;

  async #metaOfWhole(): Promise<Fetched<Meta> | undefined> {
    const meta = await this.meta();
    if (meta?.data.isArriving) throw new PravoError("bad-state", unfinishedCopy(this.store.location));
    return meta;
  }

  async #recorded({ isThorough, used, ranges }: Reading): Promise<Snapshot> {
    this.#isPacked &&= !used;
    const beside = await this.#beside();
    const fed = !isThorough && (await this.#feed.catchUp(used)) ? await this.#fed(beside, ranges) : undefined;
    return fed ?? this.#snapshotOf(beside, await this.#listed());
  }

  /** It is read before the records, so that what has another stamp than its record is certainly the older. */
  #beside(): Promise<Beside> {
    return Promise.all([
      this.#metaOfWhole(),
      this.objects.readAll(DRIFT_MARK, MARKS),
      this.index.load(effectRecords),
    ]);
  }

  async #fed(beside: Beside, ranges?: readonly Range[]): Promise<Snapshot | undefined> {
    const entries = await this.#feed.entries(ranges);
    if (!entries || !ranges) return entries && this.#snapshotOf(beside, entries);

    const [meta, marks, effects] = beside;
    for (const { data } of effects) this.redactor.learn({ ...data, value: data.attributes }, data.address);
    const addresses = new Set(entries.map(({ data }) => data.address));
    const isAtHand = ({ data }: Versioned<{ address: Address }>) => addresses.has(data.address);
    const { declared, unfinished } = this.#feed.standing;
    const beyond = { ranges, declared, unfinished };
    return this.#snapshotOf([meta, marks.filter(isAtHand), effects.filter(isAtHand)], entries, beyond);
  }

  async #snapshotOf([known, marks, effects]: Beside, entries: readonly Entry[], beyond?: Beyond) {
    const { records, outputs } = withOldEchoes(...byKind(entries));
    const meta = known ?? (records.length > 0 || this.seal || beyond ? await this.#requireMeta() : undefined);
    const lineage = meta?.data.lineage ?? null;
    await this.rulebook.warnIfRetired();
    return this.#withSecretsLearnt(
      new Snapshot(lineage, records, outputs, marks, effects, undefined, undefined, beyond),
    );
  }

  #withSecretsLearnt(snapshot: Snapshot): Snapshot {
    for (const [address, resource] of snapshot.resources) {
      this.redactor.learn(markedOf(resource), address);
      for (const old of resource.deposed ?? []) this.redactor.learn(markedOf(old), address);
    }
    return snapshot;
  }

  async #listed(): Promise<Entry[]> {
    // Outputs come before records, which then hold whatever they were computed from.
    const load = async () =>
      [await this.index.load(outputRecords), await this.index.load(resourceRecords)] as const;
    const { groups, before } = await this.#logCheck.check(load);
    const entries = groups.flat();
    const isLarge = this.#feed.isOn || entries.length >= this.largeFrom;
    if (isLarge) this.#feed.restart((await this.#logCheck.confirm()) ? before : NOWHERE, entries);
    return entries;
  }

  /** The rejections and withdrawals, as of the latest snapshot. Like one, it reads only the end of the log. */
  async objections(): Promise<Objections> {
    return this.#feed.objections ?? this.#logCheck.objections();
  }

  /** For each record that the log has and the store lacks, the number of its latest write. */
  async lostRecords(): Promise<Map<string, number>> {
    const counters = await this.#logCheck.counters();
    for (const prefix of [RESOURCES, OUTPUTS])
      for (const { key } of await this.objects.list(prefix)) counters.delete(key);
    return counters;
  }

  /** Comes before any write: creates the state if it is new, refuses an unsafe store, and gives the lineage. */
  async prepareToWrite(): Promise<string> {
    if (this.custodian) await this.custodian.requireOwn();
    // This read fails if the state was sealed since the last call, where a write would leave plain text in it.
    if (this.#writable && !this.seal) await this.meta();
    const lineage = await this.lineage();
    await this.rulebook.requireWritable();
    return lineage;
  }

  /** In a large state it spares the probe: at worst, an unsafe store loses a time, and an object is read again. */
  async prepareToNoteReads(): Promise<void> {
    if (!this.logHead) await this.prepareToWrite();
    else if (!this.seal) await this.meta();
  }

  /** Asks nothing of the store after the first `prepareToWrite`. */
  lineage(): Promise<string> {
    return (this.#writable ??= this.#createAndProbe());
  }

  /** Rewrites the index if it is missing or out of date. It is only a cache, so a failure is none of the run's. */
  async refreshIndex(): Promise<void> {
    await this.#repack().catch(() => undefined);
  }

  /** Notes how far this run has taken the log. A failure loses nothing that the next run does not make up. */
  async close(): Promise<void> {
    if (!this.#writable) return;
    // A run that failed may have found the index wrong.
    if (this.hasClaimed && this.#feed.isOn && !this.#isPacked) await this.refreshIndex();
    if (this.#feed.isOn && !this.#logCheck.isUsed) return;
    await this.#logCheck
      .close(!this.seal || holds(this.seal.trust.me, "applier"), this.hasClaimed)
      .catch(() => undefined);
  }

  async #repack(): Promise<void> {
    const feed = this.#feed;
    if (!feed.isOn && this.index.size < this.largeFrom) return this.index.repack();
    if (!feed.isOn || !(await feed.catchUp()) || (await feed.needsRenewal())) await this.#listed();
    if (!feed.isOn) return this.index.repack();
    await feed.pack(this.index.knownUnder(EFFECTS), (records) =>
      this.isReadInParts ? shardSize(records) : Infinity,
    );
    this.#isPacked = true;
  }

  async #createAndProbe(): Promise<string> {
    let meta = await this.meta();
    const isEmpty = async (prefix: string) => (await this.objects.list(prefix)).length === 0;
    if (!meta && !this.seal && (await isEmpty(RESOURCES)) && (await isEmpty(LOG))) {
      const fresh = { lineage: this.runtime.randomId() + this.runtime.randomId(), created: this.now() };
      meta = await this.metaFile.update((current) => (current ? undefined : fresh));
    }
    meta ??= await this.#requireMeta();
    await this.rulebook.requireOpen("known");
    // The probe writes the very bytes that are there, which takes no role.
    const { raw = this.store } = this.seal ?? {};
    const { body } = (this.seal && (await raw.get(META))) ?? meta;
    await requireConditionalWrites(raw, META, body);
    return meta.data.lineage;
  }

  async #requireMeta(): Promise<Fetched<Meta>> {
    const meta = await this.meta();
    if (meta) return meta;
    throw this.objects.unreadable(
      META,
      new FormatError(`is missing, though the state ${this.seal ? "is sealed" : "holds records"}`),
    );
  }
}

function byKind(entries: readonly Entry[]) {
  const under = (prefix: string) => entries.filter(({ key }) => key.startsWith(prefix));
  return [
    under(RESOURCES) as Versioned<ResourceRecord>[],
    under(OUTPUTS) as Versioned<OutputRecord>[],
  ] as const;
}
