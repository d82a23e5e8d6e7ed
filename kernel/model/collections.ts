export function ascending(a: string, b: string): number {
  return a < b ? -1 : Number(a > b);
}

/** Strictly: no item is there twice. */
export function isAscending(items: readonly string[]): boolean {
  return items.every((item, i) => i === 0 || (items[i - 1] as string) < item);
}

export function sortedSet<T extends string>(items: Iterable<T>): T[] {
  const list = [...items];
  // Most are the one or two edges of a node.
  return isAscending(list) ? list : [...new Set(list)].sort();
}

export function byAddress(a: { address: string }, b: { address: string }): number {
  return ascending(a.address, b.address);
}

/** A `Map` or a `WeakMap`. */
interface MapLike<K, V> {
  get(key: K): V | undefined;
  has(key: K): boolean;
  set(key: K, value: V): unknown;
}

/** The entry for `key`, made on first use. */
export function ensure<K, V>(map: MapLike<K, V>, key: K, make: () => V): V {
  let entry = map.get(key);
  if (entry === undefined && !map.has(key)) map.set(key, (entry = make()));
  return entry as V;
}

/** The entry for a key that the caller knows to be there. */
export function entryOf<K, V>(map: ReadonlyMap<K, V>, key: K): V {
  const entry = map.get(key);
  if (entry === undefined && !map.has(key)) throw new Error(`no entry for ${String(key)}`);
  return entry as V;
}

/**
 * `{ ...base, ...fields }` for hot paths. Where a spread is followed by new fields, Node 20 takes five times as
 * long, and gives each result a hidden class of its own, which slows all that reads it.
 */
export function extended<Base extends object, const Fields extends object>(base: Base, fields: Fields) {
  return Object.assign({}, base, fields) as unknown as Extended<Base, Fields>;
}

type Extended<Base, Fields> = Base extends unknown ? Omit<Base, keyof Fields> & Fields : never;
