import { quiet, type Clock } from "../kernel/rig/clock.ts";
import { faults, outage, isChange, type Gate, type Step } from "../kernel/rig/steps.ts";
import { DAY } from "../kernel/rig/team.ts";
import { LEASE, type Scenario } from "./scenario.ts";

/** One command of one client. */
export class Process {
  readonly stop = new AbortController();
  readonly faults: string[] = [];
  frozenUntil = 0;
  isDead = false;
  die = () => {};
  readonly death = new Promise<void>((resolve) => (this.die = resolve));

  constructor(readonly name: string) {}
}

interface Waiting {
  readonly process: Process;
  readonly step: Step;
  readonly perform: () => Promise<unknown>;
  readonly reply: (outcome: Promise<unknown>) => void;
  /** When it can take effect. */
  readonly due: number;
  /** A fault has struck it already. */
  readonly isStruck?: boolean;
}

const ANY = ["crash", "freezeBefore", "freezeAfter", "signal"] as const;
const READ = [...ANY, "errorBefore"] as const;
const WRITE = [...READ, "errorAfter", "lostReply", "landsLate", "outage"] as const;
const CHANGE = [...READ, "freezeAfter", "errorAfter", "refusal", "halfDone", "outage"] as const;

/** For each kind of step: how many times the scenario's rate it is struck at, and by what. */
const HAZARDS = {
  wake: [1, ANY],
  get: [1, READ],
  list: [1, READ],
  read: [1, READ],
  put: [4, WRITE],
  remove: [4, WRITE],
  create: [40, CHANGE],
  update: [40, CHANGE],
  delete: [40, CHANGE.filter((fault) => fault !== "halfDone")],
} as const;

export const FAULTS = [...new Set([...WRITE, ...CHANGE])];

const MOST_STEPS = 50_000;

/** Lets one step at a time take effect, chosen by the seed, and strikes some of them with a fault. */
export class Scheduler {
  readonly trace: string[] = [];
  readonly #waiting: Waiting[] = [];
  #last: Process | undefined;

  constructor(
    private readonly scenario: Pick<Scenario, "faultRate" | "stickiness">,
    private readonly clock: Clock,
    private readonly random: () => number,
    private readonly afterStep: () => Promise<void>,
  ) {}

  gateOf(process: Process): Gate {
    return (step, perform) =>
      new Promise((reply) => {
        // A provider may take longer than a lease, and others get to work meanwhile.
        const duration = isChange(step) ? (this.#pick([0, 0, LEASE / 20, LEASE / 3, 1.1 * LEASE]) ?? 0) : 0;
        if (!process.isDead)
          this.#waiting.push({ process, step, perform, reply, due: this.clock.now + duration });
      });
  }

  /** Runs until `work` is done and no request is on its way. */
  async finish(work: Promise<unknown>): Promise<void> {
    let isDone = false;
    const done = work.finally(() => (isDone = true));
    done.catch(() => undefined);

    for (await quiet(); !isDone || this.#waiting.length > 0; await quiet()) {
      if (this.trace.length > MOST_STEPS) throw new Error("the runs make no progress");
      const next = this.#next();
      if (next) await this.#take(next);
      else this.#idle();
    }
    await done;
  }

  #next(): Waiting | undefined {
    const ready = this.#waiting.filter((waiting) => this.#delayOf(waiting) <= 0);
    const own =
      this.random() < this.scenario.stickiness ? ready.filter(({ process }) => process === this.#last) : [];
    return this.#pick(own.length > 0 ? own : ready);
  }

  #delayOf({ due, process }: Waiting): number {
    return Math.max(due, process.frozenUntil) - this.clock.now;
  }

  #idle(): void {
    const span = Math.min(
      this.clock.untilNextWake,
      ...this.#waiting.map((waiting) => this.#delayOf(waiting)),
    );
    if (span === Infinity) throw new Error("a run waits for nothing");
    this.clock.jump(span);
  }

  async #take(waiting: Waiting): Promise<void> {
    const { process, step } = waiting;
    this.#waiting.splice(this.#waiting.indexOf(waiting), 1);
    this.#last = process;
    this.clock.jump(Math.floor(this.random() * 6));

    const [factor, hazards] = HAZARDS[step.call];
    const weight = step.call === "put" && step.target.startsWith("resources/") ? 3 * factor : factor;
    const isStruck = !waiting.isStruck && this.random() < weight * this.scenario.faultRate;
    const isCutOff = process.faults.includes("outage") && step.target.includes("/");
    const fault = isCutOff ? "errorBefore" : isStruck ? this.#pick<string>(hazards) : undefined;
    if (fault) process.faults.push(fault);
    this.trace.push(`${this.clock.now % 1e9} ${process.name} ${step.call} ${step.target} ${fault ?? ""}`);

    await this.#strike(waiting, fault);
    await this.afterStep();
  }

  async #strike(waiting: Waiting, fault: string | undefined): Promise<void> {
    const { process, perform } = waiting;
    const later = (rest: Partial<Waiting> = {}) =>
      void this.#waiting.push({ ...waiting, isStruck: true, ...rest });
    const answer = async (outcome: Promise<unknown>) => {
      await outcome.catch(() => undefined);
      if (!process.isDead) waiting.reply(outcome);
    };
    if (fault?.startsWith("freeze")) {
      process.frozenUntil =
        this.clock.now + (this.#pick([LEASE / 2, 1.2 * LEASE, 1.2 * LEASE, 3 * DAY]) ?? 0);
    }

    switch (fault) {
      case "crash":
        process.isDead = true;
        process.die();
        // What it had sent may still arrive.
        return this.random() < 0.5 ? later() : undefined;
      case "freezeBefore":
        return later();
      case "freezeAfter": {
        const outcome = perform();
        await outcome.catch(() => undefined);
        return later({ step: { call: "wake", target: "" }, perform: () => outcome });
      }
      case "landsLate":
        later({ reply: () => undefined, due: this.clock.now + (this.#pick([0, 20, 2 * LEASE]) ?? 0) });
        return answer(Promise.reject(outage()));
      case "signal":
        process.stop.abort();
        return answer(perform());
      default:
        return answer(fault && fault in faults ? faults[fault](perform) : perform());
    }
  }

  #pick<T>(items: readonly T[]): T | undefined {
    return items[Math.floor(this.random() * items.length)];
  }
}
