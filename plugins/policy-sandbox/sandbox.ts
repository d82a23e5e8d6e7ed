import { availableParallelism } from "node:os";
import { SandboxProcess } from "./sandbox-process.ts";

/** A process takes about as long to start as a few policies take to load. */
const POLICIES_PER_PROCESS = 4;
const MOST_PROCESSES = 4;

/** Spreads many policies over a few processes. Each policy stays in the one that loaded it. */
export class Sandbox {
  readonly #children: SandboxProcess[] = [];
  readonly #childByLabel = new Map<string, SandboxProcess>();

  /**
   * Does `work` for each item, in turn within a process and side by side across them. After a failure nothing
   * new starts, so that ten endless loops take no longer to refuse than one.
   */
  async map<T, R>(
    items: readonly T[],
    labelOf: (item: T) => string,
    work: (item: T, child: SandboxProcess) => Promise<R>,
  ): Promise<R[]> {
    const width = Math.min(
      Math.ceil(items.length / POLICIES_PER_PROCESS),
      availableParallelism(),
      MOST_PROCESSES,
    );

    const jobs = items.map((item, index) => ({ item, index, child: this.#childOf(labelOf(item), width) }));

    const results = new Array<R>(items.length);
    const failures: unknown[] = [];
    const runAll = async (child: SandboxProcess) => {
      for (const job of jobs) {
        if (job.child === child && failures.length === 0) results[job.index] = await work(job.item, child);
      }
    };
    await Promise.all(
      [...new Set(jobs.map(({ child }) => child))].map((child) =>
        runAll(child).catch((error: unknown) => failures.push(error)),
      ),
    );
    if (failures.length > 0) throw failures[0];
    return results;
  }

  /** A label that is new takes the next of `width` processes. */
  #childOf(label: string, width: number): SandboxProcess {
    const child =
      this.#childByLabel.get(label) ??
      (this.#children[this.#childByLabel.size % width] ??= new SandboxProcess());
    this.#childByLabel.set(label, child);
    return child;
  }
}
