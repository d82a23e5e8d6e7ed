import { messageOf } from "../model/diagnostics.ts";
import { SECOND } from "../model/duration.ts";
import { parseJson, toJson } from "../model/json.ts";
import { planDocument } from "../model/plan/documents.ts";
import { driftDocument } from "../model/plan/drift-document.ts";
import type { Plan } from "../model/plan/plan.ts";
import { timestamp } from "../model/time.ts";
import type { Value } from "../model/value.ts";
import { count } from "../model/words.ts";
import { attendAll, DEFAULT_PATIENCE } from "../ports/observers.ts";
import type { Attend, Happening, ObserverHook, PlanHappening } from "../ports/observers.ts";
import type { RequiredPlugin } from "../ports/rules.ts";
import type { Settings } from "../ports/spec.ts";
import { contextOf, withRequired } from "./hooks.ts";
import type { Workspace } from "./workspace.ts";

export const MASKED = { showSensitive: false } as const;

/** Tells `onEvent` of something that has been written to the state, or found. See `observe`. */
export function announce(
  workspace: Workspace,
  happening: () => Happening,
  required?: readonly RequiredPlugin[],
): void {
  const { hooks, runtime } = workspace.run.host;
  const subject = async () => {
    const [time, what] = [timestamp(runtime.now()), happening()];
    const { actor, reason = null } = await workspace.author();
    return { event: { id: runtime.randomId() + runtime.randomId(), time, actor, reason, ...what } };
  };
  observe(workspace, hooks.onEvent, subject, ({ event }) => event.kind, required);
}

export function announcePlan(
  workspace: Workspace,
  kind: PlanHappening["kind"],
  { id, plan }: { id: string; plan: Plan },
): void {
  announce(workspace, () => ({
    kind,
    planId: id,
    author: plan.actor,
    for: plan.for?.name ?? null,
    label: plan.label ?? null,
    expires: plan.expires ?? null,
    plan: planDocument(plan, MASKED),
  }));
}

/** The drift that the reads of this plan have found, if any. */
export function announceDrift(workspace: Workspace, plan: Plan): void {
  if (plan.drift.some(({ justFound }) => justFound))
    announce(workspace, () => ({
      kind: "drift.found",
      drifted: driftDocument(plan, MASKED).drifted.map(({ addr, gone, attributes }) => ({
        addr,
        gone,
        attributes,
      })),
    }));
}

/**
 * Starts the taps of a hook, and neither waits nor throws: the run waits for them when it ends.
 * `subject` is built only if there is a tap. `required` is what the state requires, unless it is given.
 */
export function observe<Subject extends object>(
  workspace: Workspace,
  hook: ObserverHook<Subject>,
  subject: () => Promise<Subject>,
  occasionOf: (subject: Subject) => string,
  required?: readonly RequiredPlugin[],
): void {
  if (hook.taps.length === 0) return;
  const tell = async () => {
    const [built, context] = [await subject(), await contextOf(workspace)];
    const { plugins = [] } = await (await workspace.state()).rulebook.home.read("known");
    const settings = withRequired((await workspace.spec()).settings(), required ?? plugins);
    const seen = { ...built, context: { ...context, tags: await maskedTags(workspace) } };
    await attendAll(hook, attendant(workspace, occasionOf(built), toJson(seen), settings));
  };
  workspace.run.endAfter(
    tell().catch((error: unknown) =>
      workspace.warn({ summary: `the observers could not be told of this run: ${messageOf(error)}` }),
    ),
  );
}

/** A tag may be a secret, and only the spec can say so. */
async function maskedTags(workspace: Workspace): Promise<Record<string, string>> {
  const tags = Object.entries(workspace.tags);
  if (tags.length > 0) (await workspace.spec()).askForSecrets?.();
  return Object.fromEntries(tags.map(([name, value]) => [name, workspace.redactor.setting(value)]));
}

/** A plugin may need a secret among its own settings. Those of the state and of other plugins are not for it. */
function settingsFor(plugin: string, { plugins }: Settings): Value {
  const own = Object.entries(plugins).filter(([name]) => name === plugin);
  return parseJson(toJson({ plugins: Object.fromEntries(own) }));
}

/** Each tap reads its own copy from `json`. */
function attendant(workspace: Workspace, occasion: string, json: string, all: Settings): Attend {
  return async ({ name, plugin = name, timeout = DEFAULT_PATIENCE }, call) => {
    const [late, over] = [new AbortController(), new AbortController()];
    const warn = (message: unknown) => {
      if (!over.signal.aborted) workspace.warn({ summary: `${name}: ${String(message)}` });
    };
    const fail = (how: string) =>
      workspace.warn({
        summary: `the observer ${name}, told of ${occasion}, ${how}`,
        next: "That changes nothing of what pravo did. The observer is not told again.",
      });

    const answer = async () => {
      const settings = settingsFor(plugin, all);
      await call({ ...(parseJson(json) as object), settings, warn, signal: late.signal });
      return true;
    };
    try {
      if (await Promise.race([answer(), workspace.run.host.runtime.sleep(timeout, over.signal)])) return;
      fail(`did not finish in ${count(timeout / SECOND, "second")}`);
      late.abort();
    } catch (error) {
      fail(`failed: ${messageOf(error)}`);
    } finally {
      over.abort();
    }
  };
}
