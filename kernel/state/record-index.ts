import type { BaseRecord } from "../model/record.ts";
import { mapLimited } from "../model/schedule.ts";
import type { Version } from "../ports/store.ts";
import { packIndex, unpackIndex } from "./index-format.ts";
import { INDEX } from "./keys.ts";
import { unlessOvertaken, type Objects, type Versioned } from "./objects.ts";
import { readRecord, type RecordKind } from "./records.ts";

/** Fetching this many records costs about as much as fetching the index. */
const WORTH_PACKING = 12;

/**
 * Serves records from memory or from the packed copy in the store, wherever the store's listing shows the
 * same version. The listing is the truth, so a missing, old or damaged index only costs time.
 */
export class RecordIndex {
  readonly #known = new Map<string, Versioned<BaseRecord>>();
  readonly #packed = new Map<string, Version>();
  #indexVersion: Promise<Version | "absent"> | undefined;

  constructor(private readonly objects: Objects) {}

  async load<T extends BaseRecord>(kind: RecordKind<T>): Promise<Versioned<T>[]> {
    const listed = await this.objects.list(kind.prefix);
    if (listed.length >= WORTH_PACKING) await this.#unpack();

    const changed = listed.filter(({ key, version }) => this.#known.get(key)?.version !== version);
    await mapLimited(changed, async ({ key }) => {
      const record = await readRecord(this.objects, kind, key);
      if (record) this.remember(record);
      else this.#known.delete(key);
    });
    return listed
      .map(({ key }) => this.#known.get(key))
      .filter((record) => record !== undefined) as Versioned<T>[];
  }

  remember({ key, version, data }: Versioned<BaseRecord>): void {
    this.#known.set(key, { key, version, data });
  }

  /** Rewrites the packed copy if enough of it is out of date. */
  async repack(): Promise<void> {
    const records = [...this.#known.values()];
    if (records.filter(({ key, version }) => this.#packed.get(key) !== version).length < WORTH_PACKING)
      return;

    const written = await unlessOvertaken(
      this.objects.store.put(INDEX, packIndex(records), await this.#unpack()),
    );
    this.#indexVersion = written && Promise.resolve(written);
    for (const { key, version } of records) this.#packed.set(key, version);
  }

  #unpack(): Promise<Version | "absent"> {
    return (this.#indexVersion ??= this.objects.store.get(INDEX).then((index) => {
      for (const record of index ? unpackIndex(index.body) : []) {
        this.#packed.set(record.key, record.version);
        if (!this.#known.has(record.key)) this.#known.set(record.key, record);
      }
      return index?.version ?? "absent";
    }));
  }
}
