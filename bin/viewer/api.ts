import { basename } from "node:path";
import pLimit from "p-limit";
import { examinePlan, openStoredPlan, parseAddress, PravoError, type Address } from "../../kernel/host.ts";
import { historiesOf } from "../history.ts";
import {
  FILE,
  type Neighbourhood,
  type Overview,
  type Review,
  type Session,
  type Versions,
} from "./documents.ts";
import { Reader } from "./reader.ts";
import { Runs } from "./runs.ts";
import { openPlan, type Subject } from "./subject.ts";
import { Atlas } from "./views/atlas.ts";
import { estate, log, resourceDetail } from "./views/estate.ts";
import { neighbourhood } from "./views/neighbourhood.ts";
import { noticeOf } from "./views/notices.ts";
import { planDetail, requireShown } from "./views/plan.ts";
import { headOf, openPlans, planList } from "./views/plans.ts";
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

  constructor(
    private readonly subject: Subject,
    onChange: () => void,
  ) {
    this.watch = new Watch(subject, onChange);
    this.runs = new Runs(subject, { onProgress: onChange, onEnd: () => this.watch.refresh() });
    this.#reader = new Reader(subject, this.watch);
  }

  get versions(): Versions {
    return { state: this.watch.version, runs: this.runs.version };
  }

  readonly routes = new Map<string, Handler>([
    ["GET /api/session", () => this.#session()],
    ["GET /api/overview", this.#current(() => this.#overview())],
    ["GET /api/plans", this.#current(async (query) => planList(await this.#reader.survey(), query))],
    ["GET /api/plan", this.#current((query) => this.#plan(query))],
    ["GET /api/review", (query) => this.#inTurn(() => this.#review(required(query, "id")))],
    ["GET /api/run", (query) => this.runs.latest(required(query, "id"))],
    ["GET /api/estate", this.#current((query) => this.#estate(query))],
    ["GET /api/graph", this.#current((query) => this.#graph(query))],
    ["GET /api/resource", this.#current((query) => this.#resource(query))],
    ["GET /api/log", this.#current((query) => this.#log(query))],
    ["POST /api/apply", (query) => this.#apply(required(query, "id"), required(query, "fingerprint"))],
    ["POST /api/approve", (query) => this.#approve(required(query, "id"), required(query, "fingerprint"))],
  ]);

  /** Reads the state ahead of the first page, and fails as any command would if it cannot be opened. */
  async prepare(): Promise<void> {
    await this.watch.catchUp();
    await (this.subject.file ? this.#reader.plan(FILE) : this.#reader.survey());
  }

  #current(handler: Handler): Handler {
    return (query) => this.watch.catchUp().then(() => handler(query));
  }

  #session(): Session {
    const { home, file } = this.subject;
    return { root: basename(home.options.root), actor: home.options.actor, file: file?.name ?? null };
  }

  async #overview(): Promise<Overview> {
    const survey = await this.#reader.survey();
    return {
      location: survey.location,
      resources: survey.resources.size,
      openPlans: openPlans(survey).length,
      member: survey.member ? { name: survey.member.name, role: survey.member.role } : null,
      warnings: survey.warnings.map(noticeOf),
    };
  }

  async #plan(query: URLSearchParams) {
    const id = required(query, "id");
    return planDetail(await this.#reader.plan(id), await this.#reader.surveyFor(id), query);
  }

  /** Never from memory: the checkout and its policies change with no trace in the state. */
  #review(id: string): Promise<Review> {
    return this.subject.open(async (workspace) =>
      review(workspace, await openPlan(this.subject, workspace, id)),
    );
  }

  async #approve(id: string, fingerprint: string): Promise<void> {
    await this.subject.open(async (workspace) => {
      const stored = await openStoredPlan(workspace, id);
      requireShown(await examinePlan(workspace, stored), fingerprint);
      await this.subject.approvePlan(workspace, stored);
    });
    await this.watch.refresh();
  }

  /** A refusal is known at once where it can be. The run checks again, on the plan that it applies. */
  async #apply(id: string, fingerprint: string): Promise<void> {
    await this.watch.refresh();
    const examined = await this.#reader.plan(id);
    requireShown(examined, fingerprint);
    this.runs.start({ id, fingerprint, reason: this.subject.home.options.reason ?? examined.plan.reason });
  }

  async #atlas(query: URLSearchParams) {
    const id = query.get("plan");
    const [survey, plan] = await Promise.all([this.#reader.survey(), id ? this.#reader.plan(id) : undefined]);
    return { survey, atlas: new Atlas(survey, plan) };
  }

  async #estate(query: URLSearchParams) {
    const { survey, atlas } = await this.#atlas(query);
    return estate(survey, atlas, query);
  }

  async #graph(query: URLSearchParams): Promise<Neighbourhood> {
    const { survey, atlas } = await this.#atlas(query);
    const plans = openPlans(survey).map((plan) => headOf(plan, survey));
    return { ...neighbourhood(atlas, query.has("focus") ? address(query, "focus") : undefined), plans };
  }

  async #resource(query: URLSearchParams) {
    return resourceDetail(await this.#reader.survey(), address(query, "addr"), query);
  }

  async #log(query: URLSearchParams) {
    const histories = historiesOf(
      await this.#reader.log(),
      query.has("addr") ? address(query, "addr") : undefined,
    );
    return log(histories, await this.#reader.survey(), query);
  }
}

function required(query: URLSearchParams, name: string): string {
  const value = query.get(name);
  if (value) return value;
  throw new PravoError("failed", { summary: `the request gives no ${name}` });
}

function address(query: URLSearchParams, name: string): Address {
  const text = required(query, name);
  const parsed = parseAddress(text);
  if (parsed !== undefined) return parsed;
  throw new PravoError("failed", { summary: `${text} is not an address`, next: "Search the estate for it." });
}
