import type { Address } from "../model/address.ts";
import { ascending, ensure, entryOf } from "../model/collections.ts";
import { limiter, mapLimited } from "../model/schedule.ts";
import type { Schema } from "../model/schema.ts";
import { markResult } from "../model/sensitivity.ts";
import { timestamp, type Timestamp } from "../model/time.ts";
import { equal } from "../model/value.ts";
import type { RemoteObject } from "../ports/provider.ts";
import type { Lifecycle } from "../ports/spec.ts";
import type { Connection } from "../providers/connection.ts";
import { markKey } from "../state/keys.ts";
import { findingOf, MARK } from "../state/marks.ts";
import type { ReadTimes } from "../state/read-times.ts";
import type { Snapshot } from "../state/snapshot.ts";
import type { State } from "../state/state.ts";
import type { Workspace } from "../workspace.ts";
import { differences, type Difference } from "./differences.ts";
import { filledByAttachments } from "./filled.ts";

export const REFRESH_MODES = ["age", "expired", "all", "false"] as const;

/** A mode, or exactly the oldest records: those past their age if `due`, and at most `limit`. */
export type Refresh = (typeof REFRESH_MODES)[number] | { readonly due: boolean; readonly limit?: number };

/** How a real object differs from its record. A new object means that something new was learnt. */
export interface Divergence {
  readonly found: RemoteObject | null;
  readonly differences: readonly Difference[];
  readonly isDrift: boolean;
}

export interface Reading {
  /** The record, in the current schema. */
  readonly recorded: RemoteObject;
  readonly found: RemoteObject | null;
  readonly time: Timestamp;
}

/** Decides which real objects one plan reads, reads each once, and keeps what it found. */
export class Refresher {
  readonly readings = new Map<Address, Reading>();
  readonly #reads = new Map<Address, Promise<void>>();
  readonly #divergences = new Map<Address, Divergence>();
  readonly #lifecycles = new Map<Address, Lifecycle>();
  /** The marks in the store, as far as this run knows. */
  readonly #marks: Map<Address, string | null>;
  /**
   * Read with provider settings that are not applied yet, perhaps in another region or account. That says
   * nothing to those who plan with the old settings, so it is not saved.
   */
  readonly #elsewhere = new Set<Address>();
  readonly #limit: ReturnType<typeof limiter>;
  readonly #startedAt: number;
  #chosen: ReadonlySet<Address> | undefined;

  constructor(
    private readonly workspace: Workspace,
    private readonly snapshot: Snapshot,
    private readonly readTimes: ReadTimes,
    private readonly mode: Refresh,
    private readonly rootAge: number,
  ) {
    this.#limit = limiter(workspace.parallelism);
    this.#startedAt = workspace.now();
    this.#marks = new Map([...snapshot.marks].map(([address, { data }]) => [address, findingOf(data)]));
    for (const [address, { data }] of snapshot.marks) {
      this.#divergences.set(address, { found: data.found, differences: [], isDrift: true });
    }
  }

  declare(address: Address, lifecycle: Lifecycle): void {
    this.#lifecycles.set(address, lifecycle);
  }

  /** False while no real object has been known to differ from its record, which is the usual case. */
  get hasDivergences(): boolean {
    return this.#divergences.size > 0 || this.snapshot.marks.size > 0;
  }

  divergence(address: Address): Divergence | undefined {
    return this.#divergences.get(address);
  }

  /** Something reads an attribute that differs, so the difference is drift after all. */
  promote(address: Address): void {
    const divergence = entryOf(this.#divergences, address);
    if (!divergence.isDrift) this.#divergences.set(address, { ...divergence, isDrift: true });
  }

  wasReadElsewhere(address: Address): boolean {
    return this.#elsewhere.has(address);
  }

  markOf(address: Address): string | null {
    return this.#marks.get(address) ?? null;
  }

  isOverdue(address: Address): boolean {
    const declared = this.#lifecycles.get(address) ?? this.snapshot.resources.get(address);
    const age = declared?.refresh ?? this.rootAge;
    return age === 0 || this.#startedAt - Date.parse(this.#lastRead(address)) >= age;
  }

  /** `looking` is true when the plan has reached it or one of its readers; `doubtful`, when age is no excuse. */
  wants(address: Address, { looking = false, doubtful = false }): boolean {
    if (!this.snapshot.resources.has(address) || this.mode === "false") return false;
    if (typeof this.mode === "object" || this.mode === "all")
      return (this.#chosen ??= this.#choose()).has(address);
    return (looking || this.mode === "expired") && (doubtful || this.isOverdue(address));
  }

  read(address: Address, connect: () => Promise<Connection>, schema: Schema): Promise<void> {
    return ensure(this.#reads, address, async () => {
      const resource = entryOf(this.snapshot.resources, address);
      const connection = await connect();
      const reading = await this.#limit(async (): Promise<Reading> => {
        const time = timestamp(this.workspace.now());
        const prior = await connection.upgrade(resource);
        return {
          time,
          recorded: prior,
          found: await connection.read(prior),
        };
      });
      this.readings.set(address, reading);
      if (connection.settings !== (resource.provider.settings ?? connection.settings))
        this.#elsewhere.add(address);
      this.workspace.emit({ kind: "refreshed", done: this.readings.size, total: this.#chosen?.size });

      const { recorded, found } = reading;
      if (found) this.workspace.redactor.learn(markResult(schema, found.attributes, resource.sensitive));
      const changed = found ? this.#differences(address, schema, recorded, found) : [];
      if (found && changed.length === 0) this.#divergences.delete(address);
      else
        this.#divergences.set(address, {
          found,
          differences: changed,
          isDrift: !found || changed.some(({ quiet }) => !quiet),
        });
    });
  }

  /** Leaves a mark for each drift found, removes those that no longer hold, and notes the read times. */
  async save(state: State): Promise<void> {
    const readings = [...this.readings].filter(([address]) => !this.#elsewhere.has(address));
    if (readings.length === 0) return;
    await state.prepareToWrite();
    if (this.hasDivergences)
      await mapLimited(readings, ([address, reading]) => this.#saveMark(state, address, reading));
    await mapLimited(this.snapshot.spentMarks, (mark) => state.objects.remove(mark));
    const times = new Map(readings.map(([address, { time }]) => [this.snapshot.storedAt(address), time]));
    await this.readTimes.save(times, (address) => this.snapshot.record(address)?.resource === null);
  }

  #differences(
    address: Address,
    schema: Schema,
    { attributes }: RemoteObject,
    found: RemoteObject,
  ): Difference[] {
    if (equal(attributes, found.attributes)) return [];
    const { resources } = this.snapshot;
    const dependents = this.snapshot.dependentsOf(address).flatMap((each) => resources.get(each) ?? []);
    const filled = filledByAttachments(
      schema,
      { type: entryOf(resources, address).type, attributes },
      found.attributes,
      dependents,
    );
    const ignored = this.#lifecycles.get(address)?.ignoreChanges ?? [];
    return differences(schema, attributes, found.attributes, [...ignored, ...filled]);
  }

  async #saveMark({ objects }: State, address: Address, { found, time }: Reading): Promise<void> {
    const finding = this.divergence(address)?.isDrift ? findingOf({ found }) : null;
    const stamp = this.snapshot.record(address)?.stamp;
    const standing = this.snapshot.marks.get(address);
    if (!stamp || finding === this.markOf(address)) return;

    if (finding !== null) {
      const home = this.snapshot.storedAt(address);
      await objects.update(MARK, markKey(home, stamp), (mark) =>
        mark && mark.time > time ? undefined : { address: home, stamp, time, found },
      );
    } else if (standing) {
      await objects.remove(standing);
    }
    this.#marks.set(address, finding);
  }

  /** An apply sees the real object too. */
  #lastRead(address: Address): Timestamp {
    const [read = "", applied = ""] = [
      this.readTimes.of(this.snapshot.storedAt(address)),
      this.snapshot.record(address)?.changed?.time,
    ];
    return (read > applied ? read : applied) || timestamp(0);
  }

  #choose(): ReadonlySet<Address> {
    const { due = false, limit } = typeof this.mode === "object" ? this.mode : {};
    const eligible = [...this.snapshot.resources.keys()].filter((address) => !due || this.isOverdue(address));
    const oldestFirst = (a: Address, b: Address) =>
      ascending(this.#lastRead(a), this.#lastRead(b)) || ascending(a, b);
    return new Set(limit === undefined ? eligible : eligible.sort(oldestFirst).slice(0, limit));
  }
}
