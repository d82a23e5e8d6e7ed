import type { Address } from "../model/address.ts";
import type { Commit } from "../model/commit.ts";
import { sha256 } from "../model/digest.ts";
import { is, listOf, nullable, oneOf, optional, shaped, type Shape } from "../model/format.ts";
import type { Attribution, OutputRecord, ResourceRecord } from "../model/record.ts";
import type { Timestamp } from "../model/time.ts";
import { LOG, logKey } from "../ports/keys.ts";
import type { Head } from "../ports/sealer.ts";
import { unlessOvertaken } from "../ports/store.ts";
import { ACCOUNT, CONCLUSION, isCommit, type Account, type Conclusion } from "./account.ts";
import type { Fetched, Objects } from "./objects.ts";
import { ATTRIBUTION } from "./records.ts";

/** A record as a transaction left it. */
export interface LoggedRecord {
  readonly key: string;
  readonly address: Address;
  readonly counter: number;
  /** Of the record's bytes. */
  readonly hash: string;
  /** What became of it, for people: "created", "destroyed", "interrupted". */
  readonly outcome: string;
  readonly revision?: number;
  /** The hash in the record, unless it covers a secret, which could be guessed from it for ever. */
  readonly declaration?: string;
}

export interface LogEvent extends Attribution, Account, Conclusion {
  /** `begin` comes before a transaction's first write, and `end` after its last. The others are objections. */
  readonly kind: "begin" | "end" | "rejection" | "withdrawal";
  readonly command?: string;
  readonly reason?: string;
  readonly plan?: string;
  /** In an objection: when the plan expires and, in a sealed state, the actor's key. */
  readonly expires?: Timestamp;
  readonly key?: string;
  readonly commit?: Commit;
  /** In a `begin`, all that the transaction may write; in its own `end`, all that it may have written unlogged. */
  readonly addresses?: readonly Address[];
  /** In an `end`. */
  readonly records?: readonly LoggedRecord[];
  readonly notes?: readonly string[];
}

export interface LogEntry extends LogEvent {
  readonly sequence: number;
  /** The hash of the bytes of the entry before. */
  readonly previous: string | null;
}

const isLoggedRecord = shaped<LoggedRecord>({
  key: is.string,
  address: is.string,
  counter: is.integer,
  hash: is.string,
  outcome: is.string,
  revision: optional(is.integer),
  declaration: optional(is.string),
});

export const LOG_ENTRY: Shape<LogEntry> = {
  ...ATTRIBUTION,
  ...ACCOUNT,
  ...CONCLUSION,
  sequence: is.integer,
  previous: nullable(is.string),
  kind: oneOf("begin", "end", "rejection", "withdrawal"),
  command: optional(is.string),
  reason: optional(is.string),
  plan: optional(is.string),
  expires: optional(is.time),
  key: optional(is.string),
  commit: optional(isCommit),
  addresses: optional(is.strings),
  records: optional(listOf(isLoggedRecord)),
  notes: optional(is.strings),
};

export function logged(
  { key, data, body }: Fetched<ResourceRecord | OutputRecord>,
  outcome: string,
): LoggedRecord {
  const { address, counter, revision, resource }: typeof data & Partial<ResourceRecord> = data;
  const declaration = resource?.sensitive.length === 0 ? (resource.hash ?? undefined) : undefined;
  return { key, address, counter, hash: sha256(body), outcome, revision, declaration };
}

export function headOf({ data, body }: Fetched<LogEntry>): Head {
  return { sequence: data.sequence, hash: sha256(body) };
}

/** Called with the number of the log's last entry, before each try to write the next. It throws to prevent that. */
export type LogGuard = (last: number) => Promise<void>;

/** `after` is any entry known to exist, and saves listing the log. */
export async function appendLog(
  objects: Objects,
  event: LogEvent,
  after?: Head,
  guard?: LogGuard,
): Promise<Fetched<LogEntry>> {
  let last = after ?? (await objects.readEach(LOG_ENTRY, (await objects.list(LOG)).slice(-1))).map(headOf)[0];
  for (;;) {
    const sequence = (last?.sequence ?? 0) + 1;
    await guard?.(sequence - 1);
    const entry: LogEntry = { sequence, previous: last?.hash ?? null, ...event };
    const written = await unlessOvertaken(objects.write(logKey(sequence), entry, undefined));
    if (written) return written;

    const winner = await objects.read(LOG_ENTRY, logKey(sequence));
    // Its number is the key's, whatever a damaged entry says, so that this loop always advances.
    if (winner) last = { ...headOf(winner), sequence };
  }
}
