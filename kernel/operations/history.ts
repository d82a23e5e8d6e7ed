import { isUnder, type Address } from "../model/address.ts";
import { LOG } from "../state/keys.ts";
import { LOG_ENTRY, type LogEntry } from "../state/log.ts";
import type { Versioned } from "../state/objects.ts";
import type { Workspace } from "../workspace.ts";

/** The entries of the log, oldest first. `signer` is set in a sealed state. */
export type Log = readonly (Versioned<LogEntry> & { readonly signer?: string })[];

/** Fetches only the entries that `known`, an earlier reading, does not hold as they now are. */
export async function readLog(workspace: Workspace, known: Log = []): Promise<Log> {
  const { objects } = await workspace.state();
  const listed = await objects.list(LOG);
  const entries = new Map(known.map((entry) => [entry.key, entry]));
  const missing = listed.filter(({ key, version }) => entries.get(key)?.version !== version);
  for (const { body, ...entry } of await objects.readEach(LOG_ENTRY, missing)) entries.set(entry.key, entry);
  return listed.flatMap(({ key }) => entries.get(key) ?? []);
}

export interface History {
  readonly begin: LogEntry;
  readonly signer?: string;
  /** None while it runs, or if it died and nobody has broken its claim yet. */
  readonly ends: readonly LogEntry[];
}

/** The transactions, oldest first; with `address`, only what concerns that resource or group. */
export function historiesOf(log: Log, address?: Address): History[] {
  const concerns = (other: Address) => address === undefined || isUnder(other, address);
  const histories = new Map<string, History & { ends: LogEntry[] }>();
  for (const { data: entry, signer } of log) {
    if (entry.kind === "end") {
      const records = entry.records?.filter((record) => concerns(record.address));
      histories.get(entry.txn)?.ends.push({ ...entry, records });
    } else if (address === undefined || entry.addresses?.some(concerns)) {
      const begin = { ...entry, addresses: entry.addresses?.filter(concerns) };
      histories.set(entry.txn, { begin, signer, ends: [] });
    }
  }
  return [...histories.values()];
}

export async function readHistory(workspace: Workspace, address?: Address): Promise<History[]> {
  return historiesOf(await readLog(workspace), address);
}

export type HistoryDocument = ReturnType<typeof historyDocument>;

/** What `state log --json` prints of a transaction. Fields may be added, and never changed or removed. */
export function historyDocument({ begin, signer, ends }: History) {
  const {
    txn,
    actor,
    time,
    command = null,
    reason = null,
    plan = null,
    addresses = [],
    approvers = [],
    commit,
    declarations = {},
  } = begin;
  const records = new Map(ends.flatMap((end) => end.records ?? []).map((record) => [record.key, record]));
  return {
    txn,
    actor,
    signer: signer ?? null,
    approvers,
    reason,
    command,
    plan,
    commit: commit?.id ?? null,
    dirty: commit?.dirty ?? null,
    declarations,
    began: time,
    ended: ends.at(-1)?.time ?? null,
    addresses,
    changes: [...records.values()].map(({ address, outcome, revision = null }) => ({
      addr: address,
      outcome,
      revision,
    })),
    notes: [begin, ...ends].flatMap(({ notes = [] }) => notes),
  };
}
