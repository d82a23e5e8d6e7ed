import type { Address } from "../model/address.ts";
import { byAddress, ensure } from "../model/collections.ts";
import { sha256 } from "../model/digest.ts";
import { OBJECTION_FORMAT } from "../model/format.ts";
import type { BaseRecord } from "../model/record.ts";
import { mapLimited } from "../model/schedule.ts";
import type { Timestamp } from "../model/time.ts";
import { INDEX, SHARDS } from "../ports/keys.ts";
import type { Head } from "../ports/sealer.ts";
import { unlessOvertaken, type Store, type Version } from "../ports/store.ts";
import type { Followed } from "./floors.ts";
import { packIndex, unpackIndex, withPreamble, withoutPreamble } from "./index-format.ts";
import type { Objection } from "./objections.ts";
import type { Versioned } from "./objects.ts";

export type Entry = Versioned<BaseRecord>;

/** The records of a range of addresses. It is named by its hash, and so never changes. */
export interface Shard {
  readonly hash: string;
  readonly first: Address;
  readonly last: Address;
}

/** A change may lie in every shard, so there are five until they are large. From then on one change reads little. */
export const shardSize = (records: number): number =>
  Math.ceil(Math.max(Math.min(records / 5, 2000), records / 128, 1));

/** A transaction that may have written more than the log says. */
export interface Open {
  readonly txn: string;
  readonly addresses: readonly Address[];
  readonly since: Timestamp;
}

/** What the index of a large state says of itself. */
export interface Catalog {
  /** The index has every write that the log names up to here, except those of the `open` transactions. */
  readonly head: Head;
  readonly open: readonly Open[];
  /** The transactions that never said what they wrote, and can write no more. */
  readonly spent: readonly string[];
  readonly objections?: readonly Objection[];
  readonly followed?: Followed;
  readonly shards: readonly Shard[];
  /** When the shards were made: the log's length, the size of the front, and the last entry that had declared anything. */
  readonly made: { readonly sequence: number; readonly front: number; readonly declared: number };
}

/** Its entries come before those of the shards. A small state has all of its entries here, and no catalog. */
export interface Front {
  readonly entries: readonly Entry[];
  readonly catalog?: Catalog;
}

/** Unpacked shards, by hash. A program that opens one state again and again keeps them from run to run. */
export type KeptShards = Map<string, readonly Entry[]>;

/** The packed copy of the records, as the store has it. What is damaged reads as absent. */
export class StoredIndex {
  #front: Promise<Front & { readonly version: Version | "absent" }> | undefined;
  readonly #shards = new Map<string, Promise<readonly Entry[]>>();

  constructor(
    private readonly store: Store,
    private readonly kept?: KeptShards,
  ) {}

  front(): Promise<Front> {
    return this.#read();
  }

  /** Undefined unless all of them are sound. */
  async entriesIn(shards: readonly Shard[]): Promise<Entry[] | undefined> {
    const all = await mapLimited(shards, ({ hash }) => ensure(this.#shards, hash, () => this.#fetch(hash)));
    return all.every(({ length }) => length > 0) ? all.flat() : undefined;
  }

  /** Those of the shards that this run has read. */
  async entriesAtHand(): Promise<Entry[]> {
    return (await Promise.all(this.#shards.values())).flat();
  }

  /** False if another run has written it since it was read. */
  async writeFront({ entries, catalog }: Front): Promise<boolean> {
    const format = catalog?.objections && OBJECTION_FORMAT;
    const body = catalog ? withPreamble(catalog, packIndex(entries), format) : packIndex(entries);
    const version = await unlessOvertaken(this.store.put(INDEX, body, (await this.#read()).version));
    this.#front = version && Promise.resolve({ entries, catalog, version });
    return version !== undefined;
  }

  async writeShards(entries: readonly Entry[], size: number): Promise<Shard[]> {
    const sorted = entries.toSorted((a, b) => byAddress(a.data, b.data));
    const standing = new Map((await this.store.list(SHARDS)).map(({ key, version }) => [key, version]));
    const shards: Shard[] = [];
    for (let start = 0; start < sorted.length; start += size) {
      const part = sorted.slice(start, start + size);
      const body = packIndex(part);
      const [hash, first, last] = [sha256(body), part[0], part.at(-1)] as [string, Entry, Entry];
      const version = standing.get(SHARDS + hash);
      if (!version || !(await this.#shards.get(hash))?.length)
        await unlessOvertaken(this.store.put(SHARDS + hash, body, version ?? "absent"));
      this.#shards.set(hash, Promise.resolve(part));
      shards.push({ hash, first: first.data.address, last: last.data.address });
    }
    return shards;
  }

  /** A run that still goes by one of the others finds it missing, and lists the records. */
  async keepOnly(shards: readonly Shard[]): Promise<void> {
    const kept = new Set(shards.map(({ hash }) => hash));
    for (const hash of this.#shards.keys()) if (!kept.has(hash)) this.#shards.delete(hash);
    const others = (await this.store.list(SHARDS)).filter(({ key }) => !kept.has(key.slice(SHARDS.length)));
    await mapLimited(others, ({ key, version }) => unlessOvertaken(this.store.delete(key, version)));
  }

  #read() {
    return (this.#front ??= this.store.get(INDEX).then((found) => {
      if (!found) return { entries: [], version: "absent" as const };
      const { preamble, rest } = withoutPreamble(found.body);
      const catalog = preamble as Catalog | undefined;
      for (const hash of this.kept?.keys() ?? [])
        if (!catalog?.shards.some((shard) => shard.hash === hash)) this.kept?.delete(hash);
      return { entries: unpackIndex(rest), catalog, version: found.version };
    }));
  }

  async #fetch(hash: string): Promise<readonly Entry[]> {
    const kept = this.kept?.get(hash);
    if (kept) return kept;
    const found = await this.store.get(SHARDS + hash);
    if (!found || sha256(found.body) !== hash) return [];
    const entries = unpackIndex(found.body);
    this.kept?.set(hash, entries);
    return entries;
  }
}
