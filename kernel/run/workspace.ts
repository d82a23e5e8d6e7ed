import type { Address } from "../model/address.ts";
import { PravoError, type Diagnostic } from "../model/diagnostics.ts";
import type { Redactor } from "../model/secrets/redactor.ts";
import { DEFAULT_PARALLELISM } from "../model/schedule.ts";
import { timestamp } from "../model/time.ts";
import type { Marked } from "../model/value.ts";
import type { Inputs } from "../model/plan/plan.ts";
import type { RunEvent } from "../ports/events.ts";
import type { Surroundings } from "../ports/hooks.ts";
import type { Plugin, PluginHost } from "../ports/plugin.ts";
import type { ProviderPackage, ProviderRequirement } from "../ports/provider.ts";
import type { Runtime } from "../ports/runtime.ts";
import type { Settings, Spec } from "../ports/spec.ts";
import type { Store } from "../ports/store.ts";
import type { Trust } from "../ports/trust.ts";
import { ProviderPool } from "./providers/pool.ts";
import { confined } from "../state/confined.ts";
import type { State } from "../state/state.ts";
import { States } from "./states.ts";

export interface WorkspaceOptions {
  /** The folder of the spec, as an absolute path. */
  readonly root: string;
  readonly tags?: Readonly<Record<string, string>>;
  readonly env?: Readonly<Record<string, string | undefined>>;
  /** Who runs this, why and how. Recorded, and not verified. A sealed state takes the name from the key. */
  readonly actor: string;
  readonly reason?: string;
  readonly command: string;
  readonly parallelism?: number;
  /** Once it aborts, nothing new starts and the providers are asked to stop. */
  readonly signal?: AbortSignal;
  readonly onEvent?: (event: RunEvent) => void;
}

interface Host extends PluginHost {
  readonly plugins: readonly Plugin[];
  readonly runtime: Runtime;
}

/** One root, for one command. Each of its parts is opened on first use. */
export class Workspace {
  readonly pool: ProviderPool;
  readonly states = new States(this);
  readonly #env = new Map<string, string | null>();
  #options: WorkspaceOptions;
  #tags: Readonly<Record<string, string>>;
  #spec: Promise<Spec> | undefined;
  #installed: Promise<{ packages: readonly ProviderPackage[]; files: Inputs["files"] }> | undefined;

  constructor(
    readonly host: Host,
    options: WorkspaceOptions,
    readonly redactor: Redactor,
  ) {
    this.#options = options;
    this.#tags = options.tags ?? {};
    this.pool = new ProviderPool(
      { root: options.root, outputsOf: (state) => this.outputsOf(state) },
      options.signal,
      redactor,
    );
  }

  /** Once a sealed state is open, `actor` is the member whose key opened it. */
  get options(): WorkspaceOptions {
    return this.#options;
  }

  get parallelism(): number {
    return this.options.parallelism ?? DEFAULT_PARALLELISM;
  }

  get interrupted(): boolean {
    return this.options.signal?.aborted === true;
  }

  now(): number {
    return this.host.runtime.now();
  }

  /** For what is stored. A tag on the command line may turn out to be a secret. */
  async author(): Promise<Pick<WorkspaceOptions, "actor" | "reason" | "command">> {
    const { actor, reason, command } = this.options;
    // Many commands evaluate no more of the spec than its settings.
    if (reason) (await this.spec()).askForSecrets?.();
    return { actor, reason: reason && this.redactor.typed(reason), command: this.redactor.typed(command) };
  }

  emit(event: RunEvent): void {
    this.options.onEvent?.(event);
  }

  warn(warning: Diagnostic): void {
    this.emit({ kind: "warning", warning: this.redactor.diagnostic(warning) });
  }

  spec(): Promise<Spec> {
    return (this.#spec ??= this.host.language.get().open({
      root: this.options.root,
      tags: this.#tags,
      env: (name, { secret }) => this.#lookUp(name, secret),
      betrays: (text) => this.redactor.isBetrayedBy(text),
    }));
  }

  /** Fails unless every plugin that they name is there. */
  async settings(): Promise<Settings> {
    const settings = (await this.spec()).settings();
    const missing = Object.keys(settings.plugins).find(
      (name) => !this.host.plugins.some((plugin) => plugin.name === name),
    );
    if (missing !== undefined) {
      throw new PravoError("failed", {
        summary: `$plugins names "${missing}", which is not installed`,
        next: 'Install it with "pravo plugins install", or remove its entry. "pravo plugins" lists those that are.',
      });
    }
    return settings;
  }

  /** From now on the spec sees the tags and the environment that a plan was made with. */
  pin({ tags, env }: Inputs): void {
    const clash = Object.entries(this.options.tags ?? {}).find(([name, value]) => tags[name] !== value);
    if (clash) {
      throw new PravoError("failed", {
        summary: `the plan was not made with -t ${clash.join("=")}`,
        next: "Leave the tag out: a plan carries its own.",
      });
    }
    this.#tags = tags;
    this.#env.clear();
    for (const [name, value] of Object.entries(env)) this.#env.set(name, value);
    this.#spec = this.#installed = undefined;
  }

  /** The spec's requirements: those that a plugin has met, and the rest. */
  async requirements(): Promise<{ registered: ProviderPackage[]; requirements: ProviderRequirement[] }> {
    // A plugin that is missing may be the one that has the provider.
    await this.settings();
    const all = (await this.spec()).requirements();
    return {
      registered: all.flatMap(({ source }) => this.host.providers.find(source) ?? []),
      requirements: all.filter(({ source }) => !this.host.providers.find(source)),
    };
  }

  async packages(): Promise<readonly ProviderPackage[]> {
    return (await this.#openPackages()).packages;
  }

  /** All that the spec has been made from so far. */
  async inputs(): Promise<Inputs> {
    const { packages, files } = await this.#openPackages();
    return {
      files: { ...(await this.spec()).files(), ...files },
      tags: this.#tags,
      env: Object.fromEntries(this.#env),
      providers: Object.fromEntries(packages.map(({ source, version }) => [source, version])),
    };
  }

  async state(): Promise<State> {
    const state = await this.states.own();
    if (state.seal) this.#options = { ...this.#options, actor: state.seal.trust.me.name };
    return state;
  }

  /** Undefined in a state that is not sealed. */
  async trust(): Promise<Trust | undefined> {
    return (await this.state()).seal?.trust;
  }

  /** Opens what `Trust.encrypt` made. It needs the caller's identity, and neither spec nor state. */
  decrypt(encrypted: string, name: string): Promise<string> {
    return this.host.sealer.get().decrypt(encrypted, name);
  }

  /** The outputs of another state, which is only read. Undefined if there is no state in that place. */
  async outputsOf(settings: Settings["state"]): Promise<ReadonlyMap<Address, Marked> | undefined> {
    const { lineage, outputs } = await (await this.states.other(settings)).snapshot();
    if (lineage === null) return undefined;
    return new Map([...outputs].map(([name, output]) => [name, this.redactor.markEchoes(output)]));
  }

  async storageOf(plugin: string): Promise<Store> {
    return confined((await this.state()).store, plugin);
  }

  /** What every hook is told of this run. */
  async surroundings(): Promise<Surroundings> {
    const { store, seal } = await this.state();
    const { root, actor } = this.options;
    return {
      context: { root, state: store.location, tags: this.#tags, actor, now: timestamp(this.now()) },
      settings: await this.settings(),
      storage: (plugin) => confined(store, plugin),
      trust: seal?.trust,
    };
  }

  async close(): Promise<void> {
    await this.pool.close();
    await this.states.close();
  }

  #lookUp(name: string, secret: boolean): string | undefined {
    const live = this.options.env?.[name];
    if (secret) {
      if (live !== undefined) this.redactor.learnFromEnvironment(live);
      return live;
    }
    if (!this.#env.has(name)) this.#env.set(name, live ?? null);
    return this.#env.get(name) ?? undefined;
  }

  #openPackages() {
    return (this.#installed ??= this.requirements().then(async ({ registered, requirements }) => {
      const { packages, files } = await this.host.providerSource
        .get()
        .open({ root: this.options.root, requirements });
      return { packages: [...registered, ...packages], files };
    }));
  }
}

export function interruption(): PravoError {
  return new PravoError("failed", {
    summary: "interrupted; all that finished is recorded",
    next: "Run the command again to go on.",
  });
}
