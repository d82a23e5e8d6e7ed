import pLimit, { type LimitFunction } from "p-limit";
import type { Address } from "../model/address.ts";
import { ascending, ensure, entryOf, sortedSet } from "../model/collections.ts";
import type { Diagnostic } from "../model/diagnostics.ts";
import { differences, isAlikeAt, wholePaths, type Difference } from "../model/differences.ts";
import { isThorough, type Refresh } from "../model/plan/options.ts";
import { isFreshlyImported, type RemoteObject } from "../model/record.ts";
import { mapLimited } from "../model/schedule.ts";
import type { Schema } from "../model/schema.ts";
import { markFound } from "../model/secrets/echoes.ts";
import { timestamp, type Timestamp } from "../model/time.ts";
import { equal, startsWith, type Attributes } from "../model/value.ts";
import { listSome } from "../model/words.ts";
import type { Lifecycle } from "../ports/spec.ts";
import type { Connection } from "../run/providers/connection.ts";
import type { Workspace } from "../run/workspace.ts";
import { findingOf, isDrift, leaveMark, saysTheSame, searched, type DriftMark } from "../state/marks.ts";
import type { ReadTimes } from "../state/read-times.ts";
import type { Snapshot } from "../state/snapshot.ts";
import type { State } from "../state/state.ts";
import { beingChanged, clearOwed } from "./underway.ts";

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
  /** Read while an apply was changing them. What was found there is neither reported nor saved. */
  readonly changing = new Set<Address>();
  readonly #reads = new Map<Address, Promise<void>>();
  readonly #divergences = new Map<Address, Divergence>();
  readonly #lifecycles = new Map<Address, Lifecycle>();
  /** Their providers plan a change, though their declarations are those last applied. */
  readonly #pending = new Set<Address>();
  /** The attributes that differ, where an apply may have changed them without recording it. */
  readonly #excused = new Map<Address, readonly string[]>();
  /** The marks in the store, as far as this run knows. */
  readonly #marks: Map<Address, string | null>;
  /**
   * Read with provider settings that are not applied yet, perhaps in another region or account. That says
   * nothing to those who plan with the old settings, so it is not saved.
   */
  readonly #elsewhere = new Set<Address>();
  readonly #limit: LimitFunction;
  readonly #startedAt: number;
  #chosen: ReadonlySet<Address> | undefined;

  constructor(
    private readonly workspace: Workspace,
    private readonly snapshot: Snapshot,
    private readonly readTimes: ReadTimes,
    private readonly mode: Refresh,
    private readonly rootAge: number,
  ) {
    this.#limit = pLimit(workspace.parallelism);
    this.#startedAt = workspace.now();
    this.#marks = new Map([...snapshot.marks].map(([address, { data }]) => [address, findingOf(data)]));
    for (const [address, { data }] of snapshot.marks) {
      if (data.pending && data.found) this.#pending.add(address);
      else this.#divergences.set(address, { found: data.found, differences: [], isDrift: isDrift(data) });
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

  hasDrifted(address: Address): boolean {
    return this.divergence(address)?.isDrift === true && !this.changing.has(address);
  }

  isPending(address: Address): boolean {
    return this.#pending.has(address);
  }

  /** Only its provider can tell whether what was read needs no change: it may plan from anything. */
  needsConfirming(address: Address): boolean {
    return this.readings.has(address) && (this.#isThorough || this.#divergences.has(address));
  }

  /** Takes in what a provider plans for an unchanged declaration: `after`, or undefined for no change. */
  notePlan(address: Address, schema: Schema, after: Attributes | undefined): void {
    const { found, differences = [] } = this.divergence(address) ?? {};
    if (!after) this.#pending.delete(address);
    if (!after || found === null) return;

    const ignored = this.#lifecycles.get(address)?.ignoreChanges ?? [];
    const heeded = differences.filter(({ path }) => !ignored.some((prefix) => startsWith(path, prefix)));
    if (found && wholePaths(schema, heeded).some((path) => !isAlikeAt(schema, found.attributes, after, path)))
      this.promote(address);
    else this.#pending.add(address);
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
    if (this.#isThorough) return (this.#chosen ??= this.#choose()).has(address);
    if (this.snapshot.owedOn(address).length > 0) return true;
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
      if (found) this.workspace.redactor.learn(markFound(schema, found.attributes, resource), address);
      const changed = found ? this.#differences(address, schema, recorded, found) : [];
      if (found && changed.length === 0) this.#divergences.delete(address);
      else
        this.#divergences.set(address, {
          found,
          differences: changed,
          isDrift: found ? changed.some(({ quiet }) => !quiet) : !this.#mayHaveGoneWithAnother(address),
        });
    });
  }

  /** Nobody can tell these differences from drift, so they are shown before an apply records them. */
  warnings(): Diagnostic[] {
    return [...this.#excused]
      .sort(([a], [b]) => ascending(a, b))
      .flatMap(([address, names]) => {
        if (this.changing.has(address) || this.hasDrifted(address)) return [];
        const source = isFreshlyImported(entryOf(this.snapshot.resources, address))
          ? "the last apply before the import"
          : "an interrupted apply";
        const summary = `its ${listSome(names)} differs from its record, most likely as a side effect of ${source}`;
        return {
          address,
          summary,
          next: "The next apply records that. If someone changed it by hand, undo that first.",
        };
      });
  }

  /** Comes after the last read, and before `save`. */
  async excuseRunningApplies(state: State): Promise<void> {
    const read = [...this.readings.keys()];
    const differ = read.some(
      (address) =>
        this.#divergences.has(address) ||
        this.#pending.has(address) ||
        this.snapshot.owedOn(address).length > 0,
    );
    if (read.length === 0 || !(differ || this.#isThorough)) return;
    for (const address of await beingChanged(state, this.snapshot, read, differ)) this.changing.add(address);
  }

  /** Leaves a mark for each drift found, removes those that no longer hold, and notes the read times. */
  async save(state: State): Promise<void> {
    const readings = [...this.readings].filter(
      ([address]) => !this.#elsewhere.has(address) && !this.changing.has(address),
    );
    if (readings.length === 0) return;
    const hasFindings = this.hasDivergences || this.#pending.size > 0;
    const isOwed = readings.some(([address]) => this.snapshot.owedOn(address).length > 0);
    await (hasFindings || isOwed ? state.prepareToWrite() : state.prepareToNoteReads());
    if (hasFindings)
      await mapLimited(readings, ([address, reading]) => this.#saveMark(state, address, reading));
    const unaltered = readings.filter(([address]) => !this.#divergences.has(address));
    await clearOwed(
      state,
      this.snapshot,
      unaltered.map(([address]) => address),
    );
    await mapLimited(this.snapshot.spentMarks, (mark) => state.objects.remove(mark));
    const times = new Map(readings.map(([address, { time }]) => [this.snapshot.storedAt(address), time]));
    await this.readTimes.save(times, (address) => this.snapshot.record(address)?.resource === null);
  }

  get #isThorough(): boolean {
    return isThorough(this.mode);
  }

  #differences(
    address: Address,
    schema: Schema,
    { attributes }: RemoteObject,
    found: RemoteObject,
  ): Difference[] {
    if (equal(attributes, found.attributes)) return [];
    const all = differences(
      schema,
      attributes,
      found.attributes,
      this.#lifecycles.get(address)?.ignoreChanges ?? [],
    );
    // Another tool's state lacks the side effects of its last apply. An apply that has not read the object again
    // may have caused all but the differences that it saw before.
    const before = isFreshlyImported(entryOf(this.snapshot.resources, address))
      ? {}
      : this.snapshot.owedOn(address).find((owed) => owed.before)?.before;
    if (!before) return all;
    const excused = all.filter(({ path, quiet }) => !quiet && !Object.hasOwn(before, path[0] ?? ""));
    if (excused.length > 0) this.#excused.set(address, sortedSet(excused.map(({ path }) => String(path[0]))));
    return all.map(({ path, quiet }) => ({ path, quiet: quiet || !Object.hasOwn(before, path[0] ?? "") }));
  }

  #mayHaveGoneWithAnother(address: Address): boolean {
    const mark = this.snapshot.marks.get(address)?.data;
    return mark?.found === null ? !isDrift(mark) : this.snapshot.owedOn(address).length > 0;
  }

  async #saveMark(state: State, address: Address, { found, time }: Reading): Promise<void> {
    const stamp = this.snapshot.record(address)?.stamp;
    const standing = this.snapshot.marks.get(address);
    const hasDrifted = this.hasDrifted(address);
    if (stamp && (hasDrifted || !found || this.#pending.has(address))) {
      const pending = hasDrifted ? undefined : true;
      const mark: DriftMark = { address: this.snapshot.storedAt(address), stamp, time, found, pending };
      const same = standing && saysTheSame(standing.data, mark) ? standing.data : undefined;
      if (same && searched(same, state.redactor) === same) return;
      await leaveMark(state, mark);
      this.#marks.set(address, findingOf(same ?? mark));
    } else if (standing) {
      await state.objects.remove(standing);
      this.#marks.delete(address);
    }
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
    const { due = false, limit, among } = typeof this.mode === "object" ? this.mode : {};
    const eligible = [...(among ?? this.snapshot.resources.keys())].filter(
      (address) => !due || this.isOverdue(address),
    );
    const oldestFirst = (a: Address, b: Address) =>
      ascending(this.#lastRead(a), this.#lastRead(b)) || ascending(a, b);
    return new Set(limit === undefined ? eligible : eligible.sort(oldestFirst).slice(0, limit));
  }
}
