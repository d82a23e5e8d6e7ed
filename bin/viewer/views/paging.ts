import type { Page } from "../documents.ts";

/** As people sort: `servers[2]` comes before `servers[10]`. */
export const naturally = new Intl.Collator("en", { numeric: true }).compare;

/** Pages count from 1. One that does not exist gives the nearest that does, since lists shrink. */
export function pageOf<T, R>(
  all: readonly T[],
  wanted: string | null,
  size: number,
  draw: (item: T) => R,
): Page<R> {
  const last = Math.ceil(all.length / size);
  const offset = size * Math.max(0, Math.min(Math.floor(Number(wanted)) || 1, last) - 1);
  return { items: all.slice(offset, offset + size).map(draw), offset, total: all.length, size };
}

/** True for what holds every word of the search, in its address or its type and in any case. */
export function matcher(search: string | null): (addr: string, type: string) => boolean {
  const fold = (text: string) => text.normalize().toLowerCase();
  const words = fold(search ?? "").match(/\S+/g) ?? [];
  if (words.length === 0) return () => true;
  return (addr, type) => {
    const text = fold(`${addr} ${type}`);
    return words.every((word) => text.includes(word));
  };
}
