import type { Address } from "../../model/address.ts";
import { sortedSet } from "../../model/collections.ts";
import { PravoError } from "../../model/diagnostics.ts";
import { differences, differingNames } from "../../model/differences.ts";
import { SECOND } from "../../model/duration.ts";
import type { RemoteObject, Resource } from "../../model/record.ts";
import { mapLimited } from "../../model/schedule.ts";
import { partOf } from "../../model/value.ts";
import { listSome } from "../../model/words.ts";
import type { ApplyContext } from "../context.ts";
import { lookalikesAmong } from "./lookalikes.ts";
import type { ObjectReader } from "./reader.ts";
import type { Debt, SideEffects } from "./side-effects.ts";

/** A cloud may for a moment deny an object that it has just made. */
const RETRY_AFTER = 2 * SECOND;

const UNCHECKED = "nothing confirms that it outlived this apply's deletes";

/** A delete that has ended, well or not, and the objects that it was for. */
export interface Deleted {
  readonly address: Address;
  readonly objects: readonly Resource[];
}

const addressesOf = (deleted: readonly Deleted[]) => sortedSet(deleted.map(({ address }) => address));
const destroying = (deleted: readonly Deleted[]) => `destroying ${listSome(addressesOf(deleted))}`;

/** Finds out what an apply has cost that it should not have, and says so. */
export class Losses {
  constructor(
    private readonly context: ApplyContext,
    private readonly reader: ObjectReader,
    private readonly effects: SideEffects,
  ) {}

  /** Undefined if nobody can tell. */
  async exists(address: Address, resource = this.context.resourceAt(address)): Promise<boolean | undefined> {
    const sighting = resource && (await this.reader.tryRead(address, resource, UNCHECKED));
    if (!sighting) return undefined;
    return sighting.found !== null || (sighting.isElsewhere ? undefined : false);
  }

  async existsOnRetry(
    address: Address,
    resource = this.context.resourceAt(address),
  ): Promise<boolean | undefined> {
    if (!resource) return true;
    const exists = await this.exists(address, resource);
    if (exists !== false || this.context.schemaOf(resource).isRepeatable) return exists;
    const { workspace } = this.context;
    await workspace.run.host.runtime.sleep(RETRY_AFTER, workspace.options.signal);
    return this.exists(address, resource);
  }

  /** Has the next plan create it. */
  async gone(address: Address, cause: string | readonly Deleted[]): Promise<PravoError> {
    if (typeof cause === "string") return lost(address, await this.effects.markGone(address, cause));
    return lost(address, await this.effects.markGone(address, destroying(cause)), oneObject(this.context));
  }

  /** Empties its record, so that it can be created once more. */
  async forget(address: Address, deleted: readonly Deleted[]): Promise<void> {
    const { workspace, transaction } = this.context;
    const summary = `it went with ${destroying(deleted)}, so it is created again`;
    workspace.warn({ address, summary, detail: oneObject(this.context) });
    transaction.notes.push(`${address}: ${summary}`);
    await transaction.restate(address, { resource: null, outcome: "found gone" });
  }

  /** Some objects cannot be removed, so that a delete resets them, as it does a topic's policy. */
  async resetOf(
    address: Address,
    debt: Debt,
    before: RemoteObject,
    deleted: () => readonly Deleted[],
  ): Promise<PravoError[]> {
    const { context } = this;
    const [resource, found] = [context.resourceAt(address), this.reader.latest(address)?.found];
    if (!resource || !found || context.nodes.get(address)?.kind !== "resource") return [];

    const schema = context.schemaOf(resource);
    const all = differences(schema, before.attributes, found.attributes, context.ignoredIn(address));
    const names = sortedSet(all.filter(({ quiet }) => !quiet).map(({ path }) => String(path[0])));
    const reset = names.filter(
      (name) => (partOf(context.evaluate(address).config.value, name) ?? null) !== null,
    );
    if (reset.length === 0) return [];
    const culprits = deleted().filter(({ objects }) => objects.some(({ type }) => type === resource.type));
    if (culprits.length === 0) return [];

    // As a side effect on what the spec sets, it has the next plan reach the resource.
    const words = destroying(culprits);
    if (differingNames(schema, resource.attributes, found.attributes).length > 0)
      await this.effects.record(address, debt, before, found, { words, sources: addressesOf(culprits) });
    const summary = `its ${listSome(reset)} changed with ${words}`;
    return [
      new PravoError("failed", {
        address,
        summary,
        detail: oneObject(this.context),
        next: "Plan and apply again to restore it.",
      }),
    ];
  }

  /** Another apply may have made the very object that this one was about to destroy. */
  async amongOthersWork(deleted: readonly Deleted[]): Promise<PravoError[]> {
    const { transaction, workspace } = this.context;
    const latest = await (await workspace.state()).snapshot();
    const isOthersWork = (address: Address) => {
      const { stamp, intent } = latest.record(address) ?? {};
      return !intent && stamp !== transaction.record(address).stamp;
    };
    const lookalikesOf = lookalikesAmong(
      [...latest.resources].filter(([address]) => isOthersWork(address)),
      () => true,
    );
    const suspects = sortedSet(deleted.flatMap(({ objects }) => objects.flatMap(lookalikesOf)));

    const errors = await mapLimited(suspects, async (address) => {
      const [record, resource] = [latest.record(address), latest.resources.get(address)];
      const isKnown = resource && this.context.knownSchemaOf(resource.provider.source, resource.type);
      if (!record || !isKnown || (await this.existsOnRetry(address, resource)) !== false) return [];
      await transaction.margins.mark(record, { found: null, pending: true });
      const summary = `another apply has just made it, and it no longer exists after ${destroying(deleted)}`;
      return [lost(address, summary, oneObject(this.context))];
    });
    return errors.flat();
  }

  /** Their hashes no longer match, so the next plan reaches them. */
  outdatedReadersOf(remade: ReadonlySet<Address>): PravoError[] {
    const { context } = this;
    return (remade.size > 0 ? context.plan.changes : []).flatMap(({ address, edges }) => {
      const read = edges.filter((edge) => remade.has(edge));
      const [node, resource] = [context.nodes.get(address), context.resourceAt(address)];
      if (read.length === 0 || node?.kind !== "resource" || !resource || !context.hasWritten(address))
        return [];
      if (context.declarer.declare(node).hash === resource.hash) return [];
      const summary = `it was given values of ${listSome(read)} that changed when that was created again`;
      return new PravoError("failed", {
        address,
        summary,
        next: "Plan and apply again to bring it up to date.",
      });
    });
  }
}

export function unconfirmed(address: Address): PravoError {
  const summary = "it may have gone with an object that this apply destroyed, and could not be read";
  return new PravoError("failed", { address, summary, next: "Plan and apply again: that reads it." });
}

export function lost(address: Address, summary: string, detail?: string): PravoError {
  return new PravoError("failed", { address, summary, detail, next: "Plan and apply again to create it." });
}

function oneObject({ workspace }: ApplyContext): string {
  return `They were most likely one real object. To rename a resource and keep its object, use ${workspace.language.spell("from")}.`;
}
