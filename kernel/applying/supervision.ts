import type { Change } from "../model/plan/change.ts";
import { PravoError } from "../model/diagnostics.ts";
import { GONE } from "../model/plan/reasons.ts";
import { mapLimited } from "../model/schedule.ts";
import type { Gate } from "../verdict/gate.ts";
import { Bookkeeping } from "./bookkeeping.ts";
import { Calls } from "./calls.ts";
import { Executor } from "./executor.ts";
import { Provisioning } from "./provisioning/provisioning.ts";
import { ObjectReader } from "./reads/reader.ts";
import { lost } from "./reads/losses.ts";
import type { Task } from "../model/plan/order.ts";
import { Precheck } from "./reads/precheck.ts";
import { ReadBack } from "./reads/read-back.ts";
import { SideEffects } from "./reads/side-effects.ts";
import type { ApplyContext } from "./context.ts";
import { Watches } from "./reads/watches.ts";

/** Has a plan's tasks carried out, with the reads around them: before, of the neighbours, and back. */
export class Supervision {
  readonly #books: Bookkeeping;
  readonly #precheck: Precheck;
  readonly #effects: SideEffects;
  readonly #watches: Watches;
  readonly #readBack: ReadBack;
  readonly #provisioning: Provisioning;
  readonly #executor: Executor;

  constructor(
    private readonly context: ApplyContext,
    gate: Gate,
    private readonly tasks: readonly Task[],
    /** The changes that earlier runs of the plan have made. */
    private readonly done: readonly Change[],
  ) {
    const calls = new Calls(context.workspace, context.transaction, context.plan);
    const books = (this.#books = new Bookkeeping(context, calls));
    const reader = new ObjectReader(context);
    this.#precheck = new Precheck(context, books, reader);
    this.#effects = new SideEffects(context, reader);
    this.#watches = new Watches(context, reader, this.#effects, tasks);
    this.#readBack = new ReadBack(context, reader, this.#effects, tasks, done);
    this.#provisioning = new Provisioning(context, gate);
    this.#executor = new Executor(context, gate, calls, books, reader, this.#precheck, this.#provisioning);
  }

  /** Reads the objects that the tasks change, and refuses if one is not as planned. It writes only marks. */
  async check(): Promise<void> {
    const changes = [...new Set(this.tasks.map(({ change }) => change))];
    for (const change of changes) await this.#provisioning.rehearse(change);
    await this.#precheck.requireAsPlanned(changes);
  }

  /** Comes before the first task. */
  async start(): Promise<void> {
    await this.#effects.payOldDebts();
    this.#requireNoneLost();
    const builds = this.tasks.filter(({ phase, change }) => phase === "build" && change.action === "replace");
    await mapLimited(builds, ({ change }) => this.#books.noteTriggers(change));
  }

  run(task: Task): Promise<void> {
    return this.#readBack.during(task, () => this.#watched(task));
  }

  /** True if only `finish` can tell whether all that the tasks made is still there. */
  get hasReadsBack(): boolean {
    return this.#readBack.isNeeded || this.#watches.missed.size > 0;
  }

  /** Comes after the last task, and gives an error for each object that is lost. */
  async finish(): Promise<unknown[]> {
    await this.#watches.finish();
    const losses = await this.#readBack.finish(this.#watches.missed, (task) => this.#watched(task));
    return losses.length > 0 ? losses : this.#earlierLosses();
  }

  /** A change that only writes a record reads nothing, and would void the mark that an old debt has just left. */
  #requireNoneLost(): void {
    const { transaction, snapshot } = this.context;
    const isLost = ({ change }: Task) => {
      const home = this.context.homeOf(change.address);
      const isNews = snapshot.marks.get(home)?.data.found !== null;
      return "next" in change && change.next && isNews && transaction.margins.markOn(home)?.found === null;
    };
    const address = this.tasks.find(isLost)?.change.address;
    if (address !== undefined)
      throw new PravoError("stale", {
        address,
        summary: GONE,
        next: 'Run "pravo plan" again.',
      });
  }

  /** A run that resumes a plan has not applied it while an object that an earlier run made is gone. */
  #earlierLosses(): PravoError[] {
    return this.done
      .filter(
        (change) =>
          "after" in change && this.context.transaction.margins.markOn(change.address)?.found === null,
      )
      .map(({ address }) => lost(address, `an earlier run of this plan made it, and ${GONE}`));
  }

  #watched(task: Task): Promise<void> {
    return this.#watches.during(task, () => this.#executor.run(task));
  }
}
