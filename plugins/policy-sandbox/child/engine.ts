import { createRequire } from "node:module";

// The part of isolated-vm that is used here. It is optional, so its own types may be absent.

export interface Engine {
  readonly Isolate: new (options: { memoryLimit: number }) => Isolate;
}

export interface Isolate {
  readonly isDisposed: boolean;
  /** How long it has run in all, in nanoseconds. */
  readonly wallTime: bigint;
  createContextSync(): object;
  compileModuleSync(code: string, options: { filename: string }): Module;
  dispose(): void;
}

export interface Module {
  readonly dependencySpecifiers: readonly string[];
  readonly namespace: { getSync(name: string, options: { reference: true }): Callable };
  instantiateSync(context: object, resolve: (specifier: string, referrer: Module) => Module): void;
  evaluate(): Promise<unknown>;
}

export interface Callable {
  apply(receiver: undefined, args: readonly string[]): Promise<unknown>;
}

/** No release of isolated-vm runs on every Node, so package.json has three, each under an alias. */
export function loadEngine(): Engine {
  const node = parseInt(process.versions.node);
  return createRequire(import.meta.url)(node >= 24 ? "ivm7" : node >= 22 ? "ivm6" : "ivm5") as Engine;
}
