import { settleSome, type Recovery } from "../applying/recovery.ts";
import type { Address } from "../model/address.ts";
import { ascending, sortedSet } from "../model/collections.ts";
import { PravoError } from "../model/diagnostics.ts";
import { idOf } from "../model/record.ts";
import { requireRole } from "../ports/trust.ts";
import { transact } from "../run/claiming.ts";
import { warnOfDangling } from "../run/dangling.ts";
import type { Workspace } from "../run/workspace.ts";
import { breakClaim } from "../state/breaking.ts";
import { isLive, readClaims, type Claim } from "../state/claims.ts";
import type { Snapshot } from "../state/snapshot.ts";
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
  requireRole(state.seal?.trust, "applier", "break a claim");
  // The claim may be that of an adoption that was killed.
  state.custodian?.standAside();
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
    if (await breakClaim(state, claim, await workspace.actor())) return claim.data;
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
    if (missing !== undefined) throw notRecorded(workspace, missing, current, true);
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

/** Adopts late results and dismisses interrupted calls. The log keeps a note of each. */
export async function recover(
  workspace: Workspace,
  options: { only?: readonly Address[]; dryRun?: boolean; lockTimeout?: number } = {},
): Promise<Recovery[]> {
  const only = options.only && new Set(options.only);
  return settleSome(workspace, ({ finding }) => only?.has(finding.address) ?? true, options);
}
