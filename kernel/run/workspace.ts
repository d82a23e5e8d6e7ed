import { PravoError, throwAll, type Diagnostic } from "../model/diagnostics.ts";
import { digestOf } from "../model/digest.ts";
import type { Carried, Inputs } from "../model/plan/plan.ts";
import { DEFAULT_PARALLELISM } from "../model/schedule.ts";
import type { Redactor } from "../model/secrets/redactor.ts";
import type { RunEvent } from "../ports/events.ts";
import type { Language } from "../ports/language.ts";
import type { ProviderPackage, ProviderRequirement } from "../ports/provider.ts";
import type { Settings, Spec, SpecRequest } from "../ports/spec.ts";
import type { Store } from "../ports/store.ts";
import type { Trust } from "../ports/trust.ts";
import { confined } from "../state/confined.ts";
import type { State } from "../state/state.ts";
import { commandLine } from "./command-line.ts";
import { Leftovers, leftoversAmong, unversioned, type Used } from "./providers/leftovers.ts";
import type { Run, WorkspaceOptions } from "./run.ts";
import { withoutSecretValues, withSecretsMarked } from "./variables.ts";

type Variables = Pick<Inputs, "tags" | "env"> & SpecRequest["pinned"];

/** One root, under one set of tags and variables. Each of its parts is opened on first use. */
export class Workspace {
  readonly options: WorkspaceOptions;
  readonly language: Language;
  readonly redactor: Redactor;
  readonly tags: Variables["tags"];
  readonly #env: Map<string, string | null>;
  #spec: Promise<Spec> | undefined;
  #installed: Promise<{ leftovers: Leftovers; files: Inputs["files"] }> | undefined;
  #leftovers: Leftovers | undefined;

  constructor(
    readonly run: Run,
    private readonly pinned?: Variables,
  ) {
    const { tags = {}, env = {} } = pinned ?? { tags: run.options.tags };
    ({ options: this.options, language: this.language, redactor: this.redactor } = run);
    this.tags = tags;
    this.#env = new Map(Object.entries(env));
  }

  /** The same root and run, with the tags and variables that a plan was made with. */
  pinnedTo(inputs: Variables): Workspace {
    const clash = Object.entries(this.options.tags ?? {}).find(
      ([name, value]) => inputs.tags[name] !== value,
    );
    if (!clash) return new Workspace(this.run, inputs);
    throw new PravoError("failed", {
      summary: `the plan was not made with -t ${clash.join("=")}`,
      next: "Leave the tag out: a plan carries its own.",
    });
  }

  get parallelism(): number {
    return this.options.parallelism ?? DEFAULT_PARALLELISM;
  }

  get interrupted(): boolean {
    return this.options.signal?.aborted === true;
  }

  now(): number {
    return this.run.host.runtime.now();
  }

  /** In a sealed state, the member whose key opened it. */
  async actor(): Promise<string> {
    return (await this.trust())?.me.name ?? this.options.actor;
  }

  /** For what is stored. A tag on the command line may turn out to be a secret. */
  async author(): Promise<{ actor: string; reason?: string; command: string }> {
    const [actor, { reason, command, variables = [] }] = [await this.actor(), this.options];
    // Many commands evaluate no more of the spec than its settings.
    if (reason) (await this.spec()).askForSecrets?.();
    const carried = variables.length > 0 ? await this.#carried() : {};
    const masked = (text: string) => this.redactor.typed(withoutSecretValues(text, variables, carried));
    return {
      actor,
      reason: reason && this.redactor.typed(reason),
      command: typeof command === "string" ? masked(command) : commandLine(command, masked),
    };
  }

  /** For an admin's act, which reads no record by itself, and so would not know a secret that its reason quotes. */
  async authorOfAct(): Promise<{ actor: string; reason?: string }> {
    const learnSecrets = async () => {
      const state = await this.state();
      if (!(await state.rulebook.home.read("known")).retired) await state.snapshot({ ranges: [] });
    };
    // A damaged record must not keep an admin from removing a member.
    if (this.options.reason) await learnSecrets().catch(() => undefined);
    return this.author();
  }

  emit(event: RunEvent): void {
    this.options.onEvent?.(event);
  }

  warn(warning: Diagnostic): void {
    this.run.warn(warning);
  }

  spec(): Promise<Spec> {
    return (this.#spec ??= this.language.open({
      root: this.options.root,
      tags: this.tags,
      env: (name, { secret }) => this.#lookUp(name, secret),
      betrays: (text) => this.redactor.isBetrayedBy(text),
      keepSecret: (value) => this.redactor.learn(value),
      warn: this.run.warn,
      environment: this.options.env,
      variables: this.options.variables,
      workspace: this.options.workspace,
      pinned: this.pinned,
    }));
  }

  /** Fails unless every plugin that they name is there. */
  async settings(): Promise<Settings> {
    const settings = (await this.spec()).settings();
    const missing = Object.keys(settings.plugins).find(
      (name) => !this.run.host.plugins.some((plugin) => plugin.name === name),
    );
    if (missing !== undefined) {
      throw new PravoError("failed", {
        summary: `${this.language.spell("plugins")} names "${missing}", which is not installed`,
        next: 'Install it with "pravo plugins install", or remove its entry. "pravo plugins" lists those that are.',
      });
    }
    return settings;
  }

  /** The spec's requirements: those that a plugin has met, and the rest. */
  async requirements(): Promise<{ registered: ProviderPackage[]; requirements: ProviderRequirement[] }> {
    // A plugin that is missing may be the one that has the provider.
    await this.settings();
    const all = (await this.spec()).requirements();
    return {
      registered: all.flatMap(({ source }) => this.run.host.providers.find(source) ?? []),
      requirements: all.filter(({ source }) => !this.run.host.providers.find(source)),
    };
  }

  /** The spec's providers. Those of `used` that can be opened are among them from now on. */
  async packages(used: readonly Used[] = []): Promise<readonly ProviderPackage[]> {
    const { leftovers } = await this.#openPackages();
    return leftovers.with(used.length > 0 ? leftoversAmong(used, await this.spec()) : []);
  }

  /** Why `packages` left out a provider that it was told is used. */
  whyUnopened(source: string): PravoError | undefined {
    return this.#leftovers?.failureOf(source);
  }

  /** All that the spec has been made from so far. */
  async inputs(): Promise<Inputs> {
    const [{ files }, packages] = [await this.#openPackages(), await this.packages()];
    const spec = await this.spec();
    return {
      ...(await this.#carried()),
      files: joinDigests(spec.files(), files),
      tags: this.tags,
      env: Object.fromEntries(this.#env),
      providers: Object.fromEntries(packages.map(({ source, version }) => [source, version])),
    };
  }

  state(): Promise<State> {
    const { custodyOf } = this.language;
    return this.run.states.own(
      () => this.settings().then(() => this.spec()),
      custodyOf && {
        open: async (state) => custodyOf(await this.spec(), state),
        estateOf: async (foreign) => foreign.estate(await this.packagesFor(foreign.sources)),
      },
    );
  }

  /** The spec's providers, and these, which wrote another tool's state. Fails unless all of them open. */
  async packagesFor(sources: readonly string[]): Promise<readonly ProviderPackage[]> {
    const packages = await this.packages(unversioned(sources));
    throwAll(sources.flatMap((source) => this.whyUnopened(source) ?? []));
    return packages;
  }

  /** Undefined in a state that is not sealed. */
  async trust(): Promise<Trust | undefined> {
    return (await this.state()).seal?.trust;
  }

  async storageOf(plugin: string): Promise<Store> {
    return confined((await this.state()).store, plugin);
  }

  async #carried(): Promise<Carried> {
    return withSecretsMarked((await this.spec()).carried?.() ?? {}, this.redactor);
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
    const { host, warn } = this.run;
    const open = (requirements: readonly ProviderRequirement[]) =>
      host.providerSource.get().open({ root: this.options.root, requirements, warn });
    return (this.#installed ??= this.requirements().then(async ({ registered, requirements }) => {
      const { packages, files } = await open(requirements);
      this.run.providers.oversee([...registered, ...packages]);
      this.#leftovers = new Leftovers([...registered, ...packages], async (wanted) => {
        const offered = host.providers.find(wanted.source);
        return offered ? [offered] : (await open([wanted])).packages;
      });
      return { leftovers: this.#leftovers, files };
    }));
  }
}

/** The spec and its providers may each be made from a part of one file, as they are from the lock file. */
function joinDigests(first: Inputs["files"], second: Inputs["files"]): Inputs["files"] {
  const joined = { ...first };
  for (const [path, digest] of Object.entries(second))
    joined[path] = path in first ? digestOf([first[path], digest]) : digest;
  return joined;
}

export function interruption(): PravoError {
  return new PravoError("failed", {
    summary: "interrupted; all that finished is recorded",
    next: "Run the command again to go on.",
  });
}
