import { LOG } from "../ports/keys.ts";
import type { Workspace } from "../run/workspace.ts";
import { LOG_ENTRY, type LogEntry } from "../state/log.ts";
import type { Versioned } from "../state/objects.ts";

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
