import type { Address } from "../model/address.ts";
import type { ResourceRecord } from "../model/record.ts";
import type { Attributes } from "../model/value.ts";
import { effectsKey, markKey, resourceKey } from "../ports/keys.ts";
import { unlessOvertaken } from "../ports/store.ts";
import { effectRecords, noEffects, type Effects } from "./effects.ts";
import { findingOf, leaveMark, DRIFT_MARK, type DriftMark } from "./marks.ts";
import type { Versioned } from "./objects.ts";
import { readRecord, resourceRecords } from "./records.ts";
import type { Snapshot } from "./snapshot.ts";
import type { State } from "./state.ts";

/** What one transaction writes beside the records: marks and side effects. None of it needs a claim. */
export class Margins {
  readonly #effects = new Map<Address, Versioned<Effects>>();
  readonly #marks: Map<Address, Versioned<DriftMark>>;

  constructor(
    private readonly state: State,
    private readonly snapshot: Snapshot,
    private readonly txn: string,
  ) {
    this.#marks = new Map(snapshot.marks);
  }

  effectsOn(address: Address): Effects | undefined {
    return this.#knownEffects(address)?.data;
  }

  markOn(address: Address): DriftMark | undefined {
    return this.#marks.get(address)?.data;
  }

  /** A record that the transaction has no claim on may have moved on since its snapshot. */
  async latestRecord(address: Address): Promise<ResourceRecord | undefined> {
    return (await readRecord(this.state.objects, resourceRecords, resourceKey(address)))?.data;
  }

  /** `revise` is asked again if another run has written meanwhile. */
  async reviseEffects(address: Address, revise: (effects: Effects) => Effects): Promise<void> {
    const { objects, index } = this.state;
    const next = (current = noEffects(address)): Effects => ({
      ...revise(current),
      counter: current.counter + 1,
      txn: this.txn,
    });
    const [key, known] = [effectsKey(address), this.#knownEffects(address)];
    const written =
      (await unlessOvertaken(objects.write(key, next(known?.data), known))) ??
      (await objects.update(effectRecords.shape, key, next));
    if (written) this.#effects.set(address, index.remember(written) as Versioned<Effects>);
  }

  /** A new stamp has voided these side effects. They are cleared only so that no old secret stays in the state. */
  async clearSecretEffects({ address, stamp }: ResourceRecord): Promise<void> {
    const holdsOld = (effects?: Effects) => effects?.stamp !== stamp && Boolean(effects?.sensitive.length);
    if (!holdsOld(this.effectsOn(address))) return;
    await this.reviseEffects(address, (effects) =>
      holdsOld(effects) ? { ...noEffects(address), owed: effects.owed } : effects,
    );
  }

  async mark(
    { address, stamp }: ResourceRecord,
    finding: Pick<DriftMark, "found" | "pending">,
  ): Promise<void> {
    if (stamp === null) return;
    const mark = await leaveMark(this.state, { address, stamp, time: this.state.now(), ...finding });
    if (mark) this.#marks.set(address, mark);
  }

  /** Adds a side effect to what a mark found, in a way that turns no plan stale. */
  async reviseMark({ address, stamp }: ResourceRecord, revise: (found: Attributes) => Attributes) {
    if (stamp === null) return;
    const mark = await this.state.objects.update(DRIFT_MARK, markKey(address, stamp), (standing) => {
      if (!standing?.found) return undefined;
      const found = { ...standing.found, attributes: revise(standing.found.attributes) };
      return { ...standing, found, finding: findingOf(standing) ?? undefined };
    });
    if (mark) this.#marks.set(address, mark);
  }

  async unmark(address: Address): Promise<void> {
    const mark = this.#marks.get(address);
    this.#marks.delete(address);
    if (mark) await this.state.objects.remove(mark);
  }

  #knownEffects(address: Address): Versioned<Effects> | undefined {
    return this.#effects.get(address) ?? this.snapshot.effects.get(address);
  }
}
