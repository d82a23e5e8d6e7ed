import { describeError } from "../../../policies/runtime/errors.ts";
import { RESUME } from "../../../policies/runtime/protocol.ts";
import { TIME_LIMIT_S, type Files, type Source } from "../messages.ts";
import type { Callable, Engine, Isolate } from "./engine.ts";
import { Linker } from "./linker.ts";
import { ImportableFiles } from "./importable-files.ts";

const MEMORY_LIMIT_MB = 512;

/** One policy or test file, in an isolate of its own, so that none can tamper with another. */
export class Guest {
  /** How long the isolate had run when the current event began. */
  #timeBefore = 0n;

  private constructor(
    private readonly isolate: Isolate,
    private readonly linker: Linker,
    private readonly start: Callable,
    private readonly finish: Callable,
    readonly files: Files,
  ) {}

  static async load(engine: Engine, source: Source): Promise<Guest> {
    const isolate = new engine.Isolate({ memoryLimit: MEMORY_LIMIT_MB });
    const linker = new Linker(isolate, new ImportableFiles(source));
    try {
      const { runtime, program } = await linker.link();
      await runtime.evaluate();
      const exported = (name: string) => runtime.namespace.getSync(name, { reference: true });
      const guest = new Guest(isolate, linker, exported("start"), exported("finish"), linker.files);
      await program.evaluate();
      return guest;
    } catch (error) {
      const problem = explain(isolate, `does not load: ${linker.locate(describeError(error))}`, error);
      if (!isolate.isDisposed) isolate.dispose();
      throw problem;
    }
  }

  isCurrent(source: Source): boolean {
    const importable = new ImportableFiles(source);
    const isUnchanged = ([path, text]: [string, string]) =>
      importable.has(path) && importable.read(path) === text;
    return !this.isolate.isDisposed && Object.entries(this.files).every(isUnchanged);
  }

  /** Only strings go in, and only a string is taken out. */
  async call(name: string, ask: string): Promise<string> {
    // The time between two answers of the estate adds up, and the wait for them does not.
    const time = this.isolate.isDisposed ? 0n : this.isolate.wallTime;
    if (name !== RESUME) this.#timeBefore = time;
    else if (Number(time - this.#timeBefore) > TIME_LIMIT_S * 1e9)
      throw new Error(`ran for more than ${TIME_LIMIT_S} s`);
    try {
      await this.start.apply(undefined, [name, ask]);
      const reply = await this.finish.apply(undefined, []);
      if (typeof reply !== "string") throw new TypeError("its answer is not text");
      return this.linker.locate(reply, (place) => JSON.stringify(place).slice(1, -1));
    } catch (error) {
      const problem = `left an error unhandled: ${this.linker.locate(describeError(error))}`;
      throw explain(this.isolate, problem, error);
    }
  }

  dispose(): void {
    if (!this.isolate.isDisposed) this.isolate.dispose();
  }
}

/** An isolate disposes of itself when it passes its limit. */
function explain(isolate: Isolate, problem: string, cause: unknown): Error {
  return new Error(isolate.isDisposed ? `used more than ${MEMORY_LIMIT_MB} MB of memory` : problem, {
    cause,
  });
}
