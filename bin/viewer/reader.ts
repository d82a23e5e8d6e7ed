import {
  examinePlan,
  isOpen,
  listClaims,
  markedDrift,
  PravoError,
  readLog,
  readLogEnd,
  readRevisions,
  type Act,
  type Address,
  type Diagnostic,
  type Examined,
  type HistoryPage,
  type Log,
  type MarkedDrift,
  type Workspace,
} from "../../kernel/host.ts";
import { readAllActs } from "../acts.ts";
import { historiesOf, withObjections } from "../history.ts";
import { FILE } from "./documents.ts";
import { readStateView, type StateView } from "./state-view.ts";
import { openPlan, type Subject } from "./subject.ts";
import type { Chronicle } from "./views/log.ts";
import type { Watch } from "./watch.ts";

/** A plan holds every value that it changes, so only the last few readings stay in memory. */
const MOST_READINGS = 8;
const REVISIONS_PER_PAGE = 20;

const NO_CHRONICLE: Chronicle = { histories: [], running: new Set() };

/** `txns` are those of the applies that have begun it. */
export type PlanReading = Examined & { readonly txns: readonly string[] };

/** Reads each thing once for each edition of the state, however many pages ask for it. */
export class Reader {
  readonly #readings = new Map<string, Promise<unknown>>();
  #edition = 0;
  /** Every entry that has been read, so that none is fetched twice. */
  #log: Log = [];

  constructor(
    private readonly subject: Subject,
    private readonly watch: Watch,
  ) {}

  stateView(): Promise<StateView & { warnings: readonly Diagnostic[] }> {
    return this.#once("stateView", async () => {
      const warnings: Diagnostic[] = [];
      const stateView = await this.subject.open(readStateView, {
        onEvent: (event) => event.kind === "warning" && warnings.push(event.warning),
      });
      this.watch.expectChangeAt(nextDeadline(stateView));
      return { ...stateView, warnings };
    });
  }

  /** A plan file is shown even where its state cannot be opened. */
  async stateViewFor(id: string): Promise<StateView | undefined> {
    return id === FILE ? this.stateView().catch(() => undefined) : this.stateView();
  }

  plan(id: string): Promise<PlanReading> {
    return this.#once(`plan ${id}`, async () => {
      const alone = !(await this.stateViewFor(id));
      return this.subject.open(async (workspace) => {
        const saved = await openPlan(this.subject, workspace, id);
        return { ...(await examinePlan(workspace, saved, { alone })), txns: (await saved.progress()).txns };
      });
    });
  }

  /** With `address`, only what concerns that resource or group. */
  async log(address?: Address): Promise<Chronicle & { acts: readonly Act[] }> {
    const { log, running } = await this.#readLog("log", (workspace) => readLog(workspace, this.#log));
    const acts = await this.#once("acts", () => this.subject.open(readAllActs));
    const histories = historiesOf(log, this.subject.home.language, address);
    return { histories, running, acts: address === undefined ? withObjections(acts, log) : [] };
  }

  /** The applies of one plan. */
  async applies(id: string): Promise<Chronicle> {
    const { txns } = await this.plan(id);
    if (!(await this.stateViewFor(id))) return NO_CHRONICLE;
    return this.#latest(`applies ${id}`, "txn", txns);
  }

  /** Who finished each stored plan that is applied, by its id. */
  async appliers(): Promise<Map<string | undefined, string>> {
    const ids = (await this.stateView()).plans.filter(({ applied }) => applied).map(({ id }) => id);
    const { histories } = await this.#latest("appliers", "plan", ids);
    return new Map(histories.map(({ begin }) => [begin.plan, begin.actor]));
  }

  /** The transactions whose `field` is one of `values`. The log is read back only until each has been met. */
  async #latest(key: string, field: "txn" | "plan", values: readonly string[]): Promise<Chronicle> {
    if (values.length === 0) return NO_CHRONICLE;
    const hasAll = (end: Log) => {
      const met = new Set(end.map(({ data }) => data.kind === "begin" && data[field]));
      return values.every((value) => met.has(value));
    };
    try {
      const { log, running } = await this.#readLog(key, (workspace) =>
        readLogEnd(workspace, hasAll, this.#log),
      );
      const histories = historiesOf(log, this.subject.home.language);
      return { histories: histories.filter(({ begin }) => values.includes(begin[field] ?? "")), running };
    } catch (error) {
      // A plan can be shown without its past. The log's own page names the damage.
      if (error instanceof PravoError && error.failure === "bad-state") return NO_CHRONICLE;
      throw error;
    }
  }

  /** The claims are read before and after, so that a run that starts or ends meanwhile is not taken for dead. */
  #readLog(key: string, read: (workspace: Workspace) => Promise<Log>) {
    const job = async (workspace: Workspace) => {
      const [before, log, after] = [
        await listClaims(workspace),
        await read(workspace),
        await listClaims(workspace),
      ];
      this.#log = [...new Map([...this.#log, ...log].map((entry) => [entry.key, entry])).values()];
      return { log, running: new Set([...before, ...after].filter(({ live }) => live).map(({ id }) => id)) };
    };
    return this.#once(key, () => this.subject.open(job));
  }

  drift(address: Address): Promise<MarkedDrift | undefined> {
    const job = async (workspace: Workspace) =>
      markedDrift(workspace, await (await workspace.state()).snapshot(), address);
    return this.#once(`drift ${address}`, () => this.subject.open(job));
  }

  async revisions(address: Address, before?: number): Promise<HistoryPage> {
    if (!(await this.stateView()).hasRecord(address)) return { revisions: [] };
    return this.#once(`revisions ${address} ${before ?? ""}`, () =>
      this.subject.open((workspace) =>
        readRevisions(workspace, address, { limit: REVISIONS_PER_PAGE, before }),
      ),
    );
  }

  #once<T>(key: string, read: () => Promise<T>): Promise<T> {
    const readings = this.#readings;
    if (this.#edition !== this.watch.edition) readings.clear();
    this.#edition = this.watch.edition;

    const reading = (readings.get(key) as Promise<T> | undefined) ?? read();
    readings.delete(key);
    readings.set(key, reading);
    for (const oldest of [...readings.keys()].slice(0, -MOST_READINGS)) readings.delete(oldest);
    // A failure is not kept, so that asking again is worth it.
    reading.catch(() => readings.get(key) === reading && readings.delete(key));
    return reading;
  }
}

function nextDeadline({ plans, claims }: StateView): number {
  return [...plans.filter(({ status }) => isOpen(status)), ...claims].reduce(
    (earliest, { expires }) => Math.min(earliest, Date.parse(expires)),
    Infinity,
  );
}
