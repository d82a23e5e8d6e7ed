import type { Address } from "../model/address.ts";
import { entryOf, sortedSet } from "../model/collections.ts";
import { reversed } from "../model/graph.ts";
import { edgesOf, originsAfterMove, vacated } from "../model/record.ts";
import type { OutputRecord, Resource, ResourceRecord } from "../model/record.ts";
import type { Marked } from "../model/value.ts";
import type { Listed } from "../ports/store.ts";
import type { Mark } from "./marks.ts";
import type { Versioned } from "./objects.ts";

/** For each address that a resource moves to, the one that it comes from. */
export type Moves = ReadonlyMap<Address, Address>;

/** The state as one run read it. */
export class Snapshot {
  readonly records = new Map<Address, Versioned<ResourceRecord>>();
  /** The resources that exist. */
  readonly resources = new Map<Address, Resource>();
  readonly outputs = new Map<Address, Marked>();
  /** The resources that have deposed objects. */
  readonly deposing: Address[];
  /** The marks that count. */
  readonly marks = new Map<Address, Versioned<Mark>>();
  /** The marks whose record has moved on. */
  readonly spentMarks: Listed[] = [];
  #dependents: ((address: Address) => readonly Address[]) | undefined;

  constructor(
    /** Null until something is first written. */
    readonly lineage: string | null,
    records: readonly Versioned<ResourceRecord>[],
    private readonly outputRecords: readonly Versioned<OutputRecord>[],
    private readonly allMarks: readonly Versioned<Mark>[],
    /** The moves that it shows as made, though the store does not hold them yet. */
    readonly moves: Moves = new Map(),
  ) {
    const deposing: Address[] = [];
    for (const record of records) {
      this.records.set(record.data.address, record);
      if (record.data.resource) this.resources.set(record.data.address, record.data.resource);
      if (record.data.resource?.deposed) deposing.push(record.data.address);
    }
    for (const { data } of records) if (data.formerly) this.#vacateOriginsOf(data);
    this.deposing = deposing.filter((address) => this.resources.has(address));
    for (const { data } of outputRecords) if (data.output) this.outputs.set(data.address, data.output);
    for (const mark of allMarks) {
      if (this.record(mark.data.address)?.stamp === mark.data.stamp) this.marks.set(mark.data.address, mark);
      else this.spentMarks.push(mark);
    }
  }

  record(address: Address): ResourceRecord | undefined {
    return this.records.get(address)?.data;
  }

  /** A call on it has no recorded result, and nobody has dismissed that. */
  wasInterrupted(address: Address): boolean {
    const record = this.record(address);
    return record?.intent !== undefined || record?.interrupted !== undefined;
  }

  /** The records that depend on this one directly. An open intent counts, and so does an edge to where it was. */
  dependentsOf(address: Address): Address[] {
    const dependents = (this.#dependents ??= reversed(this.records.keys(), (dependent) => {
      const record = this.record(dependent);
      return record ? edgesOf(record) : [];
    }));
    const { formerly, resource } = this.record(address) ?? {};
    if (!formerly || !resource) return sortedSet(dependents(address));
    const former = formerly.map((origin) => origin.address).filter((origin) => !this.resources.has(origin));
    return sortedSet([address, ...former].flatMap(dependents)).filter((other) => other !== address);
  }

  /** As it will be once these moves are made. It is for reading only. */
  after(moves: Moves): Snapshot {
    if (moves.size === 0) return this;
    const records = new Map(this.records);
    const marks = new Set(this.allMarks);
    for (const [address, from] of moves) {
      const [source, target] = [entryOf(this.records, from), this.record(address)];
      const formerly = originsAfterMove(source.data, target);
      records.set(address, { ...source, data: { ...target, ...source.data, address, formerly } });
      const mark = this.marks.get(from);
      if (!mark) continue;
      marks.delete(mark);
      marks.add({ ...mark, data: { ...mark.data, address } });
    }
    return new Snapshot(this.lineage, [...records.values()], this.outputRecords, [...marks], moves);
  }

  /** The address whose record in the store holds this resource. */
  storedAt(address: Address): Address {
    return this.moves.get(address) ?? address;
  }

  /** The first of a move's two writes decides it, so the record that was left is empty even without the second. */
  #vacateOriginsOf({ formerly = [], changed }: ResourceRecord): void {
    for (const { address, stamp } of formerly) {
      const left = this.records.get(address);
      if (left?.data.stamp !== stamp) continue;
      this.records.set(address, { ...left, data: vacated(left.data, changed) });
      this.resources.delete(address);
    }
  }
}
