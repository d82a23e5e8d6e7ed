import type { Address } from "../model/address.ts";
import type { Change } from "../model/change.ts";
import { ensure, sortedSet } from "../model/collections.ts";
import { PravoError } from "../model/diagnostics.ts";
import { SECOND } from "../model/duration.ts";
import { doomedBy } from "../model/names.ts";
import type { Resource } from "../model/record.ts";
import { mapLimited } from "../model/schedule.ts";
import { partOf } from "../model/value.ts";
import { listSome } from "../model/words.ts";
import { differences, differingNames } from "../planning/differences.ts";
import type { RemoteObject } from "../ports/provider.ts";
import { lookalikesAmong } from "./lookalikes.ts";
import type { Lookout } from "./lookout.ts";
import type { Operation } from "./order.ts";
import type { Debt, SideEffects } from "./side-effects.ts";
import type { Site } from "./site.ts";

/** A cloud may for a moment deny an object that it has just made. */
const RETRY_AFTER = 2 * SECOND;

const UNCHECKED = "nothing confirms that it outlived this apply's deletes";

/** An object that must exist when the apply ends, and that a delete could take along. */
interface Exposed {
  readonly address: Address;
  /** The operation of this run that made it, or changed it. */
  readonly operation?: Operation;
  /** How many deletes had ended when it came to be exposed. */
  readonly since: number;
  readonly debt: Debt;
  /** The object as it stood before a delete, as far as that is known. */
  before?: RemoteObject | null;
  /** Whether a read found it before a delete. */
  seen?: Promise<boolean | undefined>;
}

/** Two resources may be one real object, however differently they name it. Only a read after the delete can tell. */
export class ReadBack {
  readonly #exposed = new Map<Address, Exposed>();
  #unseen: Exposed[] = [];
  readonly #deletes: ReadonlySet<Operation>;
  /** The addresses of the deletes that have ended, in order. */
  readonly #ended: Address[] = [];
  readonly #doomedTypes: ReadonlyMap<Address, string | undefined>;
  readonly #bystanders = new Map<Address, Promise<void>>();
  readonly #lookalikesOf: (doomed: Resource) => Address[];
  #builtEarlier: readonly Address[];

  constructor(
    private readonly site: Site,
    private readonly lookout: Lookout,
    private readonly effects: SideEffects,
    operations: readonly Operation[],
    /** The plan's changes that earlier runs have made. */
    done: readonly Change[],
  ) {
    const isReal = (resource: Resource) => !site.schemaOf(resource).isRecordOnly;
    this.#deletes = new Set(
      operations.filter(({ phase, change }) => phase === "destroy" && doomedBy(change).some(isReal)),
    );
    this.#doomedTypes = new Map(
      [...this.#deletes].map(({ change }) => [change.address, doomedBy(change)[0]?.type]),
    );
    this.#builtEarlier = done.filter(leavesObject).map(({ address }) => address);
    const leaving = new Set([...this.#deletes].map(({ change }) => change.address));
    const staying = leaving.size > 0 ? [...site.snapshot.resources] : [];
    this.#lookalikesOf = lookalikesAmong(staying, (address) => !leaving.has(address));
  }

  get isNeeded(): boolean {
    return [...this.#exposed.values()].some(({ since }) => since < this.#ended.length);
  }

  async during(operation: Operation, work: () => Promise<void>): Promise<void> {
    const { change, phase } = operation;
    if (this.#deletes.has(operation)) {
      await this.#beforeDelete(change);
      return work().finally(() => this.#ended.push(change.address));
    }
    const since = this.#ended.length;
    const node = this.site.nodes.get(change.address);
    const isExposed = phase === "build" && leavesObject(change) && since < this.#deletes.size;
    if (!isExposed || node?.kind !== "resource" || this.site.schemaOf(node).isRecordOnly) return work();

    const debt = await this.effects.oweCheck(change.address);
    await work();
    this.#expose({ address: change.address, operation, since, debt }, this.site.schemaOf(node).isRepeatable);
  }

  /** Makes again what a delete took along, where that is safe. Gives an error for each loss that remains. */
  async finish(
    missed: ReadonlyMap<Address, string>,
    rebuild: (operation: Operation) => Promise<void>,
  ): Promise<unknown[]> {
    const exposed = [...this.#exposed.values()];
    const exists = await mapLimited(exposed, (entry) => this.#stillExists(entry));
    const errors: unknown[] = await this.#otherLosses(missed);
    const remade = new Set<Address>();
    for (const { address, operation, seen } of exposed.filter((_, i) => exists[i] === undefined))
      if (operation ?? (await seen)) errors.push(unconfirmed(address));
    await mapLimited(
      exposed.filter(({ since }, i) => exists[i] && since < this.#ended.length),
      (entry) => this.#requireIntact(entry).catch((error: unknown) => errors.push(error)),
    );
    // They are in the order in which they were built, so each comes after what it stands on.
    for (const entry of exposed.filter((_, i) => exists[i] === false)) {
      try {
        await this.#mend(entry, rebuild);
        remade.add(entry.address);
      } catch (error) {
        errors.push(error);
      }
    }
    // The read of any other stays owed, in case its loss could not be written down.
    await mapLimited(
      exposed.filter(({ address }, i) => exists[i] || remade.has(address)),
      ({ debt }) => this.effects.clear(debt),
    );
    return [...errors, ...this.#outdatedReadersOf(remade)];
  }

  async #beforeDelete(change: Change): Promise<void> {
    const { address, retires } = change;
    const dependents = new Set(change.dependents);
    const lookalikes = doomedBy(change).flatMap(this.#lookalikesOf);
    const survivor = retires && !("after" in change) && change.action !== "delete" ? [address] : [];
    const bystanders = [
      ...this.#builtEarlier,
      ...survivor,
      ...lookalikes.filter((other) => !dependents.has(other)),
    ];
    this.#builtEarlier = [];
    await mapLimited(bystanders, (other) =>
      ensure(this.#bystanders, other, async () => {
        const [resource, since] = [this.site.resourceAt(other), this.#ended.length];
        const schema = resource && this.site.knownSchemaOf(resource.provider.source, resource.type);
        if (!schema || schema.isRecordOnly || this.#exposed.has(other)) return;
        const debt = await this.effects.oweCheck(other);
        if (!this.#exposed.has(other)) this.#expose({ address: other, since, debt });
      }),
    );

    const unseen = this.#unseen;
    await mapLimited(unseen, (entry) => (entry.seen ??= this.#see(entry)));
    this.#unseen = this.#unseen.filter(({ seen }) => seen === undefined);
  }

  /** One that can simply be made again need not be read beforehand. */
  #expose(entry: Exposed, isRepeatable = false): void {
    entry.before = entry.operation && this.site.resourceAt(entry.address);
    this.#exposed.delete(entry.address);
    this.#exposed.set(entry.address, entry);
    if (!isRepeatable) this.#unseen.push(entry);
  }

  async #see(entry: Exposed): Promise<boolean | undefined> {
    const exists = await this.#exists(entry.address);
    if (exists) entry.before ??= this.lookout.latest(entry.address)?.found;
    return exists;
  }

  /** Some objects cannot be removed, so that a delete resets them, as it does a topic's policy. */
  async #requireIntact({ address, since, before, debt }: Exposed): Promise<void> {
    const { site } = this;
    const [resource, found] = [site.resourceAt(address), this.lookout.latest(address)?.found];
    if (!resource || !before || !found || site.nodes.get(address)?.kind !== "resource") return;

    const { config } = site.evaluate(address);
    const all = differences(
      site.schemaOf(resource),
      before.attributes,
      found.attributes,
      site.ignoredIn(address),
    );
    const names = all.filter(({ quiet }) => !quiet).map(({ path }) => String(path[0]));
    const reset = sortedSet(names).filter((name) => (partOf(config.value, name) ?? null) !== null);
    const ended = reset.length > 0 ? sortedSet(this.#ended.slice(since)) : [];
    const sources = ended.filter((other) => this.#doomedTypes.get(other) === resource.type);
    if (sources.length === 0) return;

    // As a side effect on what the spec sets, it has the next plan reach the resource.
    const words = `destroying ${listSome(sources)}`;
    if (differingNames(site.schemaOf(resource), resource.attributes, found.attributes).length > 0)
      await this.effects.record(address, debt, before, found, { words, sources });
    const summary = `its ${listSome(reset)} changed with ${words}`;
    throw new PravoError("failed", {
      address,
      summary,
      detail: ONE_OBJECT,
      next: "Plan and apply again to restore it.",
    });
  }

  /** Undefined if nobody can tell. */
  async #exists(address: Address): Promise<boolean | undefined> {
    const resource = this.site.resourceAt(address);
    const sighting = resource && (await this.lookout.tryRead(address, resource, UNCHECKED));
    if (!sighting) return undefined;
    return sighting.found !== null || (sighting.isElsewhere ? undefined : false);
  }

  async #stillExists({ address, operation, since, seen }: Exposed): Promise<boolean | undefined> {
    // One that was missing before the delete is not this apply's loss.
    if (since === this.#ended.length || (!operation && (await seen) === false)) return true;
    return this.#existsOnRetry(address);
  }

  /** Those that went with a change other than a delete. */
  async #otherLosses(missed: ReadonlyMap<Address, string>): Promise<PravoError[]> {
    const isReadBack = (address: Address) =>
      (this.#exposed.get(address)?.since ?? Infinity) < this.#ended.length;
    const errors = await mapLimited([...missed], async ([address, cause]) =>
      isReadBack(address) || (await this.#existsOnRetry(address)) !== false
        ? []
        : [lost(address, await this.effects.markGone(address, cause))],
    );
    return errors.flat();
  }

  async #existsOnRetry(address: Address): Promise<boolean | undefined> {
    const resource = this.site.resourceAt(address);
    if (!resource) return true;
    const exists = await this.#exists(address);
    if (exists !== false || this.site.schemaOf(resource).isRepeatable) return exists;
    const { workspace } = this.site;
    await workspace.host.runtime.sleep(RETRY_AFTER, workspace.options.signal);
    return this.#exists(address);
  }

  async #mend(entry: Exposed, rebuild: (operation: Operation) => Promise<void>): Promise<void> {
    const { site } = this;
    const { address, operation, since, seen } = entry;
    const cause = `destroying ${listSome(sortedSet(this.#ended.slice(since)))}`;
    const resource = site.resourceAt(address);
    const wasShown = operation && ["create", "replace"].includes(operation.change.action);
    const isCertain = resource && !resource.deposed && (site.schemaOf(resource).isRepeatable || (await seen));
    if (!wasShown || !isCertain) throw lost(address, await this.effects.markGone(address, cause), ONE_OBJECT);

    const summary = `it went with ${cause}, so it is created again`;
    site.workspace.warn({ address, summary, detail: ONE_OBJECT });
    site.transaction.notes.push(`${address}: ${summary}`);
    await site.transaction.restate(address, { resource: null, outcome: "found gone" });
    await rebuild(operation);
  }

  /** Their hashes no longer match, so the next plan reaches them. */
  #outdatedReadersOf(remade: ReadonlySet<Address>): PravoError[] {
    const { site } = this;
    return (remade.size > 0 ? site.plan.changes : []).flatMap(({ address, edges }) => {
      const read = edges.filter((edge) => remade.has(edge));
      const [node, resource] = [site.nodes.get(address), site.resourceAt(address)];
      if (read.length === 0 || node?.kind !== "resource" || !resource || !site.hasWritten(address)) return [];
      if (site.declarer.declare(node).hash === resource.hash) return [];
      const summary = `it was given values of ${listSome(read)} that changed when that was created again`;
      return new PravoError("failed", {
        address,
        summary,
        next: "Plan and apply again to bring it up to date.",
      });
    });
  }
}

const leavesObject = (change: Change) => "after" in change || change.action === "import";

const ONE_OBJECT =
  "They were most likely one real object. To rename a resource and keep its object, use $from.";

function unconfirmed(address: Address): PravoError {
  const summary = "it may have gone with an object that this apply destroyed, and could not be read";
  return new PravoError("failed", { address, summary, next: "Plan and apply again: that reads it." });
}

export function lost(address: Address, summary: string, detail?: string): PravoError {
  return new PravoError("failed", { address, summary, detail, next: "Plan and apply again to create it." });
}
