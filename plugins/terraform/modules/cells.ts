// Values that are computed on first use, and again only after something that they read has changed.

import { fail, Mistake, type Problem, type Report } from "../syntax/problem.ts";
import type { Span } from "../syntax/source.ts";

/** Far below what the stack holds. A longer chain of cells is worked off from its far end. */
const MAX_DEPTH = 60;

/** The problems of a cell. They are no `Mistake` of its readers, so `try` does not hide them. */
export class Inherited extends Error {
  constructor(readonly problems: readonly Problem[]) {
    super(problems[0]?.summary);
  }
}

export function problemsOf(error: unknown): readonly Problem[] {
  if (error instanceof Mistake || error instanceof Inherited) return error.problems;
  throw error;
}

/** As `attempt`, for work that reads cells. */
export function gather<T>(report: Report, work: () => T): T | undefined {
  try {
    return work();
  } catch (error) {
    for (const problem of problemsOf(error)) report(problem);
    return undefined;
  }
}

/** For a mistake that is told of elsewhere, or that does not matter here. */
export const unlessFailing = <T>(work: () => T): T | undefined => gather(() => undefined, work);

class Postponed extends Error {
  constructor(readonly cell: Cell<unknown>) {
    super();
  }
}

/** The cells of one evaluation. */
export class Sheet {
  /** Those that are being computed, innermost last. */
  readonly working: Cell<unknown>[] = [];

  /** `at` is named if the cell turns out to read itself. */
  cell<T>(compute: () => T, at?: Span): Cell<T> {
    return new Cell(this, compute, at);
  }

  input<T>(value: T): Input<T> {
    return new Input(this, value);
  }
}

abstract class Readable {
  #readers: Set<Cell<unknown>> | undefined;

  constructor(protected readonly sheet: Sheet) {}

  protected noteReader(): void {
    const reader = this.sheet.working.at(-1);
    if (reader) (this.#readers ??= new Set()).add(reader);
  }

  protected outdateReaders(): void {
    const changed: Readable[] = [this];
    for (const source of changed) {
      for (const reader of source.#readers ?? []) if (reader.outdate()) changed.push(reader);
      source.#readers = undefined;
    }
  }
}

export class Input<T> extends Readable {
  constructor(
    sheet: Sheet,
    private value: T,
  ) {
    super(sheet);
  }

  get(): T {
    this.noteReader();
    return this.value;
  }

  set(value: T): void {
    this.value = value;
    this.outdateReaders();
  }

  /** It has this value only while `work` runs. */
  during<Result>(value: T, work: () => Result): Result {
    const former = this.value;
    this.set(value);
    try {
      return work();
    } finally {
      this.set(former);
    }
  }
}

export class Cell<T> extends Readable {
  /** How often it has been computed, or begun to be. */
  runs = 0;
  #outcome: { readonly value: T } | { readonly problems: readonly Problem[] } | undefined;
  #isBusy = false;

  constructor(
    sheet: Sheet,
    private readonly compute: () => T,
    private readonly at?: Span,
  ) {
    super(sheet);
  }

  get(): T {
    this.noteReader();
    const outcome = this.#outcome ?? this.#settle();
    if ("value" in outcome) return outcome.value;
    throw new Inherited(outcome.problems);
  }

  /** False if it was out of date already. */
  outdate(): boolean {
    const wasCurrent = this.#outcome !== undefined;
    this.#outcome = undefined;
    return wasCurrent;
  }

  #settle() {
    if (this.#isBusy)
      fail(this.at ?? [], "this depends on itself", "Remove one of the references that lead back here.");
    const depth = this.sheet.working.length;
    if (depth >= MAX_DEPTH) throw new Postponed(this);
    if (depth > 0) return this.#run();

    const waiting: Cell<unknown>[] = [];
    for (;;) {
      const next = waiting.pop() ?? this;
      try {
        if (next === this) return this.#run();
        next.#run();
      } catch (error) {
        if (!(error instanceof Postponed)) throw error;
        next.#isBusy = true;
        waiting.push(next, error.cell);
      }
    }
  }

  #run() {
    this.runs++;
    this.#isBusy = true;
    this.sheet.working.push(this);
    try {
      return (this.#outcome = { value: this.compute() });
    } catch (error) {
      return (this.#outcome = { problems: problemsOf(error) });
    } finally {
      this.sheet.working.pop();
      this.#isBusy = false;
    }
  }
}
