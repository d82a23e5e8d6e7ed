import type { Address } from "../model/address.ts";
import { entryOf, extended } from "../model/collections.ts";
import { throwAll } from "../model/diagnostics.ts";
import type { Draft } from "../model/plan/change.ts";
import { isPartial, type PlanOptions } from "../model/plan/options.ts";
import { DESTROYING, DESTROYING_PART, DRIFTED, FORGOTTEN, GONE, REMOVED } from "../model/plan/reasons.ts";
import { objectOf } from "../model/record.ts";
import { schedule } from "../model/schedule.ts";
import { requireNoFormerSettings } from "../run/providers/undeclared.ts";
import { interruption } from "../run/workspace.ts";
import type { PlanContext } from "./context.ts";
import { priorOf, type Existing } from "./propose.ts";
import type { Walk } from "./walk.ts";

export interface Removals {
  /** All the plan's changes. */
  readonly drafts: ReadonlyMap<Address, Draft>;
  /** The records that a deferred part may yet declare, and that stay as they are. */
  readonly heldBack: readonly Address[];
}

/** Deletes or forgets each record that the walk did not account for, but for those `waiting` to be moved. */
export async function removeUndeclared(
  walk: Walk,
  waiting: ReadonlySet<Address>,
  context: PlanContext,
): Promise<Removals> {
  const { graph } = walk;
  const { workspace, snapshot, options } = context;
  const isDeclared = (address: Address) => graph.nodes.get(address)?.kind === "resource";
  const mayForget = !(options.destroy && workspace.language.habits?.destroysForgotten);
  const drafts = new Map(walk.drafts);
  const heldBack: Address[] = [];

  const errors = await schedule({
    nodes: [...snapshot.resources.keys()].filter(
      (address) => walk.coverage.has(address) && !(isDeclared(address) && walk.visits.has(address)),
    ),
    prerequisites: () => [],
    parallelism: workspace.parallelism,
    halted: () => workspace.interrupted,
    async run(address) {
      const isHeld =
        !options.destroy && (isDeclared(address) || graph.mayYetDeclare(address) || waiting.has(address));
      if (!isHeld && !isDeclared(address) && mayForget && graph.evaluation.removalOf?.(address)?.forget) {
        drafts.set(address, forgetting(address, context));
        return true;
      }
      const recorded = entryOf(snapshot.resources, address);
      const provider = graph.nodes.get(recorded.provider.address);
      if (!isHeld && provider?.kind === "provider" && provider.isImplied)
        requireNoFormerSettings(address, recorded);
      await walk.refresh(address, !isHeld);
      const existing = walk.existing(address);
      if (isHeld) heldBack.push(address);
      else if (existing) drafts.set(address, await removal(existing, context));
      return true;
    },
  });
  if (workspace.interrupted) throw interruption();
  throwAll(errors.values());
  return { drafts, heldBack };
}

/** No provider is asked, so the spec need not have one. */
function forgetting(address: Address, { snapshot }: PlanContext): Draft {
  const prior = entryOf(snapshot.resources, address);
  const lastApplied = snapshot.record(address)?.changed;
  const ties = { causes: [], reads: [], edges: [] };
  return { action: "forget", address, type: prior.type, prior, lastApplied, reasons: [FORGOTTEN], ...ties };
}

async function removal(existing: Existing, context: PlanContext): Promise<Draft> {
  const { address, resource } = existing;
  const base = { address, type: resource.type, causes: [], reads: [], edges: [] };
  const prior = await priorOf(existing, context);
  const isDrift = context.refresher.divergence(address)?.isDrift;
  if (!prior) return { ...base, action: "record", next: null, reasons: [isDrift ? DRIFTED : GONE] };

  // A provider may refuse a delete, or warn of what it takes with it.
  const connection = await existing.connect();
  await connection.preview({ prior: objectOf(prior), config: null, ignoreChanges: [] });
  const lastApplied = context.snapshot.record(address)?.changed;
  return extended(base, {
    action: "delete",
    prior,
    settings: connection.settings,
    lastApplied,
    reasons: [whyDestroyed(context.options)],
  });
}

function whyDestroyed(options: PlanOptions): string {
  if (!options.destroy) return REMOVED;
  return isPartial(options) ? DESTROYING_PART : DESTROYING;
}
