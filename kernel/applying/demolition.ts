import type { Address } from "../model/address.ts";
import { destroys, forgets, type Change } from "../model/change.ts";
import { PravoError } from "../model/diagnostics.ts";
import { objectOf, withDeposed, type Resource } from "../model/record.ts";
import { markResult } from "../model/sensitivity.ts";
import type { RemoteObject } from "../ports/provider.ts";
import type { Evaluated } from "../ports/spec.ts";
import type { Connections } from "../providers/connections.ts";
import type { Result, Transaction } from "../state/transaction.ts";
import type { Bookkeeping } from "./bookkeeping.ts";
import type { Calls, ProviderCall } from "./calls.ts";
import { destroysLast } from "./order.ts";

/** Destroys a resource's objects: the current one, and those that are deposed. */
export class Demolition {
  constructor(
    private readonly transaction: Transaction,
    private readonly books: Bookkeeping,
    private readonly calls: Calls,
    private readonly connections: Connections,
    /** Undefined if the spec does not declare that provider. */
    private readonly settingsOf: (provider: Resource["provider"]) => Evaluated | undefined,
  ) {}

  async destroy(change: Change, doomed: Resource, imported?: string): Promise<void> {
    const { address, action, type } = change;
    await this.calls.make(change, {
      ...(await this.#deletion(address, doomed)),
      operation: "delete",
      intent: { action: action === "replace" ? action : "delete", type },
      resultOf: (object, failed) => ({
        resource: object && { ...this.#remains(doomed, object), hash: null },
        outcome: failed ? "delete failed" : "destroyed",
        halfway: action !== "delete" && !failed,
        imported,
      }),
    });
  }

  /** Destroys the deposed objects, oldest first. Each leaves the record only once it is gone. */
  async retire(change: Change): Promise<void> {
    const { address } = change;
    const leftOver =
      this.transaction.snapshot.resources.get(address)?.deposed?.length ?? change.retires?.length ?? 0;
    for (const [turn, old] of this.books.deposedAt(address).entries()) {
      const deletion = await this.#deletion(address, old);
      const { connection, request } = deletion;
      // The run that left it may have died just after deleting it.
      if (turn < leftOver && request.prior && !(await connection.read(request.prior))) {
        await this.transaction.restate(address, await this.#without(change));
        continue;
      }
      await this.calls.make(change, {
        ...deletion,
        operation: "retire",
        intent: { action: "delete", type: old.type },
        resultOf: (object) => this.#without(change, object ? this.#remains(old, object) : undefined),
      });
    }
    if (destroysLast(change) && !this.transaction.record(address).resource) throw wentToo(address);
  }

  /** The record without its oldest deposed object, or with what `remains` of that after a failure. */
  async #without(change: Change, remains?: Resource): Promise<Result> {
    const { address } = change;
    const { resource: recorded } = this.transaction.record(address);
    const deposed = [...(remains ? [remains] : []), ...this.books.deposedAt(address).slice(1)];
    const isYetToGo = destroys(change) && !destroysLast(change);
    const current = isYetToGo ? this.books.priorOf(change) : recorded;
    const resource = current && withDeposed(isYetToGo ? { ...current, hash: null } : current, deposed);
    if (remains) return { resource, outcome: "delete of the old object failed" };

    if (resource && deposed.length === 0) {
      const isGone = destroysLast(change) ? !(await this.#exists(address, resource)) : forgets(change);
      if (isGone) return { resource: null, outcome: "found gone" };
    }
    return { resource, outcome: change.action === "replace" ? "replaced" : "old object destroyed" };
  }

  async #exists(address: Address, resource: Resource): Promise<boolean> {
    const connection = await this.connections.toOwnerOf(
      address,
      resource,
      this.settingsOf(resource.provider)?.config,
    );
    return (await connection.read(await connection.upgrade(resource))) !== null;
  }

  async #deletion(
    address: Address,
    doomed: Resource,
  ): Promise<Pick<ProviderCall, "connection" | "request" | "proposal">> {
    const connection = await this.connections.toFormerOwnerOf(
      address,
      doomed,
      this.settingsOf(doomed.provider),
    );
    const request = { prior: await connection.upgrade(doomed), config: null, ignoreChanges: [] };
    return { connection, request, proposal: await connection.plan(request) };
  }

  #remains(doomed: Resource, object: RemoteObject): Resource {
    const schema = this.connections.schemaOf(doomed.provider.source, "resource", doomed.type);
    const { sensitive } = markResult(schema, object.attributes, doomed.sensitive);
    return { ...doomed, ...objectOf(object), sensitive };
  }
}

function wentToo(address: Address): PravoError {
  return new PravoError("failed", {
    address,
    summary: "destroying the old object removed the new one too",
    detail:
      "They were one real object, most likely because they had the same name. The state now records none.",
    next: "Plan and apply again to create it. Give each new object a name of its own, or do without create_before_destroy.",
  });
}
