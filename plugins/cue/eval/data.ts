import type { Decimal } from "./decimal.ts";

/** A `bigint` is an int, a `Decimal` a float, and a `Uint8Array` bytes. */
export type Atom = null | boolean | bigint | Decimal | string | Uint8Array;

/** Lists are arrays, and structs are maps in the order of their fields. */
export type Tree<Leaf> = Leaf | readonly Tree<Leaf>[] | ReadonlyMap<string, Tree<Leaf>>;

/** A concrete value. */
export type Data = Tree<Atom>;

/** Stands for a value that the host will know later. */
export const UNKNOWN: unique symbol = Symbol("unknown");

/** An echo is hidden as a secret is, and is refused nowhere. */
export type Secrecy = "secret" | "echo";

/** All that lies under a secret is secret. */
export class Secret {
  constructor(
    readonly value: HostData,
    readonly secrecy: Secrecy = "secret",
  ) {}
}

/** What crosses between the evaluator and its host. */
export type HostData = Tree<Atom | typeof UNKNOWN | Secret>;

/** Hidden fields and definitions are spelt as in the source. */
export type Path = readonly (string | number)[];

export function isList<Leaf>(tree: Tree<Leaf>): tree is readonly Tree<Leaf>[] {
  return Array.isArray(tree);
}

export function isStruct<Leaf>(tree: Tree<Leaf>): tree is ReadonlyMap<string, Tree<Leaf>> {
  return tree instanceof Map;
}
