import { transact } from "../claiming.ts";
import type { Address } from "../model/address.ts";
import { sortedSet } from "../model/collections.ts";
import { digestOf } from "../model/digest.ts";
import { interrupt } from "../model/record.ts";
import { describeFinding, findUnsettled, type Finding } from "../state/findings.ts";
import type { LateResult } from "../state/late.ts";
import type { Snapshot } from "../state/snapshot.ts";
import type { Transaction } from "../state/transaction.ts";
import type { Workspace } from "../workspace.ts";
import { warnOfDangling } from "./repair.ts";

export interface Recovery {
  readonly address: Address;
  readonly kind: Finding["kind"];
  readonly finding: string;
  /** A late result is adopted if its record has not moved since. A running call is left alone. */
  readonly outcome: "adopted" | "dismissed" | "left";
}

interface Survey {
  readonly recoveries: readonly Recovery[];
  /** The findings that are not left alone. */
  readonly settling: readonly Finding[];
  readonly adoptions: ReadonlyMap<Address, LateResult>;
}

/** Adopts late results and dismisses interrupted calls. The log keeps a note of each. */
export async function recover(
  workspace: Workspace,
  options: { only?: readonly Address[]; dryRun?: boolean; lockTimeout?: number } = {},
): Promise<Recovery[]> {
  const preview = await survey(workspace, await (await workspace.state()).snapshot(), options.only);
  const exclusive = sortedSet(preview.settling.map(({ address }) => address));
  if (options.dryRun || exclusive.length === 0) return [...preview.recoveries];

  const edges = [...preview.adoptions.values()].flatMap(({ resource }) => resource?.edges ?? []);
  const written = new Set(exclusive);
  const shared = sortedSet(edges).filter((address) => !written.has(address));
  const recovered = await transact(
    workspace,
    { kind: "edit", exclusive, shared },
    options.lockTimeout,
    async (transaction) => {
      const found = await survey(workspace, transaction.snapshot, exclusive);
      // The notes come first: a run that died after dismissing a result would take the last trace of it along.
      const notes = found.recoveries.map(
        ({ outcome, address, finding }) => `${outcome} ${address}: ${finding}`,
      );
      await transaction.begin(exclusive, notes);
      warnOfDangling(workspace, transaction.snapshot, [...found.adoptions.values()]);
      await settle(transaction, found);
      return found.recoveries;
    },
  );
  return [...recovered, ...preview.recoveries.filter(({ outcome }) => outcome === "left")];
}

async function survey(workspace: Workspace, snapshot: Snapshot, only?: readonly Address[]): Promise<Survey> {
  const all = await findUnsettled(await workspace.state(), snapshot);
  const wanted = only && new Set(only);
  const findings = all.filter(({ address }) => wanted?.has(address) ?? true);
  const running = new Set(findings.filter(({ kind }) => kind === "running").map(({ address }) => address));
  const settling = findings.filter(({ address }) => !running.has(address));

  const adoptions = new Map<Address, LateResult>();
  for (const finding of settling) {
    if (finding.kind !== "late") continue;
    const { address, stamp } = finding.late.data;
    if (stamp === (snapshot.record(address)?.stamp ?? null)) adoptions.set(address, finding.late.data);
  }

  function outcomeOf(finding: Finding): Recovery["outcome"] {
    const { address } = finding;
    if (running.has(address)) return "left";
    // The record may hold the result already: a write that seemed to fail can have landed.
    const held = (adoptions.get(address) ?? snapshot.record(address))?.resource;
    return finding.kind === "late" && digestOf(held) === digestOf(finding.late.data.resource)
      ? "adopted"
      : "dismissed";
  }
  const recoveries = findings.map((finding) => ({
    address: finding.address,
    kind: finding.kind,
    finding: workspace.redactor.text(describeFinding(finding, workspace.now())),
    outcome: outcomeOf(finding),
  }));
  return { recoveries, settling, adoptions };
}

async function settle(transaction: Transaction, { settling, adoptions }: Survey): Promise<void> {
  for (const address of sortedSet(settling.map((finding) => finding.address))) {
    const { interrupted, ...cleared } = interrupt(transaction.record(address));
    if (interrupted) await transaction.amend(cleared, "dismissed");
  }
  // Credited to the run that got it, a result is its plan's own work, and the plan can resume.
  for (const { address, resource, txn, actor, time } of adoptions.values())
    await transaction.restate(address, {
      resource,
      outcome: "late result adopted",
      by: { txn, actor, time },
    });
  for (const finding of settling) if (finding.kind === "late") await finding.late.home.remove(finding.late);
}
