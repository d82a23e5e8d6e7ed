import { basename } from "node:path";
import pLimit from "p-limit";
import {
  acceptDrift,
  examinePlan,
  openStoredPlan,
  PravoError,
  rejectPlan,
  shellWord,
  type Address,
  type StoredPlan,
  type Workspace,
} from "../../kernel/host.ts";
import { approvePlan, unapprovePlan } from "../../plugins/approvals/commands.ts";
import {
  FILE,
  SEPARATOR,
  type Acceptance,
  type Neighbourhood,
  type Overview,
  type Pulse,
  type Review,
  type Session,
} from "./documents.ts";
import { Reader } from "./reader.ts";
import { Runs } from "./runs.ts";
import { openPlan, type Subject } from "./subject.ts";
import { estate } from "./views/estate.ts";
import { log } from "./views/log.ts";
import { neighbourhood } from "./views/neighbourhood.ts";
import { noticeOf } from "./views/notices.ts";
import { planDetail, requireShown } from "./views/plan.ts";
import { headOf, openPlans, planList } from "./views/plans.ts";
import { ResourceGraph } from "./views/resource-graph.ts";
import { drift, history, resourceDetail } from "./views/resource.ts";
import { review } from "./views/review.ts";
import { Watch } from "./watch.ts";

export type Handler = (query: URLSearchParams) => unknown;

/** What the pages can ask for and do. Each route takes its arguments in the query. */
export class Api {
  readonly watch: Watch;
  readonly runs: Runs;
  readonly #reader: Reader;
  /** Each review loads the whole spec, and every open tab asks for one at the same moment. */
  readonly #inTurn = pLimit(1);
  /** What the pages write, besides applies. */
  readonly #writing = pLimit(1);

  constructor(
    private readonly subject: Subject,
    onChange: () => void,
  ) {
    this.watch = new Watch(subject, onChange);
    this.runs = new Runs(subject, { onProgress: onChange, onEnd: () => this.watch.refresh() });
    this.#reader = new Reader(subject, this.watch);
  }

  get pulse(): Pulse {
    const { version: state, outage } = this.watch;
    return { state, runs: this.runs.version, outage, isStopping: this.subject.home.interrupted };
  }

  readonly routes = new Map<string, Handler>([
    ["GET /api/session", () => this.#session()],
    ["GET /api/overview", this.#current(() => this.#overview())],
    ["GET /api/plans", this.#current((query) => this.#plans(query))],
    ["GET /api/plan", this.#current((query) => this.#plan(query))],
    ["GET /api/review", this.#current((query) => this.#inTurn(() => this.#review(required(query, "id"))))],
    ["GET /api/run", (query) => this.runs.latest(required(query, "id"))],
    ["GET /api/estate", this.#current((query) => this.#estate(query))],
    ["GET /api/graph", this.#current((query) => this.#graph(query))],
    ["GET /api/resource", this.#current((query) => this.#resource(query))],
    ["GET /api/drift", this.#current((query) => this.#drift(query))],
    ["GET /api/history", this.#current((query) => this.#history(query))],
    ["GET /api/log", this.#current((query) => this.#log(query))],
    ["POST /api/accept", this.#current((query) => this.#writing(() => this.#accept(query)))],
    ["POST /api/apply", (query) => this.#apply(required(query, "id"), required(query, "fingerprint"))],
    ["POST /api/approve", (query) => this.#decide(query, approvePlan)],
    ["POST /api/unapprove", (query) => this.#decide(query, unapprovePlan)],
    ["POST /api/reject", (query) => this.#decide(query, rejectPlan, required(query, "reason"))],
  ]);

  /** Reads the state ahead of the first page, and fails as any command would if it cannot be opened. */
  async prepare(): Promise<void> {
    await this.watch.start();
    await (this.subject.file ? this.#reader.plan(FILE) : this.#reader.stateView());
  }

  /** Resolves once every decision is written, and every drift that is being accepted has given up its claim. */
  written(): Promise<void> {
    return this.#writing(() => undefined);
  }

  #current(handler: Handler): Handler {
    return async (query) => {
      await this.watch.catchUp();
      this.#requireStore();
      return handler(query);
    };
  }

  /** During an outage only the watch asks the store, so that no requests pile up on it. */
  #requireStore(): void {
    const { outage } = this.watch;
    if (outage) throw new PravoError("bad-state", outage.errors);
  }

  #address(query: URLSearchParams, name: string): Address {
    const text = required(query, name);
    const parsed = this.subject.home.language.addresses.parse(text);
    if (parsed !== undefined) return parsed;
    throw new PravoError("failed", {
      summary: `${text} is not an address`,
      next: "Search the estate for it.",
    });
  }

  /** The members of a list in the query. One that is no address names nothing, like one that has gone. */
  #addresses(query: URLSearchParams, name: string): Address[] {
    const { addresses } = this.subject.home.language;
    return (query.get(name)?.split(SEPARATOR) ?? []).flatMap((text) => addresses.parse(text) ?? []);
  }

  #session(): Session {
    const { home, file } = this.subject;
    return {
      root: basename(home.options.root),
      actor: home.options.actor,
      file: file?.name ?? null,
      fileWord: file ? shellWord(file.name) : null,
    };
  }

  async #overview(): Promise<Overview> {
    const stateView = await this.#reader.stateView();
    return {
      location: stateView.location,
      resources: stateView.resources.size,
      openPlans: openPlans(stateView).length,
      member: stateView.member ? { name: stateView.member.name, role: stateView.member.role } : null,
      warnings: stateView.warnings.map(noticeOf),
    };
  }

  async #plans(query: URLSearchParams) {
    return planList(await this.#reader.stateView(), query, await this.#reader.appliers());
  }

  async #plan(query: URLSearchParams) {
    const id = required(query, "id");
    const reader = this.#reader;
    return planDetail(await reader.plan(id), await reader.stateViewFor(id), await reader.applies(id), query);
  }

  /** Never from memory: the checkout and its policies change with no trace in the state. */
  #review(id: string): Promise<Review> {
    this.#requireStore();
    return this.subject.open(async (workspace) =>
      review(workspace, await openPlan(this.subject, workspace, id)),
    );
  }

  /** Acts on a stored plan, if it is still the one that was shown. */
  async #decide(
    query: URLSearchParams,
    act: (workspace: Workspace, stored: StoredPlan) => Promise<unknown>,
    reason = query.get("reason") ?? this.subject.home.options.reason,
  ): Promise<void> {
    const [id, fingerprint] = [required(query, "id"), required(query, "fingerprint")];
    const { home, open } = this.subject;
    const job = async (workspace: Workspace) => {
      const stored = await openStoredPlan(workspace, id);
      requireShown(await examinePlan(workspace, stored), fingerprint);
      await act(workspace, stored);
    };
    await this.watch.refresh();
    this.#requireStore();
    await this.#writing(() =>
      open(job, { reason, onEvent: (event) => event.kind === "warning" && home.emit(event) }),
    );
    await this.watch.refresh();
  }

  /** A refusal is known at once where it can be. The run checks again, on the plan that it applies. */
  async #apply(id: string, fingerprint: string): Promise<void> {
    await this.watch.refresh();
    this.#requireStore();
    const examined = await this.#reader.plan(id);
    requireShown(examined, fingerprint);
    const { created, reason } = examined.plan;
    const plan = { created, lastTxn: examined.txns.at(-1) ?? null };
    this.runs.start({ id, fingerprint, plan, reason: this.subject.home.options.reason ?? reason });
  }

  async #resourceGraph(query: URLSearchParams) {
    const id = query.get("plan");
    const [stateView, plan] = await Promise.all([
      this.#reader.stateView(),
      id ? this.#reader.plan(id) : undefined,
    ]);
    return ResourceGraph.of(stateView, plan);
  }

  async #estate(query: URLSearchParams) {
    const within = query.has("in") ? this.#address(query, "in") : undefined;
    return estate(await this.#resourceGraph(query), query, {
      within,
      unfolded: this.#addresses(query, "open"),
    });
  }

  async #graph(query: URLSearchParams): Promise<Neighbourhood> {
    const graph = await this.#resourceGraph(query);
    const focus = query.has("focus") ? this.#address(query, "focus") : undefined;
    const plans = openPlans(graph.stateView).map((plan) => headOf(plan, graph.stateView));
    return { ...neighbourhood(graph, focus, this.#addresses(query, "expand")), plans };
  }

  async #resource(query: URLSearchParams) {
    return resourceDetail(
      ResourceGraph.of(await this.#reader.stateView()),
      this.#address(query, "addr"),
      query,
    );
  }

  async #drift(query: URLSearchParams) {
    const marked = await this.#reader.drift(this.#address(query, "addr"));
    return marked && drift(marked, query);
  }

  async #history(query: URLSearchParams) {
    const before = Math.max(0, Math.floor(Number(query.get("before")))) || undefined;
    const page = await this.#reader.revisions(this.#address(query, "addr"), before);
    return history(page, await this.#reader.stateView(), query);
  }

  async #accept(query: URLSearchParams): Promise<Acceptance> {
    const [address, shown] = [this.#address(query, "addr"), required(query, "fingerprint")];
    const { home, open } = this.subject;
    try {
      const { txn, pending } = await open((workspace) => acceptDrift(workspace, [address], { shown }), {
        reason: query.get("reason") ?? home.options.reason,
        onEvent: (event) => event.kind === "warning" && home.emit(event),
      });
      return { txn, isPending: pending.length > 0 };
    } finally {
      // A read that finds another drift leaves another mark.
      await this.watch.refresh();
    }
  }

  async #log(query: URLSearchParams) {
    const address = query.has("addr") ? this.#address(query, "addr") : undefined;
    return log(await this.#reader.log(address), await this.#reader.stateView(), query);
  }
}

function required(query: URLSearchParams, name: string): string {
  const value = query.get(name);
  if (value) return value;
  throw new PravoError("failed", { summary: `the request gives no ${name}` });
}
