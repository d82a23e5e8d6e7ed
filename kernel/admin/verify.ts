import { ensure, entryOf } from "../model/collections.ts";
import { PravoError, type Diagnostic } from "../model/diagnostics.ts";
import { sha256 } from "../model/digest.ts";
import type { BaseRecord } from "../model/record.ts";
import { mapLimited } from "../model/schedule.ts";
import type { LogMemory } from "../ports/sealer.ts";
import { CLAIM } from "../state/claims.ts";
import { effectRecords } from "../state/effects.ts";
import { FAULTS, forgotten, type Fault } from "../state/faults.ts";
import { floorsOf } from "../state/floors.ts";
import {
  CLAIMS,
  EARLIER_READS,
  LATE,
  LOG,
  logKey,
  MARKS,
  META,
  PLANS,
  PLUGINS,
  READS,
} from "../ports/keys.ts";
import { HISTORY_FILE, listHistory } from "../state/history/files.ts";
import { LATE_RESULT } from "../state/late.ts";
import { LOG_ENTRY, type LogEntry, type LoggedRecord } from "../state/log.ts";
import { DRIFT_MARK } from "../state/marks.ts";
import { unfinishedCopy } from "../state/meta.ts";
import { READ_TIMES } from "../state/read-times.ts";
import type { Fetched } from "../state/objects.ts";
import { outputRecords, readRecord, resourceRecords, type RecordKind } from "../state/records.ts";
import type { State } from "../state/state.ts";
import { historyFaults } from "./history/faults.ts";

export interface Verification {
  readonly records: number;
  readonly logEntries: number;
  readonly problems: readonly Diagnostic[];
}

/** Checks the log's chain and every record against it. Safe while others apply, and never uses the index. */
export async function verifyState(state: State): Promise<Verification> {
  const { objects, seal } = state;
  const problems: Diagnostic[] = [];
  const damaged = new Set<string>();

  async function readEach<T>(
    keys: readonly { key: string }[],
    read: (key: string) => Promise<T | undefined>,
  ) {
    const found = await mapLimited(keys, ({ key }) =>
      read(key).catch((error: unknown) => {
        if (!(error instanceof PravoError) || error.failure !== "bad-state") throw error;
        problems.push(...error.diagnostics);
        damaged.add(key);
        return undefined;
      }),
    );
    return found.filter((object) => object !== undefined);
  }
  const readEntry = (key: string) => objects.read(LOG_ENTRY, key);
  const readRecords = async <T extends BaseRecord>(kind: RecordKind<T>) =>
    readEach(await objects.list(kind.prefix), (key) => readRecord(objects, kind, key));

  // A record is at least as new as the log read before it, and its `begin` is in the log read after it.
  const before = await readEach(await objects.list(LOG), readEntry);
  const records = [...(await readRecords(resourceRecords)), ...(await readRecords(outputRecords))];
  const { files } = await listHistory(objects);
  const names = new Map(files.map((name) => [name.key, name]));
  const history = await readEach(files, async (key) => {
    const file = await objects.read(HISTORY_FILE, key);
    return file && { ...entryOf(names, key), ...file };
  });
  const seen = new Set([...damaged, ...before.map(({ key }) => key)]);
  const tail = (await objects.list(LOG)).filter(({ key }) => !seen.has(key));
  const log = [...before, ...(await readEach(tail, readEntry))];

  const meta = await readEach([{ key: META }], () => state.meta());
  // All else that is wrong follows from this.
  if (meta[0]?.data.isArriving)
    return {
      records: records.length,
      logEntries: log.length,
      problems: [unfinishedCopy(state.store.location)],
    };
  await readEach([{ key: READS }, { key: EARLIER_READS }], (key) => objects.read(READ_TIMES, key));
  await readEach(await objects.list(MARKS), (key) => objects.read(DRIFT_MARK, key));
  await readRecords(effectRecords);
  await readEach(await objects.list(CLAIMS), (key) => objects.read(CLAIM, key));
  await readEach(await objects.list(LATE), (key) => objects.read(LATE_RESULT, key));
  if (seal) {
    const others = [...(await objects.list(PLANS)), ...(await seal.store.list(PLUGINS))];
    await readEach(others, (key) => seal.store.get(key));
  }

  const faults = [...chainFaults(log), ...recordFaults(records, before, log), ...historyFaults(history, log)];
  if (meta.length === 0 && (records.length > 0 || seal)) faults.push([META, "is missing"]);
  for (const [key, fault] of faults) if (!damaged.has(key)) problems.push({ summary: `${key} ${fault}` });

  if (seal) problems.push(...compareWithMemory(seal.memory, log, damaged, problems.length === 0));
  return { records: records.length, logEntries: log.length, problems };
}

/** A log that is sound, and has all that this client has seen or pins, is remembered in its turn. */
function compareWithMemory(
  memory: LogMemory,
  log: readonly Fetched<LogEntry>[],
  damaged: ReadonlySet<string>,
  isSound: boolean,
): Diagnostic[] {
  for (const floor of floorsOf(memory)) {
    const fault = forgotten(
      floor,
      log.find(({ key }) => key === logKey(floor.sequence)),
    );
    if (fault) return damaged.has(fault[0]) ? [] : [{ summary: fault.join(" "), next: floor.howToForget }];
  }
  const last = log.at(-1);
  if (last && isSound) memory.remember({ sequence: last.data.sequence, hash: sha256(last.body) });
  return [];
}

function* chainFaults(log: readonly Fetched<LogEntry>[]): Iterable<Fault> {
  const hashes = new Map(log.map(({ key, body }) => [key, sha256(body)]));
  for (const { key, data } of log) {
    const previous = logKey(data.sequence - 1);
    if (key !== logKey(data.sequence)) yield [key, `holds entry ${data.sequence}`];
    else if (data.sequence === 1) continue;
    else if (!hashes.has(previous)) yield [previous, "is missing"];
    else if (hashes.get(previous) !== data.previous) yield [previous, FAULTS.notFollowedBy(key)];
  }
}

function* recordFaults(
  records: readonly Fetched<BaseRecord>[],
  before: readonly Fetched<LogEntry>[],
  log: readonly Fetched<LogEntry>[],
): Iterable<Fault> {
  const [settled, all] = [historiesOf(before), historiesOf(log)];
  // A transaction's own `end` narrows what its `begin` allowed, for the records that were read after it.
  const allowed = new Map<string, Set<string>>();
  for (const { data } of [...log.filter((entry) => entry.data.kind === "begin"), ...before]) {
    if (data.addresses) allowed.set(data.txn, new Set(data.addresses));
  }

  for (const { key, data, body } of records) {
    const highest = (settled.get(key) ?? []).reduce((most, { counter }) => Math.max(most, counter), 0);
    const same = all.get(key)?.find(({ counter }) => counter === data.counter);
    settled.delete(key);
    if (data.counter < highest) yield [key, FAULTS.older(data.counter, highest)];
    else if (same && same.hash !== sha256(body)) yield [key, FAULTS.edited];
    else if (!same && !allowed.get(data.txn)?.has(data.address)) yield [key, FAULTS.unlogged];
  }
  for (const key of settled.keys()) yield [key, FAULTS.missing];
}

function historiesOf(log: readonly Fetched<LogEntry>[]): Map<string, LoggedRecord[]> {
  const histories = new Map<string, LoggedRecord[]>();
  for (const record of log.flatMap(({ data }) => data.records ?? []))
    ensure(histories, record.key, () => []).push(record);
  return histories;
}
