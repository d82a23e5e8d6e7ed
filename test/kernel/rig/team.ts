import * as pravo from "../../../kernel/host.ts";
import type { Address, ApplyOptions, PlanOptions, Plugin, Store, Workspace } from "../../../kernel/host.ts";
import { ensure } from "../../../kernel/model/collections.ts";
import type { ResourceRecord } from "../../../kernel/model/record.ts";
import type { Hooks } from "../../../kernel/ports/hooks.ts";
import { resourceKey } from "../../../kernel/ports/keys.ts";
import { MemoryStore } from "../../support/memory-store.ts";
import { languageOf, type Blueprint } from "./blueprint.ts";
import { Clock, seeded } from "./clock.ts";
import { Cloud, SOURCE } from "./cloud.ts";
import { gatedProvider, gatedStore, open, through, type Gate } from "./steps.ts";

export { DAY, HOUR, MINUTE, SECOND } from "../../../kernel/model/duration.ts";
export const LEASE = 60_000;

/** What is particular to one command. */
export interface Run {
  readonly actor?: string;
  readonly reason?: string;
  readonly spec?: Blueprint;
  readonly gate?: Gate;
  /** The team's store as this run sees it. */
  readonly store?: Store;
  readonly signal?: AbortSignal;
  readonly parallelism?: number;
}

export const addresses = (...names: string[]) => names as Address[];

/** People who share one state, one cloud and one clock. Each command gets a kernel of its own, like a process. */
export class Team {
  readonly store = new MemoryStore();
  readonly clock = new Clock();
  readonly folders = new Map<string, MemoryStore>();
  readonly warnings: string[] = [];
  readonly settings = { state: { backend: "memory" }, refresh: 0, lease: LEASE, plugins: {} };
  readonly plugins: Plugin[] = [];
  /** From this many records on, the state is read through its log. */
  largeState?: number;
  readonly #random: () => number;

  constructor(
    /** The checkout of a run that brings none. */
    public spec: Blueprint = {},
    seed = 1,
    readonly cloud = new Cloud(),
  ) {
    this.#random = seeded(seed);
  }

  static async applied(spec: Blueprint, cloud?: Cloud): Promise<Team> {
    const team = new Team(spec, 1, cloud);
    await team.apply();
    return team;
  }

  run<T>(job: (workspace: Workspace) => Promise<T>, run: Run = {}): Promise<T> {
    const { actor = "alice", gate = open, signal, parallelism } = run;
    const digits = () => (Math.floor(this.#random() * 2 ** 32) + 2 ** 32).toString(16).slice(1);
    const kernel = new pravo.Kernel([this.#ports(run), ...this.plugins], {
      largeState: this.largeState,
      now: () => this.clock.now,
      randomId: () => digits() + digits(),
      sleep: (span, early) =>
        this.clock.sleep(span, early).then(() => through(gate, "wake", "", async () => {})),
    });
    const onEvent = (event) => event.kind === "warning" && this.warnings.push(pravo.oneLine(event.warning));
    return kernel.run(
      { root: `/${actor}`, actor, command: "pravo", reason: run.reason, signal, parallelism, onEvent },
      job,
    );
  }

  tap(name: string, apply: (hooks: Hooks) => void): void {
    this.plugins.push({ name, apiVersion: 1, apply: ({ hooks }) => apply(hooks) });
  }

  plan(options: Run & PlanOptions = {}) {
    return this.run((workspace) => pravo.makePlan(workspace, options), options);
  }

  apply(options: Run & PlanOptions & ApplyOptions = {}) {
    return this.run(async (workspace) => {
      if (options.justMade) await pravo.prepareToApply(workspace, options);
      const { plan, graph } = await pravo.planForApply(workspace, options);
      return pravo.applyPlan(workspace, pravo.inMemory(plan), { ...options, graph });
    }, options);
  }

  /** As `drift --json` gives it. */
  async drift(options: Run & PlanOptions = {}) {
    return pravo.driftDocument(await this.plan({ refresh: "all", ...options }), { showSensitive: false });
  }

  accept(...names: string[]) {
    return this.run((workspace) => pravo.acceptDrift(workspace, addresses(...names)));
  }

  /** All that the log says in words. */
  notes(): string[] {
    return this.keys("log/").flatMap((key) => JSON.parse(this.text(key)).notes ?? []);
  }

  /** Lets time pass until `work` is done, for a run that waits before it tries again. */
  async patiently<T>(work: Promise<T>): Promise<T> {
    let isDone = false;
    work.finally(() => (isDone = true)).catch(() => undefined);
    while (!isDone) await this.clock.pass(1000);
    return work;
  }

  storePlan(options: Run & PlanOptions & Parameters<typeof pravo.storePlan>[2] = {}): Promise<string> {
    return this.run(
      async (workspace) =>
        (await pravo.storePlan(workspace, await pravo.makePlan(workspace, options), options)).id,
      options,
    );
  }

  applyStored(id: string, options: Run & ApplyOptions = {}) {
    return this.run(
      async (workspace) => pravo.applyPlan(workspace, await pravo.openStoredPlan(workspace, id), options),
      options,
    );
  }

  /** As `plan list --json` gives it. */
  async listed(id: string) {
    const [listed] = await this.run((workspace) => pravo.listPlans(workspace, id));
    return listed && pravo.planSummaryDocument(listed);
  }

  async status(id: string) {
    return (await this.listed(id))?.status;
  }

  collect(options: Run & Parameters<typeof pravo.collectPlans>[1] = {}) {
    return this.run((workspace) => pravo.collectPlans(workspace, options), options);
  }

  recover(options: Run & Parameters<typeof pravo.recover>[1] = {}) {
    return this.run((workspace) => pravo.recover(workspace, options), options);
  }

  async problems(run?: Run): Promise<string[]> {
    const { problems } = await this.run(async (workspace) => pravo.verifyState(await workspace.state()), run);
    return problems.map(({ summary }) => summary);
  }

  keys(prefix = ""): string[] {
    return [...this.store.objects.keys()].filter((key) => key.startsWith(prefix)).sort();
  }

  text(key: string): string {
    return new TextDecoder().decode(this.store.objects.get(key)?.body);
  }

  /** Writes as someone with access to the bucket would. */
  async overwrite(key: string, text: string): Promise<void> {
    await this.store.put(
      key,
      new TextEncoder().encode(text),
      this.store.objects.get(key)?.version ?? "absent",
    );
  }

  record(name: string): ResourceRecord | undefined {
    return JSON.parse(this.text(resourceKey(name as Address)) || "null") ?? undefined;
  }

  #ports({ spec = this.spec, gate = open, store = this.store }: Run): Plugin {
    const folder = (path: string) => ensure(this.folders, path, () => new MemoryStore());
    const start = async () => gatedProvider(this.cloud, gate);
    return {
      name: "rig",
      apiVersion: 1,
      apply: ({ languages, stores, providers, providerSource }) => {
        languages.register(languageOf(spec, this.settings));
        stores.register({ name: "memory", open: async () => gatedStore(store, gate) });
        stores.register({
          name: "local",
          open: async ({ path }, { root }) => folder(`${root}/${path as string}`),
        });
        providers.register({ source: SOURCE, version: "1.0.0", schemas: this.cloud.schemas, start });
        providerSource.register({ install: async () => [], open: async () => ({ packages: [], files: {} }) });
      },
    };
  }
}

/** Such as "create net", in apply order. Changes that only touch a record are left out. */
export function actionsOf({ changes }: pravo.Plan): string[] {
  return changes
    .filter(({ action }) => action !== "record")
    .map(({ action, address }) => `${action} ${address}`);
}
