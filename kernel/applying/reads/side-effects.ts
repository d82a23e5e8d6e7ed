import type { Address } from "../../model/address.ts";
import { sortedSet } from "../../model/collections.ts";
import { differingNames } from "../../model/differences.ts";
import { merge } from "../../model/merging.ts";
import type { RemoteObject, Resource } from "../../model/record.ts";
import { mapLimited } from "../../model/schedule.ts";
import { markFound } from "../../model/secrets/echoes.ts";
import { marksWhere } from "../../model/secrets/sensitivity.ts";
import { partOf, type Attributes } from "../../model/value.ts";
import { listSome } from "../../model/words.ts";
import { isLive, readClaims } from "../../state/claims.ts";
import { affected, type Owed } from "../../state/effects.ts";
import type { ApplyContext } from "../context.ts";
import type { ObjectReader } from "./reader.ts";

export const UNWATCHED = "what this apply does to it may later be reported as drift";

/** A read that is noted as owed, and the address that the note is under. */
export interface Debt {
  readonly at: Address;
  readonly owed: Owed;
}

/** What altered an object. */
export interface Cause {
  /** They complete "a side effect of". */
  readonly words: string;
  /** The resources whose secrets it may have passed on. */
  readonly sources: readonly Address[];
}

/** Keeps what an apply does to the objects that it does not change itself, so that it is never taken for drift. */
export class SideEffects {
  constructor(
    private readonly context: ApplyContext,
    private readonly reader: ObjectReader,
  ) {}

  /** Notes that the object must be read again and compared with `before`, in case this run is killed. */
  async owe(address: Address, resource: Resource, { attributes }: RemoteObject): Promise<Debt> {
    const recorded = await this.reader.recorded(address, resource);
    const drifted = differingNames(this.context.schemaOf(resource), recorded.attributes, attributes);
    return this.#note(this.context.homeOf(address), pick(attributes, drifted));
  }

  /** The same, for an object that only has to be there. */
  oweCheck(address: Address): Promise<Debt> {
    return this.#note(address, undefined);
  }

  clear({ at, owed }: Debt): Promise<void> {
    const { margins } = this.context.transaction;
    return margins.reviseEffects(at, (effects) => ({ ...effects, owed: without(effects.owed, owed) }));
  }

  /** Records how an object changed between two reads, and clears the debt. */
  async record(address: Address, debt: Debt, before: RemoteObject, after: RemoteObject, cause: Cause) {
    const { context } = this;
    const { margins, notes } = context.transaction;
    const [home, watched] = [context.homeOf(address), context.resourceAt(address)];
    if (!watched) return this.clear(debt);
    const schema = context.schemaOf(watched);
    const names = differingNames(schema, before.attributes, after.attributes);
    const record = names.length > 0 ? await margins.latestRecord(home) : undefined;
    // Another apply may have replaced it meanwhile.
    if (!record?.resource || !isSameObject(record.resource, after)) return this.clear(debt);

    const altered = (attributes: Attributes) =>
      merge(schema, attributes, before.attributes, after.attributes);
    const { redactor } = context.workspace;
    const near = redactor.secretsOf(cause.sources);
    await margins.reviseEffects(home, (effects) => {
      const resource = affected(record, effects) ?? watched;
      const kept = effects.stamp === record.stamp ? Object.keys(effects.attributes) : [];
      const marked = redactor.markEchoes(markFound(schema, altered(resource.attributes), resource, { near }));
      const attributes = pick(marked.value, sortedSet([...kept, ...names]));
      return {
        ...effects,
        stamp: record.stamp,
        attributes,
        ...marksWhere(marked, ([name]) => Object.hasOwn(attributes, name ?? "")),
        owed: without(effects.owed, debt.owed),
      };
    });
    if (debt.at !== home) await this.clear(debt);
    await margins.reviseMark(record, altered);

    const summary = `its ${listSome(names)} changed as a side effect of ${cause.words}`;
    notes.push(`${address}: ${summary}`);
    context.workspace.emit({ kind: "affected", address, summary });
  }

  /** Has the next plan make it again, with no report of drift. Gives what to tell people. */
  async markGone(address: Address, cause: string): Promise<string> {
    const { transaction } = this.context;
    const summary = `it no longer exists after ${cause}`;
    await transaction.margins.mark(transaction.record(this.context.homeOf(address)), {
      found: null,
      pending: true,
    });
    transaction.notes.push(`${address}: ${summary}`);
    return summary;
  }

  /** Marks an object that went with another, and those that in turn went with it. */
  async noteLoss(address: Address, cause: string): Promise<void> {
    const { context } = this;
    const summary = await this.markGone(address, cause);
    context.workspace.warn({ address, summary, next: "Plan and apply again to create it." });

    await mapLimited(context.snapshot.dependentsOf(address), async (dependent) => {
      const resource = context.resourceAt(dependent);
      if (!resource || context.schemaOf(resource).hasNoSideEffects) return;
      const sighting = await this.reader.tryRead(dependent, resource, UNWATCHED);
      const isNews = context.transaction.margins.markOn(context.homeOf(dependent))?.found !== null;
      if (sighting && !sighting.found && !sighting.isElsewhere && isNews)
        await this.noteLoss(dependent, cause);
    });
  }

  /** Makes the reads that killed applies still owe. */
  async payOldDebts(): Promise<void> {
    const { snapshot, workspace } = this.context;
    const debts = [...snapshot.effects].flatMap(([address, { data }]) =>
      data.owed.map((owed) => ({ address, at: snapshot.storedAt(address), owed })),
    );
    if (debts.length === 0) return;
    const claims = await readClaims((await workspace.state()).objects);
    const running = new Set(
      claims.filter(({ data }) => isLive(data, workspace.now())).map(({ data }) => data.id),
    );
    // One at a time, since several may be on one object.
    for (const debt of debts) if (!running.has(debt.owed.txn)) await this.#pay(debt.address, debt);
  }

  async #note(at: Address, before: Owed["before"]): Promise<Debt> {
    const { transaction } = this.context;
    const owed = { ...transaction.attribution(), before };
    await transaction.margins.reviseEffects(at, (effects) => ({
      ...effects,
      owed: [...without(effects.owed, owed), owed],
    }));
    return { at, owed };
  }

  async #pay(address: Address, debt: Debt): Promise<void> {
    const { actor, txn, before } = debt.owed;
    const resource = this.context.resourceAt(address);
    if (!resource) return this.clear(debt);
    const sighting = await this.reader.tryRead(address, resource, "the next apply tries again");
    if (!sighting || (!sighting.found && sighting.isElsewhere)) return;

    const cause = `the interrupted apply by ${actor} (txn ${txn})`;
    if (!sighting.found) await this.markGone(address, cause);
    if (!sighting.found || !before) return this.clear(debt);
    const recorded = await this.reader.recorded(address, resource);
    const was = { ...recorded, attributes: { ...recorded.attributes, ...before } };
    const sources = [...this.context.snapshot.dependentsOf(address)];
    await this.record(address, debt, was, sighting.found, { words: cause, sources });
  }
}

function isSameObject({ schemaVersion, attributes }: RemoteObject, other: RemoteObject): boolean {
  return schemaVersion === other.schemaVersion && attributes.id === other.attributes.id;
}

function pick(attributes: Attributes, names: readonly string[]): Attributes {
  return Object.fromEntries(names.map((name) => [name, partOf(attributes, name) ?? null]));
}

/** A transaction owes at most one read of each kind on an object. */
function without(all: readonly Owed[], paid: Owed): Owed[] {
  return all.filter(({ txn, before }) => txn !== paid.txn || !before !== !paid.before);
}
