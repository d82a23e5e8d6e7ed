import { examinePlan, isOpen, readLog, type Diagnostic, type Examined, type Log } from "../../kernel/host.ts";
import { FILE } from "./documents.ts";
import { surveyState, type Survey } from "./overview.ts";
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

  survey(): Promise<Survey & { warnings: readonly Diagnostic[] }> {
    return this.#once("survey", async () => {
      const warnings: Diagnostic[] = [];
      const survey = await this.subject.open(
        (workspace) => surveyState(workspace, this.subject.describePlans),
        {
          onEvent: (event) => event.kind === "warning" && warnings.push(event.warning),
        },
      );
      this.watch.expectChangeAt(nextDeadline(survey));
      return { ...survey, warnings };
    });
  }

  /** A plan file is shown even where its state cannot be opened. */
  async surveyFor(id: string): Promise<Survey | undefined> {
    return id === FILE ? this.survey().catch(() => undefined) : this.survey();
  }

  plan(id: string): Promise<Examined> {
    return this.#once(`plan ${id}`, async () => {
      const alone = !(await this.surveyFor(id));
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

function nextDeadline({ plans, claims }: Survey): number {
  return [...plans.filter(({ status }) => isOpen(status)), ...claims].reduce(
    (earliest, { expires }) => Math.min(earliest, Date.parse(expires)),
    Infinity,
  );
}
