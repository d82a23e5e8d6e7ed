import {
  applyPlan,
  examinePlan,
  holdupsOf,
  PravoError,
  timestamp,
  type RunEvent,
  type SavedPlan,
  type Workspace,
} from "../../kernel/host.ts";
import type { Notice, Run, Step } from "./documents.ts";
import { openPlan, type Subject } from "./subject.ts";
import { isInterruption, noticeOf, noticesOf } from "./views/notices.ts";
import { requireShown } from "./views/plan.ts";

const LATEST_STEPS = 12;

interface Order {
  readonly id: string;
  readonly fingerprint: string;
  readonly plan: Run["plan"];
  /** For the claim and the log. */
  readonly reason?: string;
}

/** The applies that pages have started. They belong to the server, so a closed tab ends none. */
export class Runs {
  version = 0;
  readonly #latest = new Map<string, Tracker>();
  readonly #running = new Map<string, Promise<void>>();

  constructor(
    private readonly subject: Subject,
    private readonly listeners: { onProgress: () => void; onEnd: () => Promise<void> },
  ) {}

  latest(id: string): Run | null {
    return this.#latest.get(id)?.document() ?? null;
  }

  start(order: Order): void {
    const { id } = order;
    const refusal = (summary: string) => new PravoError("claimed", { summary });
    if (this.#running.has(id)) throw refusal("this plan is being applied already");
    if (this.subject.home.interrupted) throw refusal("the viewer is stopping");

    const tracker = new Tracker(order.plan);
    this.#latest.set(id, tracker);
    this.#running.set(id, this.#apply(order, tracker));
    this.#announce();
  }

  /** Waits for those that are running, and tells how the latest of each plan ended. */
  async settled(): Promise<Record<string, Run>> {
    await Promise.all(this.#running.values());
    return Object.fromEntries([...this.#latest].map(([id, tracker]) => [id, tracker.document()]));
  }

  async #apply({ id, fingerprint, reason }: Order, tracker: Tracker): Promise<void> {
    const { subject } = this;
    let isHeldUp = false;
    const job = async (workspace: Workspace) => {
      const saved = await openPlan(subject, workspace, id);
      const examined = await examinePlan(workspace, saved);
      requireShown(examined, fingerprint);
      const { status, apply_only: only } = examined.summary;
      try {
        return await applyPlan(
          workspace.pinnedTo(saved.plan.inputs),
          tracker.following(saved),
          status === "partly-stale" ? { only } : {},
        );
      } catch (error) {
        // A lost claim, or another tool's lock, fails in the same way.
        const isClash = error instanceof PravoError && error.failure === "claimed" && !tracker.txn;
        isHeldUp = isClash && (await holdupsOf(workspace, saved)).length > 0;
        throw error;
      }
    };
    const onEvent = (event: RunEvent) => {
      tracker.hear(event);
      subject.home.emit(event);
      this.#announce();
    };

    const outcome = await subject.open(job, { onEvent, reason }).then(
      ({ applied }): Outcome => ({ state: "finished", result: applied }),
      (error: unknown): Outcome => ({
        state: subject.home.interrupted ? "interrupted" : isHeldUp ? "held-up" : "failed",
        errors: noticesOf(error),
      }),
    );
    // The tab may be closed, so the terminal hears of a failure too.
    for (const error of outcome.errors ?? [])
      subject.home.warn({ ...error, summary: `${id}: ${error.summary}` });
    await this.listeners.onEnd();
    tracker.outcome = { ...outcome, ended: timestamp(subject.home.now()) };
    this.#running.delete(id);
    this.#announce();
  }

  #announce(): void {
    this.version++;
    this.listeners.onProgress();
  }
}

type Outcome = Pick<Run, "state" | "result" | "ended"> & Partial<Pick<Run, "errors">>;

/** Folds the events of one apply into what a page draws. */
class Tracker {
  outcome: Outcome = { state: "running" };
  txn: string | undefined;
  readonly #unfinished = new Map<string, Step>();
  readonly #warnings = new Map<string, Notice>();
  #finished: Step[] = [];
  #done = 0;
  #total = 0;

  constructor(private readonly plan: Run["plan"]) {}

  /** The first thing that an apply notes in a plan's progress is its transaction. */
  following(saved: SavedPlan): SavedPlan {
    const advance: SavedPlan["advance"] = (change) =>
      saved.advance((before) => {
        const after = change(before);
        this.txn ??= after.txns.at(-1);
        return after;
      });
    return { ...saved, advance };
  }

  hear(event: RunEvent): void {
    if (event.kind === "applying") this.#total = event.operations;
    if (event.kind === "warning") this.#warnings.set(JSON.stringify(event), noticeOf(event.warning));
    if (!("operation" in event)) return;

    const step = { addr: event.address, operation: event.operation, state: event.kind };
    if (event.kind === "finished") {
      this.#unfinished.delete(event.address);
      this.#finished = [...this.#finished, { ...step, elapsed: event.elapsed }].slice(-LATEST_STEPS);
      this.#done++;
    } else {
      this.#unfinished.set(event.address, step);
    }
  }

  document(): Run {
    return {
      plan: this.plan,
      txn: this.txn,
      done: this.#done,
      total: this.#total,
      steps: [...this.#finished, ...this.#unfinished.values()],
      warnings: [...this.#warnings.values()],
      ...this.outcome,
      errors: this.outcome.errors?.filter(({ summary }) => !isInterruption(summary)) ?? [],
    };
  }
}
