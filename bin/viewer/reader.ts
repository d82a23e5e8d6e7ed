import { examinePlan, isOpen, readLog, type Diagnostic, type Examined, type Log } from "../../kernel/host.ts";
import { FILE } from "./documents.ts";
import { readStateView, type StateView } from "./state-view.ts";
import { openPlan, type Subject } from "./subject.ts";
import type { Watch } from "./watch.ts";

/** A plan holds every value that it changes, so only the last few readings stay in memory. */
const MOST_READINGS = 8;

/** Reads each thing once for each version of the state, however many pages ask for it. */
export class Reader {
  readonly #readings = new Map<string, Promise<unknown>>();
  #version = 0;
  #log: Log = [];

  constructor(
    private readonly subject: Subject,
    private readonly watch: Watch,
  ) {}

  stateView(): Promise<StateView & { warnings: readonly Diagnostic[] }> {
    return this.#once("stateView", async () => {
      const warnings: Diagnostic[] = [];
      const stateView = await this.subject.open(readStateView, {
        onEvent: (event) => event.kind === "warning" && warnings.push(event.warning),
      });
      this.watch.expectChangeAt(nextDeadline(stateView));
      return { ...stateView, warnings };
    });
  }

  /** A plan file is shown even where its state cannot be opened. */
  async stateViewFor(id: string): Promise<StateView | undefined> {
    return id === FILE ? this.stateView().catch(() => undefined) : this.stateView();
  }

  plan(id: string): Promise<Examined> {
    return this.#once(`plan ${id}`, async () => {
      const alone = !(await this.stateViewFor(id));
      return this.subject.open(async (workspace) =>
        examinePlan(workspace, await openPlan(this.subject, workspace, id), { alone }),
      );
    });
  }

  log(): Promise<Log> {
    return this.#once(
      "log",
      async () => (this.#log = await this.subject.open((workspace) => readLog(workspace, this.#log))),
    );
  }

  #once<T>(key: string, read: () => Promise<T>): Promise<T> {
    const readings = this.#readings;
    if (this.#version !== this.watch.version) readings.clear();
    this.#version = this.watch.version;

    const reading = (readings.get(key) as Promise<T> | undefined) ?? read();
    readings.delete(key);
    readings.set(key, reading);
    for (const oldest of [...readings.keys()].slice(0, -MOST_READINGS)) readings.delete(oldest);
    // A failure is not kept, so that asking again is worth it.
    reading.catch(() => readings.get(key) === reading && readings.delete(key));
    return reading;
  }
}

function nextDeadline({ plans, claims }: StateView): number {
  return [...plans.filter(({ status }) => isOpen(status)), ...claims].reduce(
    (earliest, { expires }) => Math.min(earliest, Date.parse(expires)),
    Infinity,
  );
}
