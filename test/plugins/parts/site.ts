import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, vi } from "vitest";
import * as pravo from "../../../kernel/host.ts";
import { systemRuntime } from "../../../kernel/ports/runtime.ts";
import { cuePlugin } from "../../../plugins/cue/spec/index.ts";
import { installTools } from "../../../plugins/provider-grpc/index.ts";
import { localState } from "../../../plugins/state-local/index.ts";
import { terraformPlugin } from "../../../plugins/terraform/plugin.ts";
import { Cloud, SCHEMAS, SOURCE } from "../../kernel/rig/cloud.ts";
import { gatedProvider, gatedStore, open, type Gate } from "../../kernel/rig/steps.ts";
import { actionsOf } from "../../kernel/rig/team.ts";
import { MemoryStore } from "../../support/memory-store.ts";
import { writeFiles } from "./checkout.ts";

interface Run extends pravo.PlanOptions {
  readonly gate?: Gate;
  readonly given?: Record<string, string>;
  readonly tags?: Record<string, string>;
  readonly version?: string;
  /** As if `cache/` were empty, and the state small. */
  readonly isPlain?: boolean;
}

const schemas = {
  ...SCHEMAS,
  settings: {
    version: 0,
    attributes: {
      region: { type: "string", optional: true },
      token: { type: "string", optional: true, sensitive: true },
    },
  },
};

/** A root whose state counts as large, run in this process. */
export class Site {
  readonly root = mkdtempSync(join(tmpdir(), "pravo-parts-"));
  readonly store = new MemoryStore();
  readonly cloud = new Cloud();
  readonly plugins: pravo.Plugin[] = [];
  /** The folder of `root` in which the commands run. */
  folder = ".";
  now = Date.parse("2030-01-01T00:00:00Z");

  constructor() {
    onTestFinished(() => rmSync(this.root, { recursive: true, force: true }));
  }

  run<T>(job: (workspace: pravo.Workspace) => Promise<T>, run: Run = {}): Promise<T> {
    const { gate = open, given = {}, tags, version = "1.0.0", isPlain } = run;
    const store = gatedStore(this.store, (step, perform) =>
      isPlain && step.target.startsWith("cache/") ? Promise.resolve(undefined) : gate(step, perform),
    );
    const start = async () => gatedProvider(this.cloud, gate);
    const ports: pravo.Plugin = {
      name: "rig",
      apiVersion: 1,
      apply({ stores, providers, providerSource }) {
        stores.register({ name: "memory", open: async () => store });
        providers.register({ source: SOURCE, version, schemas: schemas as pravo.ProviderSchemas, start });
        providerSource.register({ install: async () => [], open: async () => ({ packages: [], files: {} }) });
      },
    };
    const kernel = new pravo.Kernel(
      [cuePlugin, terraformPlugin(installTools({})), localState, ports, ...this.plugins],
      {
        ...systemRuntime,
        now: () => this.now,
        largeState: isPlain ? Infinity : 2,
      },
    );
    const isCue = existsSync(join(this.root, "cue.mod"));
    const variables = isCue ? undefined : Object.entries(given).map(([name, text]) => ({ name, text }));
    return kernel.run(
      { root: join(this.root, this.folder), actor: "alice", command: "pravo", variables, tags, env: given },
      job,
    );
  }

  /** Also tells whether the whole spec was evaluated. */
  plan(run: Run = {}) {
    return this.run(async (workspace) => {
      const begin = vi.spyOn(await workspace.spec(), "begin");
      const plan = await pravo.makePlan(workspace, { noWrite: true, ...run });
      return { plan, isWhole: begin.mock.calls.length > 0 };
    }, run);
  }

  apply(run: Run = {}) {
    return this.run(async (workspace) => {
      await pravo.prepareToApply(workspace);
      const { plan, graph } = await pravo.planForApply(workspace, run);
      return pravo.applyPlan(workspace, pravo.inMemory(plan), { justMade: true, graph });
    }, run);
  }

  /** What the last apply noted of the spec. */
  notes(run: Run = {}) {
    return this.run(async (workspace) => (await (await workspace.state()).settled.read())?.notes, run);
  }

  write(files: Record<string, string>) {
    writeFiles(this.root, files);
  }

  edit(name: string, from: string, to: string) {
    this.write({ [name]: readFileSync(join(this.root, name), "utf8").replace(from, to) });
  }

  /** The plan's changes, which must be those of a plan without the caches, and how many shards it took. */
  async outcome(run = {}) {
    let shards = 0;
    const gate: Gate = ({ target }, perform) => ((shards += Number(target.includes("shards/"))), perform());
    const { plan, isWhole } = await this.plan({ ...run, gate });
    expect(plan).toEqual((await this.plan({ ...run, isPlain: true })).plan);
    return { actions: actionsOf(plan).sort(), isWhole, shards };
  }
}
