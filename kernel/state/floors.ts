import type { Head, LogMemory } from "../ports/sealer.ts";

// To show that a log goes on from an old entry takes every entry since. So a writer who has shown it of a pinned
// entry says so in the caches that it signs, and a fresh client then asks the store for nothing more.

/** Checkouts of older branches have older pins. */
const MOST_FOLLOWED = 8;

/** An entry that the log must go on from. */
export interface Floor extends Head {
  /** The file that pins it. Absent for what this client has seen. */
  readonly pinnedBy?: string;
  readonly howToForget: string;
}

/** The hashes of the pinned entries that a cache's head is known to go on from, oldest first. */
export type Followed = readonly string[] | undefined;

/** Those that are still to be shown. */
export function floorsOf(memory: LogMemory | undefined, followed?: Followed): Floor[] {
  const seen = memory?.seen ? [{ ...memory.seen, howToForget: memory.howToForget }] : [];
  return [...(memory?.pinned ?? []).filter(({ hash }) => !followed?.includes(hash)), ...seen];
}

/** For a head that has been shown to go on from every floor. */
export function withPinsOf(memory: LogMemory | undefined, followed: Followed): Followed {
  const pinned = memory?.pinned?.map(({ hash }) => hash) ?? [];
  return pinned.length === 0
    ? followed
    : [...new Set([...(followed ?? []), ...pinned])].slice(-MOST_FOLLOWED);
}
