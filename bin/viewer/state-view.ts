import {
  isDrift,
  listClaims,
  listPlans,
  markedOf,
  type Address,
  type Resource,
  type Workspace,
} from "../../kernel/host.ts";
import { describePlans } from "../../plugins/approvals/commands.ts";

// Reading the whole state at once, for someone who keeps looking at it. Nothing here writes.

export type StateView = Awaited<ReturnType<typeof readStateView>>;

/** It outlives its workspace, and gives no value without marking its secrets. */
export async function readStateView(workspace: Workspace) {
  const { redactor } = workspace;
  const state = await workspace.state();
  const snapshot = await state.snapshot();
  if (snapshot.notice) workspace.warn(snapshot.notice);
  const [plans, claims] = await Promise.all([listPlans(workspace), listClaims(workspace)]);
  for (const output of snapshot.outputs.values()) redactor.learn(output);

  const resources: ReadonlyMap<Address, Pick<Resource, "type" | "edges">> = snapshot.resources;
  const troubled = new Set(
    [...snapshot.marks.keys()].filter((address) => isDrift(snapshot.marks.get(address)?.data)),
  );
  for (const [address, { data }] of snapshot.records)
    if (data.interrupted ?? data.resource?.tainted) troubled.add(address);

  return {
    location: state.store.location,
    member: (await workspace.trust())?.me,
    addressing: workspace.language.addresses,
    resources,
    /** Those that have drifted or are tainted, or that a call was interrupted on, even a first create. */
    troubled,
    plans: await describePlans(workspace, plans),
    claims: claims.filter(({ live }) => live),
    standingOf(address: Address) {
      const { resource, changed, intent, interrupted } = snapshot.record(address) ?? {};
      return {
        type: (resource ?? intent ?? interrupted?.at(-1))?.type,
        changed: resource ? changed : undefined,
        drifted: isDrift(snapshot.marks.get(address)?.data),
        tainted: resource?.tainted === true,
        interrupted: interrupted !== undefined,
      };
    },
    recordOf(address: Address) {
      const resource = snapshot.resources.get(address);
      return (
        resource && {
          revision: snapshot.record(address)?.revision ?? 0,
          provider: `${resource.provider.source} ${resource.provider.version}`,
          deposed: resource.deposed?.length ?? 0,
          attributes: redactor.markEchoes(markedOf(resource)),
        }
      );
    },
    /** A record outlives its resource. */
    hasRecord: (address: Address) => snapshot.records.has(address),
    /** For what people wrote: it may quote a value that became a secret later. */
    redact: (text: string) => redactor.text(text),
  };
}
