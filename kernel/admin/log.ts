import { LOG, logKey } from "../ports/keys.ts";
import type { Workspace } from "../run/workspace.ts";
import { LOG_ENTRY, type LogEntry } from "../state/log.ts";
import type { Versioned } from "../state/objects.ts";

/** The entries of the log, oldest first. `signer` is set in a sealed state. */
export type Log = readonly (Versioned<LogEntry> & { readonly signer?: string })[];

const SHORTEST_END = 16;

/** Fetches only the entries that `known`, an earlier reading, does not hold as they now are. */
export function readLog(workspace: Workspace, known: Log = []): Promise<Log> {
  return readLogEnd(workspace, () => false, known, Infinity);
}

/** The last entries: `length` of them, then twice as many, until they are enough or there are no more. */
export async function readLogEnd(
  workspace: Workspace,
  isEnough: (end: Log) => boolean,
  known: Log = [],
  length = SHORTEST_END,
): Promise<Log> {
  const { objects } = await workspace.state();
  const all = await objects.list(LOG);
  const entries = new Map(known.map((entry) => [entry.key, entry]));
  for (; ; length *= 2) {
    const listed = all.slice(-length);
    const missing = listed.filter(({ key, version }) => entries.get(key)?.version !== version);
    for (const { body, ...entry } of await objects.readEach(LOG_ENTRY, missing))
      entries.set(entry.key, entry);
    const end = listed.flatMap(({ key }) => entries.get(key) ?? []);
    if (length >= all.length || isEnough(end)) return end;
  }
}

/**
 * The first entries of a long log, which take no listing: two, then twice as many each time, since one entry may be
 * huge. Nothing if the log is shorter than `most`.
 */
export async function* readLogStart(workspace: Workspace, most: number): AsyncGenerator<Log> {
  const { objects } = await workspace.state();
  if (!(await objects.store.get(logKey(most)))) return;
  for (let start: Log = [], length = 2; length < most * 2; length *= 2) {
    const all = Array.from({ length: Math.min(length, most) }, (_, i) => ({ key: logKey(i + 1) }));
    yield (start = [...start, ...(await objects.readEach(LOG_ENTRY, all.slice(start.length)))]);
  }
}
