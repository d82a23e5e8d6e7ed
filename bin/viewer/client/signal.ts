import { useLayoutEffect, useState } from "preact/hooks";

/** A value that lives outside the components, and redraws those that use it. */
export class Signal<T> {
  readonly #listeners = new Set<(value: T) => void>();

  constructor(public value: T) {}

  set(value: T): void {
    this.value = value;
    for (const listener of this.#listeners) listener(value);
  }

  listen(listener: (value: T) => void): () => void {
    this.#listeners.add(listener);
    listener(this.value);
    return () => this.#listeners.delete(listener);
  }
}

export function useSignal<T>(signal: Signal<T>): T {
  const [, redraw] = useState(signal.value);
  useLayoutEffect(() => signal.listen(redraw), [signal]);
  return signal.value;
}
