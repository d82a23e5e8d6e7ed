import { PravoError } from "../model/diagnostics.ts";

/** The implementations of a port of which there may be several, by name. */
export class Registry<T> {
  #entries = new Map<string, T>();
  #wrap = (entry: T) => entry;

  constructor(
    private readonly noun: string,
    private readonly nameOf: (entry: T) => string,
  ) {}

  /** The same registry, except that what is registered passes through `wrap`. */
  through(wrap: (entry: T) => T): Registry<T> {
    const view = new Registry(this.noun, this.nameOf);
    view.#entries = this.#entries;
    view.#wrap = wrap;
    return view;
  }

  register(entry: T): void {
    const name = this.nameOf(entry);
    if (this.#entries.has(name)) {
      throw new PravoError("failed", {
        summary: `two plugins register the ${this.noun} "${name}"`,
        next: "Remove one of them.",
      });
    }
    this.#entries.set(name, this.#wrap(entry));
  }

  find(name: string): T | undefined {
    return this.#entries.get(name);
  }

  /** In the order in which they were registered. */
  all(): T[] {
    return [...this.#entries.values()];
  }

  names(): string[] {
    return [...this.#entries.keys()].sort();
  }
}

/** A port that has one implementation. */
export class Slot<T> {
  #entry: T | undefined;

  constructor(private readonly noun: string) {}

  register(entry: T): void {
    if (this.#entry) {
      throw new PravoError("failed", {
        summary: `two plugins register a ${this.noun}`,
        next: "Remove one of them.",
      });
    }
    this.#entry = entry;
  }

  find(): T | undefined {
    return this.#entry;
  }

  get(): T {
    if (this.#entry) return this.#entry;
    throw new PravoError("failed", { summary: `no plugin registers a ${this.noun}` });
  }
}
