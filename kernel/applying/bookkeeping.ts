import type { Address } from "../model/address.ts";
import type { Change } from "../model/change.ts";
import { digestOf } from "../model/digest.ts";
import { interrupt, withDeposed, type Resource } from "../model/record.ts";
import type { Plan } from "../plans/plan.ts";
import type { Transaction } from "../state/transaction.ts";
import type { Calls } from "./calls.ts";

/** The writes of a plan that call no provider, and what the records tell of how far a change has come. */
export class Bookkeeping {
  constructor(
    private readonly transaction: Transaction,
    private readonly plan: Plan,
    private readonly calls: Calls,
  ) {}

  /** This run or an earlier one of the plan has changed the record. Anyone else's change would be a conflict. */
  isBegun(change: Change): boolean {
    const { stamp, changed } = this.transaction.record(change.address);
    if (change.from !== undefined || stamp !== this.plan.basis[change.address]?.stamp) return true;
    // An import that is replaced starts without a stamp, and has none again half-way.
    return change.import !== undefined && "prior" in change && changed?.txn !== change.lastApplied?.txn;
  }

  /** What the plan saw, unless the change has begun. */
  priorOf(change: Change): Resource | null {
    if (this.isBegun(change)) return this.transaction.record(change.address).resource;
    return "prior" in change ? change.prior : null;
  }

  deposedAt(address: Address): readonly Resource[] {
    return this.transaction.record(address).resource?.deposed ?? [];
  }

  /** Does nothing if the record has moved already. */
  async move(change: Change, from: Address): Promise<void> {
    const recorded = this.transaction.record(from).resource;
    if (!recorded) return;
    const resource = arriving(change, recorded);
    await this.calls.announce(change.address, "move", async () => {
      await this.transaction.move(from, change.address, resource && withDeposed(resource, recorded.deposed));
      return resource;
    });
  }

  adopt(address: Address, resource: Resource, imported: string | undefined): Promise<void> {
    return this.calls.announce(address, "import", async () => {
      await this.transaction.restate(address, { resource, outcome: "imported", imported });
      return resource;
    });
  }

  async catchUp(address: Address, wanted: Resource | null): Promise<void> {
    const { transaction } = this;
    const record = transaction.record(address);
    const next = wanted && withDeposed(wanted, this.deposedAt(address));
    const substance = (resource: Resource | null) =>
      digestOf(resource && [resource.attributes, resource.edges, resource.preventDestroy]);
    if (substance(next) === substance(record.resource) && !transaction.snapshot.marks.has(address)) {
      // Its stamp stays, so that no pending plan turns stale.
      await transaction.amend({ ...interrupt(record), resource: next }, "record refreshed");
    } else {
      await transaction.restate(address, { resource: next, outcome: next ? "record updated" : "found gone" });
    }
  }
}

/** What a moved record holds on arrival. It has no hash while its change has more to do. */
function arriving(change: Change, recorded: Resource): Resource | null {
  if (change.action === "move") return change.next;
  if ("prior" in change) return { ...change.prior, hash: null };
  // The object is gone, and its record is kept only for the deposed ones.
  return recorded.deposed ? { ...recorded, hash: null, tainted: undefined } : null;
}
