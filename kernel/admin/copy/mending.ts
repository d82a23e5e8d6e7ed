import { sha256 } from "../../model/digest.ts";
import type { Shape } from "../../model/format.ts";
import type { BaseRecord } from "../../model/record.ts";
import { mapLimited } from "../../model/schedule.ts";
import {
  CLAIMS,
  EARLIER_READS,
  EFFECTS,
  HISTORY,
  isDisposable,
  LATE,
  LOG,
  logKey,
  MARKS,
  META,
  READS,
  RESOURCES,
} from "../../ports/keys.ts";
import type { SealedStore } from "../../ports/sealer.ts";
import { unlessOvertaken, type Version } from "../../ports/store.ts";
import { CLAIM } from "../../state/claims.ts";
import { effectRecords } from "../../state/effects.ts";
import { HISTORY_FILE } from "../../state/history/files.ts";
import { LATE_RESULT } from "../../state/late.ts";
import { LOG_ENTRY, type LogEntry, type LoggedRecord } from "../../state/log.ts";
import { DRIFT_MARK } from "../../state/marks.ts";
import { META_SHAPE } from "../../state/meta.ts";
import { Objects, unlessDamaged, type Fetched } from "../../state/objects.ts";
import { READ_TIMES } from "../../state/read-times.ts";
import { outputRecords, readRecord, resourceRecords, type RecordKind } from "../../state/records.ts";
import type { State } from "../../state/state.ts";
import { hashOf } from "./copy.ts";

/** What the log does not cover, and an earlier form of which does no harm, once the history is scrubbed again. */
const UNLOGGED: readonly [string, Shape<object>][] = [
  [READS, READ_TIMES],
  [EARLIER_READS, READ_TIMES],
  [MARKS, DRIFT_MARK],
  [EFFECTS, effectRecords.shape],
  [LATE, LATE_RESULT],
  [CLAIMS, CLAIM],
  [HISTORY, HISTORY_FILE],
];

/**
 * Puts back, from a copy, what is damaged or lost in a state. The copy may be an old one, since a record or a log
 * entry is taken from it only if the state's own log has its hash. It takes no claim: the damage may prevent one.
 */
export class Mending {
  readonly #mended: string[] = [];
  readonly #target: Objects;

  constructor(
    private readonly copy: State,
    private readonly store: SealedStore,
  ) {
    this.#target = new Objects(store, copy.runtime);
  }

  /** Gives the keys that it has mended. It leaves any other state alone. */
  async run(): Promise<string[]> {
    const meta = await unlessDamaged(this.#target.read(META_SHAPE, META));
    if (meta && meta.data.lineage !== (await this.copy.meta())?.data.lineage) return [];
    const listed = await this.#target.list(LOG);
    const log = await mapLimited(listed, ({ key }) => unlessDamaged(this.#target.read(LOG_ENTRY, key)));
    const sound = log.filter((entry) => entry !== undefined);
    if (!meta) {
      if (!(await this.#sharesHistory(sound))) return [];
      await this.#restore(META);
    }

    const last = parseInt(listed.at(-1)?.key.slice(LOG.length) ?? "0", 10);
    await this.#mendRecords(await this.#mendLog(sound, last));
    for (const [prefix, shape] of UNLOGGED) await this.#mendUnlogged(prefix, shape);
    return this.#mended.sort();
  }

  async #sharesHistory(log: readonly Fetched<LogEntry>[]): Promise<boolean> {
    for (const { key, body } of log) if ((await hashOf(this.copy.store, key)) === sha256(body)) return true;
    return log.length === 0 && (await this.store.get(META)) !== undefined;
  }

  /** From the end, since each entry vouches for the one before. Gives the entries, the latest first. */
  async #mendLog(sound: readonly Fetched<LogEntry>[], last: number): Promise<LogEntry[]> {
    const byKey = new Map(sound.map((entry) => [entry.key, entry]));
    const known = (await this.copy.objects.list(LOG)).length;
    const entries = sound.filter(({ key }) => key > logKey(known + 1)).map(({ data }) => data);
    entries.reverse();
    let vouched: string | null | undefined;
    for (let sequence = Math.min(last, known + 1); sequence > 0; sequence--) {
      const key = logKey(sequence);
      let entry = byKey.get(key);
      if (!entry || (vouched && vouched !== sha256(entry.body))) {
        const spare = await this.copy.objects.read(LOG_ENTRY, key);
        if (spare && (vouched ?? sha256(spare.body)) === sha256(spare.body)) {
          await this.#restore(key);
          entry = spare;
        }
      }
      if (entry) entries.push(entry.data);
      vouched = entry?.data.previous;
    }
    // Without the whole log, nothing shows which write of a record is the latest.
    return entries.length === last ? entries : [];
  }

  async #mendRecords(log: readonly LogEntry[]): Promise<void> {
    const ended = new Set(log.filter(({ kind }) => kind === "end").map(({ txn }) => txn));
    const open = new Set(log.flatMap(({ txn, addresses = [] }) => (ended.has(txn) ? [] : addresses)));
    const latest = new Map<string, LoggedRecord>();
    for (const record of log.flatMap(({ records = [] }) => records))
      if (record.counter > (latest.get(record.key)?.counter ?? 0)) latest.set(record.key, record);

    const present = new Set((await this.store.list("")).map(({ key }) => key));
    await mapLimited([...latest.values()], async ({ key, address, counter, hash }) => {
      if (open.has(address)) return;
      const kind = (key.startsWith(RESOURCES) ? resourceRecords : outputRecords) as RecordKind<BaseRecord>;
      // The version comes first, so that whatever is written after this look is not overwritten.
      const stored = present.has(key) ? await this.store.get(key) : undefined;
      if (stored && sha256(stored.body) === hash) return;
      const found = stored && (await unlessDamaged(readRecord(this.#target, kind, key)));
      if (found && found.data.counter > counter) return;
      if ((await hashOf(this.copy.store, key)) === hash)
        await this.#restore(key, stored?.version ?? "absent");
    });
  }

  async #mendUnlogged(prefix: string, shape: Shape<object>): Promise<void> {
    const listed = await this.store.list(prefix.endsWith("/") ? prefix : "");
    const own = listed.filter(({ key }) => key.startsWith(prefix) && key.endsWith(".json"));
    await mapLimited(own, async (object) => {
      const { key, version } = object;
      if (await unlessDamaged(this.#target.read(shape, key).then(() => true))) return;
      if (prefix !== CLAIMS && (await hashOf(this.copy.store, key))) return this.#restore(key, version);
      if (!isDisposable(key)) return;
      await this.#target.remove(object);
      this.#mended.push(key);
    });
  }

  async #restore(key: string, expected?: Version | "absent"): Promise<void> {
    const source = await this.copy.store.get(key);
    if (!source) return;
    expected ??= (await this.store.get(key))?.version ?? "absent";
    const put = await unlessOvertaken(this.store.put(key, source.body, expected, source.signer ?? null));
    // The conflict may be with this very write, if its reply was lost.
    const found = put ? source : await this.store.get(key);
    if (found && sha256(found.body) === sha256(source.body)) this.#mended.push(key);
  }
}
