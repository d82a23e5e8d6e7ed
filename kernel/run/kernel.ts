import { messageOf, PravoError } from "../model/diagnostics.ts";
import { hostFor } from "../ports/blame.ts";
import type { Checkouts } from "../ports/checkout.ts";
import type { CryptoSuite } from "../ports/crypto.ts";
import { createHooks } from "../ports/hooks.ts";
import type { KeyHolder } from "../ports/key-holder.ts";
import { pluginPrefix } from "../ports/keys.ts";
import type { Language } from "../ports/language.ts";
import { ascribeTaps } from "../ports/observers.ts";
import { lib, type Plugin, type PluginHost } from "../ports/plugin.ts";
import type { ProviderPackage, ProviderSource } from "../ports/provider.ts";
import type { Provisioner } from "../ports/provisioner.ts";
import { Registry, Slot } from "../ports/registry.ts";
import { systemRuntime, type Runtime } from "../ports/runtime.ts";
import type { AdminDocument, Sealer } from "../ports/sealer.ts";
import type { StoreBackend } from "../ports/store.ts";
import { Run, type WorkspaceOptions } from "./run.ts";
import { Workspace } from "./workspace.ts";

/** The hooks and the ports, filled in by plugins. It knows of no file, network, language or protocol. */
export class Kernel implements PluginHost {
  readonly plugins: Plugin[] = [];
  readonly lib = lib;
  readonly hooks = createHooks();
  readonly stores = new Registry<StoreBackend>("state backend", ({ name }) => name);
  readonly providers = new Registry<ProviderPackage>("provider", ({ source }) => source);
  readonly providerSource = new Slot<ProviderSource>("source of providers");
  readonly provisioners = new Registry<Provisioner>("provisioner", ({ name }) => name);
  readonly crypto = new Registry<CryptoSuite>("crypto suite", ({ name }) => name);
  readonly keyHolders = new Registry<KeyHolder>("key holder", ({ name }) => name);
  readonly sealer = new Slot<Sealer>("sealer of states");
  readonly adminDocuments = new Registry<AdminDocument>(
    "admin document",
    ({ plugin, key }) => pluginPrefix(plugin) + key,
  );
  readonly languages = new Registry<Language>("language", ({ name }) => name);
  readonly checkouts = new Slot<Checkouts>("reader of checkouts");

  constructor(
    plugins: readonly Plugin[],
    readonly runtime: Runtime = systemRuntime,
  ) {
    for (const plugin of plugins) this.#add(plugin, this);
  }

  /** Adds a plugin that someone else wrote. The errors of its ports then name it. */
  adopt(plugin: Plugin): void {
    this.#add(plugin, hostFor(plugin.name, this));
  }

  /** Opens a root for `job`. Afterwards no provider runs, and no error holds a secret. */
  async run<T>(options: WorkspaceOptions, job: (workspace: Workspace) => Promise<T>): Promise<T> {
    const run = await Run.begin(this, options);
    const { redactor } = run;
    try {
      return await job(new Workspace(run));
    } catch (error) {
      if (!(error instanceof PravoError)) throw redactor.error(error);
      throw new PravoError(
        error.failure,
        error.diagnostics.map((diagnostic) => run.forUser(diagnostic)),
      );
    } finally {
      await run.end();
    }
  }

  #add(plugin: Omit<Plugin, "apply"> & { apply(host: PluginHost): unknown }, host: PluginHost): void {
    const refusal = (reason: string, cause?: unknown) =>
      new PravoError("failed", { summary: `the plugin ${plugin.name} ${reason}` }, { cause });

    const version: unknown = plugin.apiVersion;
    if (version !== 1)
      throw refusal(`has apiVersion ${JSON.stringify(version)}, and this pravo knows only 1`);
    if (this.plugins.some(({ name }) => name === plugin.name))
      throw refusal("has the name of another plugin");

    let outcome: unknown;
    try {
      outcome = plugin.apply(host);
    } catch (error) {
      throw refusal(`failed in apply: ${messageOf(error)}`, error);
    }
    // A tap that came late would miss the run that it is meant to guard.
    if (outcome instanceof Promise) {
      outcome.catch(() => undefined);
      throw refusal("has an async apply, and must register and tap without waiting");
    }
    ascribeTaps(this.hooks, plugin.name);
    this.plugins.push(plugin);
  }
}
