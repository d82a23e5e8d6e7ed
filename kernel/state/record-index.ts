import type { BaseRecord } from "../model/record.ts";
import { mapLimited } from "../model/schedule.ts";
import { INDEX } from "../ports/keys.ts";
import { unlessOvertaken, type Listed, type Version } from "../ports/store.ts";
import { packIndex, unpackIndex } from "./index-format.ts";
import type { Objects, Versioned } from "./objects.ts";
import { readRecord, type RecordKind } from "./records.ts";

/** Fetching this many records costs about as much as fetching the index. */
const WORTH_PACKING = 12;

/**
 * Serves records from memory or from the packed copy in the store, wherever the store's listing shows the
 * same version. The listing is the truth, so a missing, old or damaged index only costs time.
 */
export class RecordIndex {
  readonly #known = new Map<string, Versioned<BaseRecord>>();
  /** The keys at which the packed copy is out of date. */
  readonly #outdated = new Set<string>();
  #indexVersion: Promise<Version | "absent"> | undefined;

  constructor(private readonly objects: Objects) {}

  async load<T extends BaseRecord>(kind: RecordKind<T>): Promise<Versioned<T>[]> {
    const listed = await this.objects.list(kind.prefix);
    if (listed.length >= WORTH_PACKING) await this.#unpack();

    const records = listed.map(({ key, version }) => {
      const known = this.#known.get(key);
      return known?.version === version ? (known as Versioned<T>) : undefined;
    });
    const missing = [...records.keys()].filter((i) => !records[i]);
    await mapLimited(missing, async (i) => {
      const { key } = listed[i] as Listed;
      const record = await readRecord(this.objects, kind, key);
      if (record) records[i] = this.remember(record) as Versioned<T>;
      else this.#known.delete(key);
    });
    return records.filter((record) => record !== undefined);
  }

  remember({ key, version, data }: Versioned<BaseRecord>): Versioned<BaseRecord> {
    const record = { key, version, data };
    if (this.#known.get(key)?.version !== version) this.#outdated.add(key);
    this.#known.set(key, record);
    return record;
  }

  /** Rewrites the packed copy if enough of it is out of date. */
  async repack(): Promise<void> {
    if (this.#outdated.size < WORTH_PACKING) return;
    const expected = await this.#unpack();
    const body = packIndex([...this.#known.values()]);
    this.#outdated.clear();
    const written = await unlessOvertaken(this.objects.store.put(INDEX, body, expected));
    this.#indexVersion = written && Promise.resolve(written);
  }

  #unpack(): Promise<Version | "absent"> {
    return (this.#indexVersion ??= this.objects.store.get(INDEX).then((index) => {
      for (const record of index ? unpackIndex(index.body) : [])
        if (!this.#known.has(record.key)) this.#known.set(record.key, record);
      return index?.version ?? "absent";
    }));
  }
}
