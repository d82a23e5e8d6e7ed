import type { Address } from "../model/address.ts";
import { extended } from "../model/collections.ts";
import { messageOf, PravoError } from "../model/diagnostics.ts";
import {
  formerHomesAfterMove,
  idOf,
  interrupt,
  interruptedAfter,
  makesObject,
  vacated,
  type Attribution,
  type Intent,
  type Output,
  type RemoteObject,
  type Resource,
  type ResourceRecord,
} from "../model/record.ts";
import { mapLimited } from "../model/schedule.ts";
import { outputKey, resourceKey } from "../ports/keys.ts";
import { unlessOvertaken, VersionConflict } from "../ports/store.ts";
import type { Account, Conclusion } from "./account.ts";
import type { ClaimRequest } from "./claims.ts";
import { affected } from "./effects.ts";
import type { HistoryKeeper } from "./history/keeper.ts";
import { keepLate, placeOf } from "./late.ts";
import type { Lease } from "./lease.ts";
import { appendLog, headOf, logged, type LogEntry, type LoggedRecord, type LogGuard } from "./log.ts";
import { Margins } from "./margins.ts";
import type { Fetched, Versioned } from "./objects.ts";
import { outputRecords } from "./records.ts";
import type { Snapshot } from "./snapshot.ts";
import type { State } from "./state.ts";
import { trailsAfter } from "./trails.ts";

/** In records. */
const LONG_ENTRY = 500;

export interface Result {
  readonly resource: Resource | null;
  /** For the log. */
  readonly outcome: string;
  /** The revision that the plan saw: a replace passes through 0, and still counts as one change. */
  readonly revisionBefore?: number;
  /** The first half of a replace keeps its intent. */
  readonly halfway?: boolean;
  /** Who got this result, if not this transaction. */
  readonly by?: Attribution;
  /** A digest of the id that the object was imported by. */
  readonly imported?: string;
  /** The real object, if it has a drift that `resource` leaves out. */
  readonly drifted?: RemoteObject;
}

/** The writes of one run under its claim, between the log's `begin` and `end`. */
export class Transaction {
  readonly margins: Margins;
  /** For the log's `end`. */
  readonly notes: string[] = [];
  conclusion: Conclusion = {};
  readonly #written = new Map<Address, Versioned<ResourceRecord>>();
  readonly #logged = new Map<string, LoggedRecord>();
  /** The addresses at which a provider may have acted without a result being recorded. */
  readonly #inDoubt = new Set<Address>();
  /** The addresses at which a write failed. It may have landed, or may yet. */
  readonly #unconfirmed = new Set<Address>();
  #begun: Fetched<LogEntry> | undefined;

  constructor(
    private readonly state: State,
    readonly lease: Lease,
    private readonly request: ClaimRequest & Pick<LogEntry, "commit">,
    /** Read under the claim. */
    readonly snapshot: Snapshot,
    readonly history: HistoryKeeper,
  ) {
    this.margins = new Margins(state, snapshot, lease.id);
  }

  get id(): string {
    return this.lease.id;
  }

  get lost(): boolean {
    return this.lease.lost;
  }

  get hasBegun(): boolean {
    return this.#begun !== undefined;
  }

  /** A write has failed, so that more provider calls would only make more results with nowhere to go. */
  get broken(): boolean {
    return this.#unconfirmed.size > 0;
  }

  record(address: Address): ResourceRecord {
    return (
      this.#current(address)?.data ?? {
        address,
        counter: 0,
        txn: "",
        revision: 0,
        stamp: null,
        resource: null,
      }
    );
  }

  /** With the side effects on it. */
  resource(address: Address): Resource | null {
    return affected(this.record(address), this.margins.effectsOn(address));
  }

  async begin(
    addresses: readonly Address[],
    notes?: readonly string[],
    account?: Account,
    guard?: LogGuard,
  ): Promise<void> {
    const { command, reason, plan, commit } = this.request;
    const event = {
      kind: "begin",
      ...this.attribution(),
      command,
      reason,
      plan,
      addresses,
      notes,
      commit,
      ...account,
    } as const;
    this.#begun = await appendLog(this.state.objects, event, this.state.logHead, guard);
    this.history.begin(this.#begun.data);
  }

  /** This transaction, its actor, and now. */
  attribution(): Attribution {
    return { txn: this.id, actor: this.request.actor, time: this.state.now() };
  }

  /** Records the intent, then checks the claim. Only when this returns may the provider be called. */
  async intend(address: Address, intent: Omit<Intent, keyof Attribution>): Promise<void> {
    const record = this.record(address);
    const own = extended(intent, this.attribution());
    if (record.intent?.txn !== this.id) {
      await this.amend(extended(interrupt(record), { intent: own }), "interrupted");
    } else if (makesObject(intent) && !makesObject(record.intent)) {
      // From here on, a replace that is cut short may leave an object that no record holds.
      await this.amend(extended(record, { intent: own }), "destroyed");
    }
    if (!(await this.lease.confirm())) throw lostClaim();
    this.#inDoubt.add(address);
  }

  /** The provider answered that it changed nothing. */
  retract(address: Address): void {
    this.#inDoubt.delete(address);
  }

  /** Records what became of the resource. If that fails, the result is kept elsewhere before this throws. */
  async settle(address: Address, result: Result): Promise<void> {
    try {
      await this.#write(this.#settled(address, result), result.outcome);
    } catch (error) {
      throw await this.#keepLate(address, result.resource, error);
    }
    this.#inDoubt.delete(address);
    if (!result.halfway) await this.#renewMark(address, result.drifted);
  }

  /** Gives the record a new resource with no provider call. The intent lets a breaker of the claim prevent it. */
  async restate(address: Address, result: Result): Promise<void> {
    const { resource, outcome } = result;
    const { type = "" } = resource ?? this.record(address).resource ?? {};
    await this.intend(address, { action: "record", type, edges: resource?.edges ?? [] });
    await this.amend(this.#settled(address, result), outcome);
    this.retract(address);
    await this.#renewMark(address, result.drifted);
  }

  /** The first write decides a move, since it names the stamp that it voids. The second only tidies up. */
  async move(from: Address, to: Address, resource: Resource | null, drifted?: RemoteObject): Promise<void> {
    const source = this.record(from);
    const { revision: revisionBefore, imported } = source;
    await this.intend(to, { action: "record", type: resource?.type ?? "", edges: resource?.edges ?? [] });
    const outcome = `moved from ${from}`;
    const arrived = this.#settled(to, { resource, outcome, revisionBefore, imported });
    const { interrupted } = this.record(to);
    await this.amend({ ...arrived, interrupted, formerly: formerHomesAfterMove(source, arrived) }, outcome);
    this.retract(to);
    await this.amend(vacated(interrupt(source), arrived.changed), `moved to ${to}`);
    await this.#renewMark(from);
    await this.#renewMark(to, drifted);
  }

  /** Its provider has confirmed the result just recorded. The log keeps that result's outcome. */
  async noteSettled(address: Address): Promise<void> {
    const record = this.record(address);
    const resource = record.resource && { ...record.resource, unsettled: undefined };
    await this.amend(
      { ...record, resource },
      this.#logged.get(resourceKey(address))?.outcome ?? "record refreshed",
    );
  }

  /** A write that reports no provider call, so that nothing is lost if it fails. */
  async amend(record: ResourceRecord, outcome: string): Promise<void> {
    if (!(await unlessOvertaken(this.#write(record, outcome)))) throw lostClaim();
  }

  /** Outputs are not claimed, so the last writer wins. */
  async writeOutput(address: Address, output: Output | null): Promise<void> {
    const write = this.state.objects.update(outputRecords.shape, outputKey(address), (current) => ({
      address,
      counter: (current?.counter ?? 0) + 1,
      txn: this.id,
      output,
    }));
    const record = await this.#confirmed(address, write);
    if (!record) return;
    this.state.index.remember(record);
    this.#logged.set(record.key, logged(record, output ? "output set" : "output removed"));
  }

  /** Closes the intents that are still open, and logs each record as it was left. */
  async end(): Promise<void> {
    if (!this.#begun) return;
    const open = [...this.#written.values()].filter(({ data }) => data.intent?.txn === this.id);
    const failed = new Set(this.conclusion.errors?.map(({ address }) => address));
    await mapLimited(open, async ({ key, data }) => {
      const outcome = failed.has(data.address) ? `${data.intent?.action ?? ""} failed` : "unchanged";
      const halfway = data.changed?.txn === this.id ? this.#logged.get(key)?.outcome : undefined;
      const closing = this.#inDoubt.has(data.address)
        ? this.#write(interrupt(data), "interrupted")
        : this.#write({ ...data, intent: undefined }, halfway ?? outcome);
      // An intent that stays open reads as interrupted once the claim is gone, which errs on the safe side.
      await closing.catch(() => undefined);
    });

    const [records, addresses] = [[...this.#logged.values()], [...this.#unconfirmed]];
    const notes = this.notes.length > 0 ? this.notes : undefined;
    const event = {
      kind: "end",
      ...this.attribution(),
      records,
      addresses,
      notes,
      ...this.conclusion,
    } as const;
    const ended = await appendLog(this.state.objects, event, headOf(this.#begun));
    // Every run fetches the log's last entry, so a long one is followed by one that says nothing.
    if (records.length > LONG_ENTRY)
      await appendLog(this.state.objects, { kind: "end", ...this.attribution() }, headOf(ended));
  }

  /** The record as it stands once it holds this result. */
  #settled(
    address: Address,
    { resource, revisionBefore = 0, halfway, by, imported }: Result,
  ): ResourceRecord {
    const record = this.record(address);
    const isCounted = record.revision > 0 && record.changed?.txn === (by?.txn ?? this.id);
    return extended(record, {
      resource,
      revision: resource ? Math.max(record.revision, revisionBefore) + Number(!isCounted) : 0,
      stamp: resource && this.state.runtime.randomId(),
      changed: by ?? this.attribution(),
      intent: halfway ? record.intent : undefined,
      interrupted: interruptedAfter(record, imported !== undefined),
      imported: imported ?? record.imported,
    });
  }

  /** A new stamp has voided the old mark, and a read finds the drift again, so a failure here loses nothing. */
  async #renewMark(address: Address, drifted?: RemoteObject): Promise<void> {
    await this.margins.unmark(address).catch(() => undefined);
    await this.margins.clearSecretEffects(this.record(address)).catch(() => undefined);
    if (drifted) await this.margins.mark(this.record(address), { found: drifted }).catch(() => undefined);
  }

  #current(address: Address): Versioned<ResourceRecord> | undefined {
    return this.#written.get(address) ?? this.snapshot.records.get(address);
  }

  async #write(record: ResourceRecord, outcome: string): Promise<true> {
    const { address } = record;
    const declared = trailsAfter(this.snapshot.record(address), record, this.#begun?.data);
    const next = { ...record, counter: record.counter + 1, txn: this.id, declared };
    const written = await this.#confirmed(
      address,
      this.state.objects.write(resourceKey(address), next, this.#current(address)),
    );
    this.#written.set(address, { key: written.key, version: written.version, data: written.data });
    this.state.index.remember(written);
    this.#logged.set(written.key, logged(written, outcome));
    this.history.note(written.data, outcome);
    return true;
  }

  #confirmed<T>(address: Address, write: Promise<T>): Promise<T> {
    return write.catch((error: unknown) => {
      this.#unconfirmed.add(address);
      throw error;
    });
  }

  async #keepLate(address: Address, resource: Resource | null, cause: unknown): Promise<PravoError> {
    const { stamp } = this.record(address);
    const lineage = await this.state.lineage();
    const kept = await keepLate(this.state, { ...this.attribution(), lineage, address, stamp, resource });
    const id = resource && idOf(resource);
    return new PravoError("failed", {
      address,
      summary: `the result${id ? ` (id ${id})` : ""} could not be written to its record`,
      detail: cause instanceof VersionConflict ? "Another run has taken the record over." : messageOf(cause),
      next: kept
        ? `It is kept in ${placeOf(kept)}. Run the command again: the next apply adopts it, if its record has not changed.`
        : "It could not be kept on this machine either. Note it down: the state does not know of this change.",
    });
  }
}

export function lostClaim(): PravoError {
  return new PravoError("claimed", {
    summary: "this run has lost its claim, and started nothing more",
    detail: "Its lease ended before it was renewed, or someone unlocked it.",
    next: "Run the command again.",
  });
}
