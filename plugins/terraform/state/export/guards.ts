// Terraform makes a second object for each one that its state lacks, so an export must lack none.

import { listClaims, listSome, PravoError, recover, type Workspace } from "../../../../kernel/host.ts";
import { formatAddress, type TfAddress } from "../addresses.ts";
import { readTfstate, type TfState } from "../import/read.ts";
import type { Notes } from "../origin.ts";

export async function refuseRunning(workspace: Workspace): Promise<void> {
  const claims = await listClaims(workspace);
  const claim = claims.find(({ live, kind }) => live && (kind === "apply" || kind === "edit"));
  if (!claim) return;
  throw new PravoError("claimed", {
    summary: `${claim.actor} is changing the state, so the file would lack the results`,
    next: 'Run the command again when that run has ended. "pravo state locks" shows it.',
  });
}

export async function refuseUnsettled(workspace: Workspace): Promise<void> {
  const findings = await recover(workspace, { dryRun: true });
  if (findings.length === 0) return;
  throw new PravoError(findings.some(({ kind }) => kind === "running") ? "claimed" : "refused", [
    ...findings.map(({ address, finding }) => ({ address, summary: finding })),
    {
      summary: "the file would lack what these changes did",
      next: 'Finish them with "pravo apply", or check the real objects and run "pravo state recover". Then export again.',
    },
  ]);
}

/** The state in the file that an export would overwrite, if it holds one. */
export function stateIn(file: { name: string; path: string }): Promise<TfState | undefined> {
  return readTfstate(file).catch((error: unknown) => {
    if (!(error instanceof PravoError)) throw error;
    return undefined;
  });
}

/** What an export lacks of the imported file, or of an earlier export, pravo has destroyed or forgotten since. */
export function refuseToForget(
  name: string,
  before: TfState,
  exported: { lineage: string; objects: readonly { address: TfAddress; id: unknown }[] },
  notes: Notes | undefined,
): void {
  const isKnown = before.isExport || (notes !== undefined && before.serial <= notes.serial);
  if (before.lineage === exported.lineage && isKnown) return;
  const keyOf = (address: TfAddress, id: unknown) => JSON.stringify([formatAddress(address), id ?? null]);
  const kept = new Set(exported.objects.map(({ address, id }) => keyOf(address, id)));
  const lost = before.managed.filter(({ address, objects }) =>
    objects.some(({ attributes }) => !kept.has(keyOf(address, attributes.id))),
  );
  if (lost.length === 0) return;
  throw new PravoError("failed", {
    summary: `${name} lists objects that this state lacks, and Terraform would lose track of them: ${listSome(lost.map(({ address }) => formatAddress(address)))}`,
    next: "Export to another file. If those objects are gone, put it in the place of this one.",
  });
}
