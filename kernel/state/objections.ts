import { PravoError } from "../model/diagnostics.ts";
import { DAY } from "../model/duration.ts";
import type { Timestamp } from "../model/time.ts";
import { logKey } from "../ports/keys.ts";
import type { Head } from "../ports/sealer.ts";
import { LOG_ENTRY, type LogEntry, type LogGuard } from "./log.ts";
import { unlessDamaged, type Objects } from "./objects.ts";

/** The rejection of a stored plan, or the withdrawal of an approval. It is an entry of the log, and nothing else. */
export interface Objection {
  readonly kind: "rejection" | "withdrawal";
  readonly sequence: number;
  readonly plan: string;
  /** The plan's. */
  readonly expires: Timestamp;
  readonly actor: string;
  /** The actor's, in a sealed state. */
  readonly key?: string;
  readonly time: Timestamp;
  readonly reason?: string;
}

/** Those of the log up to `head` that can still matter, oldest first. The ledger and the index carry them. */
export interface Objections {
  readonly head: Head | undefined;
  readonly objections: readonly Objection[];
}

/** No copy of a plan applies once it has expired. This much later, every clock agrees that it has. */
const KEPT_PAST_EXPIRY = 30 * DAY;

interface Entry {
  readonly data: LogEntry;
  readonly signer?: string;
}

/** It goes under the name that signed the entry, whatever the entry says of itself. */
export function objectionIn({ data, signer: actor = data.actor }: Entry): Objection | undefined {
  const { kind, sequence, plan = "", time, expires = time, reason } = data;
  const key = actor === data.actor ? data.key : undefined;
  if (kind !== "rejection" && kind !== "withdrawal") return undefined;
  return { kind, sequence, plan, expires, actor, key, time, reason };
}

/** Undefined if there are none, so that a cache without any keeps its first format. */
export function objectionsAfter(
  known: readonly Objection[] = [],
  entries: readonly Entry[],
): readonly Objection[] | undefined {
  const now = Date.parse(entries.at(-1)?.data.time ?? "");
  const isSpent = ({ expires }: Objection) => now - Date.parse(expires) > KEPT_PAST_EXPIRY;
  const all = [...known, ...entries.flatMap((entry) => objectionIn(entry) ?? [])];
  const kept = all.filter((objection) => !isSpent(objection));
  return kept.length > 0 ? kept : undefined;
}

export function rejectionOf({ objections }: Objections, id: string): Objection | undefined {
  return objections.find(({ kind, plan }) => kind === "rejection" && plan === id);
}

/**
 * Shows `inspect` each entry that has come after `head`, before the next is written. The log has one order, so of
 * an apply and an objection that race, the later one always sees the earlier.
 */
export function watching(
  { objects, seal }: { objects: Objects; seal?: object },
  head: Head | undefined,
  inspect: (entry: Entry) => void,
): LogGuard {
  let seen = head?.sequence ?? 0;
  return async (last) => {
    for (; seen < last; seen++) {
      const key = logKey(seen + 1);
      const reading = objects.read(LOG_ENTRY, key);
      const entry = await (seal ? reading : unlessDamaged(reading));
      if (entry) inspect(entry);
      else if (seal) throw missingEntry(key, objects);
    }
  };
}

export function missingEntry(key: string, { store }: Objects): PravoError {
  return new PravoError("bad-state", {
    summary: `${key} in ${store.location} is missing`,
    next: '"pravo state verify" lists all that is wrong. Restore it from a backup, as with "pravo state push".',
  });
}
