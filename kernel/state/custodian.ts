import type { Address } from "../model/address.ts";
import { PravoError, type Diagnostic } from "../model/diagnostics.ts";
import type { BaseRecord, Output, Resource } from "../model/record.ts";
import type { Custody, Holdings, ForeignState } from "../ports/custody.ts";
import { outputKey, resourceKey } from "../ports/keys.ts";
import type { StateAccess, Version } from "../ports/store.ts";
import { Snapshot } from "./snapshot.ts";

/** Of a record that no store holds. No real record has it, so a plan that rests on one is stale. */
const UNRECORDED = "unrecorded";

export interface CustodianNeeds {
  readonly open: (state: StateAccess) => Promise<Custody>;
  readonly estateOf: (foreign: ForeignState) => Promise<Holdings>;
}

/** Keeps a run from writing while another tool has the root, and gives it that tool's records to read. */
export class Custodian {
  #custody: Promise<Custody> | undefined;
  #isOwn = false;
  #last: { readonly foreign: ForeignState; readonly estate: Promise<Holdings> } | undefined;

  constructor(
    private readonly state: StateAccess,
    private readonly needs: CustodianNeeds,
  ) {}

  /** From now on the run reads and writes pravo's own state: to seal it, to restore it, or to take the root over. */
  standAside(): void {
    this.#isOwn = true;
  }

  /** It is asked afresh until the root is pravo's, since a viewer may run through an adoption. */
  async foreign(): Promise<ForeignState | undefined> {
    if (this.#isOwn) return undefined;
    const foreign = await (await this.#open()).foreign();
    if (!foreign) this.#isOwn = true;
    return foreign;
  }

  async standIn(lineage: () => Promise<string | null>): Promise<Snapshot | undefined> {
    const foreign = await this.foreign();
    if (!foreign) return undefined;
    if (this.#last?.foreign !== foreign) this.#last = { foreign, estate: this.needs.estateOf(foreign) };
    return overlaid(new Snapshot(await lineage(), [], [], []), await this.#last.estate, foreign.notice);
  }

  async requireOwn(): Promise<void> {
    const foreign = await this.foreign();
    if (foreign) throw new PravoError("refused", foreign.refusal);
  }

  async requireUncontested(): Promise<void> {
    await this.requireOwn();
    await (await this.#open()).requireUncontested();
  }

  async beforeApply(): Promise<void> {
    await (await this.#open()).beforeApply();
  }

  /** What `requireUncontested` would refuse with. */
  objections(): Promise<readonly Diagnostic[]> {
    return this.requireUncontested().then(
      () => [],
      (error: unknown) => {
        if (!(error instanceof PravoError)) throw error;
        return error.diagnostics;
      },
    );
  }

  #open(): Promise<Custody> {
    return (this.#custody ??= this.needs.open(this.state));
  }
}

/** Null removes a record. */
export interface Overlay {
  readonly resources: ReadonlyMap<Address, Resource | null>;
  readonly outputs: ReadonlyMap<Address, Output | null>;
}

/** `base` as it would be with these records. It is for reading only. */
export function overlaid(base: Snapshot, { resources, outputs }: Overlay, notice?: Diagnostic): Snapshot {
  const unstored = <T extends Pick<BaseRecord, "address">>(keyOf: (address: Address) => string, data: T) => ({
    key: keyOf(data.address),
    version: UNRECORDED as Version,
    data: { counter: 0, txn: "", ...data },
  });
  const records = new Map(base.records);
  for (const [address, resource] of resources) {
    const [stamp, revision] = resource ? [UNRECORDED, 1] : [null, 0];
    records.set(address, unstored(resourceKey, { address, resource, stamp, revision }));
  }
  return new Snapshot(
    base.lineage,
    [...records.values()],
    Array.from(new Map([...base.outputs, ...outputs]), ([address, output]) =>
      unstored(outputKey, { address, output }),
    ),
    [...base.marks.values()],
    [...base.effects.values()],
    undefined,
    notice,
  );
}
