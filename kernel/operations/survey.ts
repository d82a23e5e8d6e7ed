import type { Address } from "../model/address.ts";
import { byAddress } from "../model/collections.ts";
import { digestOf } from "../model/digest.ts";
import { markedOf, type Resource } from "../model/record.ts";
import type { Timestamp } from "../model/time.ts";
import { differences } from "../planning/differences.ts";
import { listPlans, type ListedPlan } from "../plans/listing.ts";
import type { StoredPlanDocument } from "../plans/summary.ts";
import { CLAIMS, LOG, MARKS, PLANS, PLUGINS } from "../state/keys.ts";
import { isDrift, type Mark } from "../state/marks.ts";
import type { Workspace } from "../workspace.ts";
import { listClaims } from "./repair.ts";

// Reading the whole state at once, for someone who keeps looking at it. Nothing here writes.

/** Records are left out: they are the many, and none changes without a claim and an entry in the log. */
const TELLTALES = [LOG, CLAIMS, PLANS, MARKS, PLUGINS];

/** Differs after any change to the state. It takes a few listings, and fetches nothing. */
export async function statePulse(workspace: Workspace): Promise<string> {
  const { store } = await workspace.state();
  return digestOf(await Promise.all(TELLTALES.map((prefix) => store.list(prefix))));
}

export type Survey = Awaited<ReturnType<typeof surveyState>>;

/** It outlives its workspace, and gives no value without marking its secrets. */
export async function surveyState(
  workspace: Workspace,
  describe: (workspace: Workspace, plans: readonly ListedPlan[]) => Promise<StoredPlanDocument[]>,
) {
  const { redactor } = workspace;
  const state = await workspace.state();
  const snapshot = await state.snapshot();
  const [plans, claims] = await Promise.all([listPlans(workspace), listClaims(workspace)]);
  for (const output of snapshot.outputs.values()) redactor.learn(output);

  const resources = [...snapshot.resources].map(([address, resource]) => {
    const { revision = 0, changed, interrupted } = snapshot.record(address) ?? {};
    const { type, edges, provider, tainted = false, deposed = [] } = resource;
    const mark = snapshot.marks.get(address)?.data;
    return {
      address,
      type,
      edges,
      provider: { source: provider.source, version: provider.version },
      revision,
      changed,
      tainted,
      interrupted: interrupted !== undefined,
      deposed: deposed.length,
      drift: mark && isDrift(mark) ? driftOf(resource, mark) : undefined,
    };
  });

  return {
    location: state.store.location,
    member: (await workspace.trust())?.me,
    /** In address order. */
    resources: new Map(resources.sort(byAddress).map((resource) => [resource.address, resource])),
    plans: await describe(workspace, plans),
    claims: claims.filter(({ live }) => live),
    dependentsOf: (address: Address) => snapshot.dependentsOf(address),
    attributesOf(address: Address) {
      const resource = snapshot.resources.get(address);
      return resource && redactor.markEchoes(markedOf(resource));
    },
    /** For what people wrote: it may quote a value that became a secret later. */
    redact: (text: string) => redactor.text(text),
  };
}

/** Names only. Without the provider's schema, nobody can tell which of the values found are secret. */
function driftOf(
  { attributes }: Resource,
  { found, time }: Mark,
): { time: Timestamp; gone: boolean; attributes: string[] } {
  const differing = found ? differences({ attributes: {} }, attributes, found.attributes, []) : [];
  return { time, gone: !found, attributes: [...new Set(differing.map(({ path }) => String(path[0])))] };
}
