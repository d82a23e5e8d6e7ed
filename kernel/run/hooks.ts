import { timestamp } from "../model/time.ts";
import { equal } from "../model/value.ts";
import type { HookContext, Surroundings } from "../ports/hooks.ts";
import type { RequiredPlugin } from "../ports/rules.ts";
import type { Settings } from "../ports/spec.ts";
import { confined } from "../state/confined.ts";
import type { Workspace } from "./workspace.ts";

/** What every hook is told of this run. It refuses a run that lacks a plugin which the state requires. */
export async function surroundingsOf(workspace: Workspace): Promise<Surroundings> {
  const { store, seal, rulebook } = await workspace.state();
  const [settings, { plugins = [] }] = [await workspace.settings(), await rulebook.requirePlugins()];
  for (const { name, settings: required } of plugins) {
    if (!Object.hasOwn(settings.plugins, name) || equal(settings.plugins[name] ?? null, required)) continue;
    workspace.warn({
      summary: `the state requires the plugin "${name}" with other settings than the spec has, and its own apply`,
      next: `"pravo plugins" shows them. An admin stores the spec's with "pravo plugins require ${name}".`,
    });
  }
  return {
    context: await contextOf(workspace),
    settings: withRequired(settings, plugins),
    storage: (plugin) => confined(store, plugin),
    trust: seal?.trust,
  };
}

export async function contextOf(workspace: Workspace): Promise<HookContext> {
  const name = (await workspace.spec()).carried?.().workspace;
  return {
    root: workspace.options.root,
    state: (await workspace.state()).store.location,
    tags: workspace.tags,
    ...(name !== undefined && { workspace: name }),
    actor: await workspace.actor(),
    now: timestamp(workspace.now()),
  };
}

/** None of the spec's is merged in, since a setting that it adds could switch the plugin off. */
export function withRequired(settings: Settings, required: readonly RequiredPlugin[]): Settings {
  if (required.length === 0) return settings;
  const kept = Object.fromEntries(required.map((plugin) => [plugin.name, plugin.settings]));
  return { ...settings, plugins: { ...settings.plugins, ...kept } };
}
