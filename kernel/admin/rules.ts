import { ascending } from "../model/collections.ts";
import { PravoError } from "../model/diagnostics.ts";
import { formatPath } from "../model/path.ts";
import { leavesOf } from "../model/secrets/sensitivity.ts";
import { timestamp } from "../model/time.ts";
import { equal, type Attributes } from "../model/value.ts";
import { listSome } from "../model/words.ts";
import type { Order, RequiredPlugin } from "../ports/rules.ts";
import type { Act } from "../ports/sealer.ts";
import { requireRole } from "../ports/trust.ts";
import { announce } from "../run/observers.ts";
import type { Workspace } from "../run/workspace.ts";
import type { State } from "../state/state.ts";

// The plugins that a state requires.

export async function orderOf(workspace: Workspace): Promise<Order> {
  const { actor, reason } = await workspace.authorOfAct();
  return { actor, time: timestamp(workspace.now()), reason };
}

/** Opens the state even if the spec names a plugin that is not installed. */
function stateDespitePlugins(workspace: Workspace): Promise<State> {
  return workspace.run.states.own(() => workspace.spec());
}

export async function requiredPlugins(workspace: Workspace): Promise<readonly RequiredPlugin[]> {
  const { rulebook } = await stateDespitePlugins(workspace);
  return (await rulebook.home.read("known")).plugins ?? [];
}

export interface Requirement {
  readonly outcome: "added" | "updated" | "unchanged";
  readonly settings: Attributes;
}

/** Stores the name of an installed plugin, with the settings that the spec gives it. */
export async function requirePlugin(workspace: Workspace, name: string): Promise<Requirement> {
  const state = await workspace.state();
  requireRole(state.seal?.trust, "admin", "require a plugin");
  if (!workspace.run.host.plugins.some((plugin) => plugin.name === name)) {
    throw new PravoError("failed", {
      summary: `no installed plugin is named "${name}"`,
      next: '"pravo plugins" lists the names that each package registers.',
    });
  }
  const given = await storableSettings(workspace, name);
  const order = await orderOf(workspace);
  await state.prepareToWrite();

  let outcome: Requirement["outcome"] = "unchanged";
  let settings: Attributes = {};
  const isChanged = await state.rulebook.home.amend((rules) => {
    state.rulebook.refuseRetired(rules);
    const { plugins = [] } = rules;
    const earlier = plugins.find((plugin) => plugin.name === name);
    // A checkout that has lost the plugin's entry must not wipe its settings.
    settings = given ?? earlier?.settings ?? {};
    outcome = earlier ? (equal(earlier.settings, settings) ? "unchanged" : "updated") : "added";
    if (outcome === "unchanged") return undefined;
    const required = { name, settings, actor: order.actor, time: order.time };
    const all = [...plugins.filter((plugin) => plugin !== earlier), required];
    return {
      rules: { ...rules, plugins: all.sort((a, b) => ascending(a.name, b.name)) },
      change: { ...order, action: "plugin required", plugin: name },
    };
  });
  if (isChanged) announce(workspace, () => ({ kind: "plugin.required", plugin: name }));
  return { outcome, settings };
}

/** Undefined if the spec has no entry for the plugin. */
async function storableSettings(workspace: Workspace, name: string): Promise<Attributes | undefined> {
  const { plugins, pluginsWithSecrets = [] } = await workspace.settings();
  const settings = Object.hasOwn(plugins, name) ? plugins[name] : undefined;
  (await workspace.spec()).askForSecrets?.();
  const echo = leavesOf(settings ?? {}).find(({ text }) => workspace.redactor.isBetrayedBy(text));
  if (!echo && !pluginsWithSecrets.includes(name)) return settings;
  throw new PravoError("failed", {
    summary: `the settings of the plugin "${name}" hold a secret${echo ? `, in ${formatPath(echo.path)}` : ""}, and requiring it would store them in the state`,
    next: "Take the secret out of the settings, and let the plugin read it from the environment.",
  });
}

/** Needs no plugin to be installed, so that one which is lost or broken locks nobody out for good. */
export async function unrequirePlugin(workspace: Workspace, name: string): Promise<void> {
  const state = await stateDespitePlugins(workspace);
  requireRole(state.seal?.trust, "admin", "stop requiring a plugin");
  const before = await requiredPlugins(workspace);
  if (!before.some((plugin) => plugin.name === name)) {
    throw new PravoError("failed", {
      summary: `the state requires no plugin named "${name}"`,
      next: before.length > 0 ? `It requires ${listSome(before.map((plugin) => plugin.name))}.` : undefined,
    });
  }
  const order = await orderOf(workspace);
  // This tests the store, and unlike `prepareToWrite` asks for no plugin.
  await state.lineage();
  const isChanged = await state.rulebook.home.amend((rules) => {
    state.rulebook.refuseRetired(rules);
    const plugins = rules.plugins?.filter((plugin) => plugin.name !== name);
    if (plugins?.length === rules.plugins?.length) return undefined;
    return { rules: { ...rules, plugins }, change: { ...order, action: "plugin unrequired", plugin: name } };
  });
  // An observer hears of its own release under the settings that it was required with.
  if (isChanged) announce(workspace, () => ({ kind: "plugin.unrequired", plugin: name }), before);
}

/** `acts`, with the changes to the rules that were made while the state was not sealed. */
export async function withRuleActs(workspace: Workspace, acts: readonly Act[]): Promise<Act[]> {
  const all = [...acts];
  let at = 0;
  for (const act of (await (await workspace.state()).meta())?.data.acts ?? []) {
    while (all[at] && all[at]?.key === undefined && (all[at]?.time ?? "") <= act.time) at++;
    all.splice(at++, 0, act);
  }
  return all;
}
