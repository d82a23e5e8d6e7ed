import * as pravo from "../../kernel/host.ts";
import type { ApplyOptions, Plan, SavedPlan, Workspace } from "../../kernel/host.ts";
import { reachable } from "../../kernel/model/graph.ts";
import { mutates } from "../../kernel/model/plan/change.ts";
import { outlineOf } from "../../kernel/verdict/outline.ts";
import type { Blueprint } from "../kernel/rig/blueprint.ts";
import type { Cloud } from "../kernel/rig/cloud.ts";
import { DAY, HOUR } from "../kernel/rig/team.ts";
import { LEASE, NAMES, type Command } from "./scenario.ts";

export interface Context {
  readonly workspace: Workspace;
  readonly command: Command;
  readonly checkout: Blueprint;
  readonly cloud: Cloud;
  /** The plans stored so far, each with the checkout that it was made in. */
  readonly stored: { id: string; checkout: Blueprint }[];
  readonly onApply: (plan: Plan) => void;
}

export const choose = <T>(items: readonly T[], { pick }: Command) => items[pick % items.length];

/** One change of the plan, and all that it cannot be applied without. */
function closedPart(plan: Plan, command: Command) {
  const steps = new Map(outlineOf(plan).steps.map((step) => [step.address, step]));
  const first = choose(plan.changes.filter(mutates), command);
  return first && [...reachable([first.address], (address) => steps.get(address)?.needs ?? [])];
}

async function apply({ workspace, command, onApply }: Context, saved: SavedPlan, options: ApplyOptions = {}) {
  onApply(saved.plan);
  if (command.hesitation > 0) await workspace.run.host.runtime.sleep(command.hesitation);
  const only = command.only ? closedPart(saved.plan, command) : undefined;
  await pravo.applyPlan(workspace, saved, {
    ...options,
    only,
    lockTimeout: command.patient ? 1.5 * LEASE : 0,
  });
}

/** What each kind of command does. */
export const COMMANDS: Record<Command["kind"], (context: Context) => Promise<unknown>> = {
  async apply(context) {
    await pravo.prepareToApply(context.workspace);
    await apply(context, pravo.inMemory(await pravo.makePlan(context.workspace)), { justMade: true });
  },

  /** An apply that repeats whatever was interrupted. */
  async insist(context) {
    await pravo.prepareToApply(context.workspace);
    const plan = await pravo.makePlan(context.workspace);
    await apply(context, pravo.inMemory(plan), { allowCreate: plan.changes.map(({ address }) => address) });
  },

  reconcile: async (context) =>
    apply(context, pravo.inMemory(await pravo.makePlan(context.workspace, { refresh: "all" }))),

  destroy: async (context) =>
    apply(context, pravo.inMemory(await pravo.makePlan(context.workspace, { destroy: true }))),

  async store({ workspace, command, checkout, stored }) {
    const options = { ttl: command.patient ? 7 * DAY : HOUR, reserveFor: command.only ? LEASE : undefined };
    const { id } = await pravo.storePlan(workspace, await pravo.makePlan(workspace), options);
    stored.push({ id, checkout });
  },

  async applyStored(context) {
    const { workspace, command, stored } = context;
    if (stored.length === 0) await COMMANDS.store(context);
    const { id = "" } =
      stored.findLast(({ checkout }) => checkout === context.checkout) ?? choose(stored, command) ?? {};
    await apply(context, await pravo.openStoredPlan(workspace, id));
  },

  drift: ({ workspace }) => pravo.makePlan(workspace, { refresh: "all" }),

  collect: ({ workspace, command }) => pravo.collectPlans(workspace, command.patient ? {} : { olderThan: 0 }),

  recover: ({ workspace }) => pravo.recover(workspace),

  async unlock({ workspace, command }) {
    const claim = choose(await pravo.listClaims(workspace), command);
    if (claim) await pravo.unlock(workspace, claim.id);
  },

  async verify({ workspace }) {
    const { problems } = await pravo.verifyState(await workspace.state());
    if (problems.length > 0) throw new pravo.PravoError("bad-state", problems);
  },

  tamper: async ({ cloud, command }) =>
    cloud.tamper(choose(NAMES, command) ?? "", command.patient ? { size: 9 } : null),
};
