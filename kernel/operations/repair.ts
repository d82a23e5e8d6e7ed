import { transact } from "../claiming.ts";
import type { Address } from "../model/address.ts";
import { ascending, sortedSet } from "../model/collections.ts";
import { PravoError } from "../model/diagnostics.ts";
import { reversed } from "../model/graph.ts";
import { idOf, type ResourceRecord } from "../model/record.ts";
import { listSome } from "../model/words.ts";
import { requireRole } from "../ports/trust.ts";
import { breakClaim } from "../state/breaking.ts";
import { isLive, readClaims, type Claim } from "../state/claims.ts";
import type { Snapshot } from "../state/snapshot.ts";
import type { Workspace } from "../workspace.ts";
import { notRecorded } from "./records.ts";
import { writeOff } from "./write-off.ts";

// Editing the state directly. No provider is called.

/** The claims that are in force, or that nobody has cleared yet. Oldest first. */
export async function listClaims(workspace: Workspace): Promise<(Claim & { live: boolean })[]> {
  const claims = (await readClaims((await workspace.state()).objects)).map(({ data }) => data);
  return claims
    .map((claim) => ({ ...claim, live: isLive(claim, workspace.now()) }))
    .filter(({ status, kind, live }) => live || (status !== "closed" && kind !== "reservation"))
    .sort((a, b) => ascending(a.since, b.since));
}

/** Breaks a claim before its lease ends. A holder that still runs starts nothing more, and overwrites nothing. */
export async function unlock(workspace: Workspace, id: string): Promise<Claim> {
  const state = await workspace.state();
  requireRole(state.seal?.trust, "writer", "break a claim");
  for (;;) {
    const claim = (await readClaims(state.objects)).find(
      ({ data }) => data.id === id && data.status !== "closed",
    );
    if (!claim)
      throw new PravoError("failed", {
        summary: `there is no claim ${id}`,
        next: '"pravo state locks" lists the claims.',
      });
    await state.prepareToWrite();
    if (await breakClaim(state, claim, workspace.options.actor)) return claim.data;
  }
}

/** Forgets resources. The real objects stay. */
export async function forget(
  workspace: Workspace,
  addresses: readonly Address[],
  lockTimeout?: number,
): Promise<string> {
  requireRole(await workspace.trust(), "admin", "remove a resource from the state");
  const lost = await writeOff(workspace, addresses, lockTimeout);
  const writtenOff = new Set(lost?.addresses);
  const named = sortedSet(addresses).filter((address) => !writtenOff.has(address));
  if (lost && named.length === 0) return lost.txn;

  // A run that was cut short may have forgotten some of them.
  const snapshot = await (await workspace.state()).snapshot();
  const left = named.filter((address) => snapshot.record(address)?.resource !== null);
  const exclusive = left.length > 0 ? left : named;
  const requireAll = (current: Snapshot) => {
    const missing = exclusive.find((address) => !current.resources.has(address));
    if (missing !== undefined) throw notRecorded(missing, current);
  };
  requireAll(snapshot);

  return transact(workspace, { kind: "edit", exclusive, shared: [] }, lockTimeout, async (transaction) => {
    requireAll(transaction.snapshot);
    await transaction.begin(exclusive);
    warnOfDangling(
      workspace,
      transaction.snapshot,
      exclusive.map((address) => ({ address, resource: null })),
    );
    for (const address of exclusive) {
      for (const old of transaction.record(address).resource?.deposed ?? []) {
        const name = [old.type, idOf(old)].filter(Boolean).join(" ");
        workspace.warn({
          address,
          summary: `its deposed ${name} is forgotten too, and nothing will destroy it`,
        });
      }
      await transaction.restate(address, { resource: null, outcome: "forgotten" });
    }
    return transaction.id;
  });
}

/** Names the resources that these edits leave depending on one that is not in the state. */
export function warnOfDangling(
  workspace: Workspace,
  { resources }: Snapshot,
  edits: readonly Pick<ResourceRecord, "address" | "resource">[],
): void {
  const after = new Map([
    ...resources,
    ...edits.map(({ address, resource }) => [address, resource] as const),
  ]);
  const dependentsOf = reversed(after.keys(), (address) => after.get(address)?.edges ?? []);
  const touched = edits.flatMap(({ address, resource }) => resource?.edges ?? [address]);
  for (const address of sortedSet(touched).filter((other) => !after.get(other))) {
    const dependents = sortedSet(dependentsOf(address));
    if (dependents.length > 0)
      workspace.warn({ address, summary: `these still depend on it: ${listSome(dependents)}` });
  }
}
