import type { Change } from "../model/change.ts";
import type { PravoError } from "../model/diagnostics.ts";
import type { Gate } from "../plans/gate.ts";
import { Bookkeeping } from "./bookkeeping.ts";
import { Calls } from "./calls.ts";
import { Executor } from "./executor.ts";
import { Lookout } from "./lookout.ts";
import { lost } from "./losses.ts";
import type { Operation } from "./order.ts";
import { Precheck } from "./precheck.ts";
import { ReadBack } from "./read-back.ts";
import { SideEffects } from "./side-effects.ts";
import type { Site } from "./site.ts";
import { Watches } from "./watches.ts";

/** Has a plan's operations carried out, with the reads around them: before, of the neighbours, and back. */
export class Supervision {
  readonly #precheck: Precheck;
  readonly #effects: SideEffects;
  readonly #watches: Watches;
  readonly #readBack: ReadBack;
  readonly #executor: Executor;

  constructor(
    private readonly site: Site,
    gate: Gate,
    private readonly operations: readonly Operation[],
    /** The changes that earlier runs of the plan have made. */
    private readonly done: readonly Change[],
  ) {
    const calls = new Calls(site.workspace, site.transaction, site.plan);
    const books = new Bookkeeping(site, calls);
    const lookout = new Lookout(site);
    this.#precheck = new Precheck(site, books, lookout);
    this.#effects = new SideEffects(site, lookout);
    this.#watches = new Watches(site, lookout, this.#effects, operations);
    this.#readBack = new ReadBack(site, lookout, this.#effects, operations, done);
    this.#executor = new Executor(site, gate, calls, books, lookout, this.#precheck);
  }

  /** Reads the objects that the operations change, and refuses if one is not as planned. It writes only marks. */
  check(): Promise<void> {
    return this.#precheck.requireAsPlanned([...new Set(this.operations.map(({ change }) => change))]);
  }

  /** Comes before the first operation. */
  start(): Promise<void> {
    return this.#effects.payOldDebts();
  }

  run(operation: Operation): Promise<void> {
    return this.#readBack.during(operation, () => this.#watched(operation));
  }

  /** True if only `finish` can tell whether all that the operations made is still there. */
  get hasReadsBack(): boolean {
    return this.#readBack.isNeeded || this.#watches.missed.size > 0;
  }

  /** Comes after the last operation, and gives an error for each object that is lost. */
  async finish(): Promise<unknown[]> {
    await this.#watches.finish();
    const losses = await this.#readBack.finish(this.#watches.missed, (operation) => this.#watched(operation));
    return losses.length > 0 ? losses : this.#earlierLosses();
  }

  /** A run that resumes a plan has not applied it while an object that an earlier run made is gone. */
  #earlierLosses(): PravoError[] {
    return this.done
      .filter(
        (change) => "after" in change && this.site.transaction.margins.markOn(change.address)?.found === null,
      )
      .map(({ address }) => lost(address, "an earlier run of this plan made it, and it no longer exists"));
  }

  #watched(operation: Operation): Promise<void> {
    return this.#watches.during(operation, () => this.#executor.run(operation));
  }
}
