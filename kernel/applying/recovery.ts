import type { Address } from "../model/address.ts";
import { sortedSet } from "../model/collections.ts";
import { PravoError } from "../model/diagnostics.ts";
import { interrupt, unfinished } from "../model/record.ts";
import { transact, type Wanted } from "../run/claiming.ts";
import { warnOfDangling } from "../run/dangling.ts";
import type { Workspace } from "../run/workspace.ts";
import {
  aftermathOf,
  describeFinding,
  findUnsettled,
  mayHaveAltered,
  type Finding,
} from "../state/findings.ts";
import { readLate, type KeptResult } from "../state/late.ts";
import { adopt } from "../state/settling.ts";
import type { Snapshot } from "../state/snapshot.ts";
import type { Transaction } from "../state/transaction.ts";

export interface Recovery {
  readonly address: Address;
  readonly kind: Finding["kind"];
  readonly finding: string;
  /** A late result is adopted if its record has not moved since. A running call is left alone. */
  readonly outcome: "adopted" | "dismissed" | "left";
  /** Of one that is dismissed: what it may have left, and what to do about that. */
  readonly aftermath?: string;
}

interface Verdict {
  readonly finding: Finding;
  readonly outcome: Recovery["outcome"];
}

type Selection = (verdict: Verdict) => boolean;

/** Comes before an apply, which would otherwise make their objects again. It dismisses nothing. */
export async function adoptLate(workspace: Workspace, lockTimeout?: number): Promise<void> {
  const state = await workspace.state();
  if ((await readLate(state, await state.lineage())).length === 0) return;
  try {
    announce(workspace, await settleSome(workspace, isAdoption, { lockTimeout }));
  } catch (error) {
    // An apply that needs one of these records meets the same claim, and any other need not wait for it.
    if (!(error instanceof PravoError && error.failure === "claimed")) throw error;
  }
}

/** The same for the results that have come since, at addresses that an apply holds. True if there were any. */
export async function adoptLatest(
  workspace: Workspace,
  transaction: Transaction,
  held: ReadonlySet<Address>,
): Promise<boolean> {
  const verdicts = (await verdictsOn(workspace, transaction.snapshot)).filter(
    (verdict) => isAdoption(verdict) && held.has(verdict.finding.address),
  );
  if (verdicts.length > 0) announce(workspace, await settle(workspace, transaction, verdicts));
  return verdicts.length > 0;
}

const isAdoption: Selection = ({ outcome }) => outcome === "adopted";

function announce(workspace: Workspace, recoveries: readonly Recovery[]): void {
  for (const { address, finding } of recoveries)
    workspace.warn({ address, summary: finding, detail: "It is now adopted into its record." });
}

export async function settleSome(
  workspace: Workspace,
  isWanted: Selection,
  { dryRun, lockTimeout }: { dryRun?: boolean; lockTimeout?: number },
): Promise<Recovery[]> {
  const snapshot = await (await workspace.state()).snapshot();
  const preview = (await verdictsOn(workspace, snapshot)).filter(isWanted);
  const describe = (verdict: Verdict) => recoveryOf(workspace, verdict, snapshot);
  const wanted = claimFor(preview.filter(({ outcome }) => outcome !== "left"));
  if (dryRun || wanted.exclusive.length === 0) return preview.map(describe);

  const held = new Set(wanted.exclusive);
  const recovered = await transact(workspace, wanted, lockTimeout, async (transaction) => {
    const verdicts = (await verdictsOn(workspace, transaction.snapshot)).filter(
      (verdict) => isWanted(verdict) && held.has(verdict.finding.address),
    );
    return verdicts.length > 0 ? settle(workspace, transaction, verdicts) : [];
  });
  return [...recovered, ...preview.filter(({ outcome }) => outcome === "left").map(describe)];
}

function claimFor(verdicts: readonly Verdict[]): Wanted {
  const exclusive = addressesOf(verdicts);
  const written = new Set(exclusive);
  const edges = resultsOf(verdicts.filter(isAdoption)).flatMap(({ data }) => data.resource?.edges ?? []);
  return { kind: "edit", exclusive, shared: sortedSet(edges).filter((address) => !written.has(address)) };
}

const addressesOf = (verdicts: readonly Verdict[]) =>
  sortedSet(verdicts.map(({ finding }) => finding.address));

const resultsOf = (verdicts: readonly Verdict[]): KeptResult[] =>
  verdicts.flatMap(({ finding }) => (finding.kind === "late" ? finding.late : []));

async function verdictsOn(workspace: Workspace, snapshot: Snapshot): Promise<Verdict[]> {
  const findings = await findUnsettled(await workspace.state(), snapshot);
  const running = new Set(findings.filter(({ kind }) => kind === "running").map(({ address }) => address));
  return findings.map((finding) => {
    if (running.has(finding.address)) return { finding, outcome: "left" };
    return { finding, outcome: finding.kind === "late" && finding.isAdoptable ? "adopted" : "dismissed" };
  });
}

function recoveryOf(workspace: Workspace, { finding, outcome }: Verdict, snapshot: Snapshot): Recovery {
  const { redactor, language } = workspace;
  return {
    address: finding.address,
    kind: finding.kind,
    finding: redactor.text(describeFinding(finding, workspace.now())),
    outcome,
    ...(outcome === "dismissed" && {
      aftermath: redactor.text(aftermathOf(finding, snapshot, language.spell)),
    }),
  };
}

async function settle(
  workspace: Workspace,
  transaction: Transaction,
  verdicts: readonly Verdict[],
): Promise<Recovery[]> {
  const { snapshot } = transaction;
  const recoveries = verdicts.map((verdict) => recoveryOf(workspace, verdict, snapshot));
  // The notes come first: a run that died after dismissing a result would take the last trace of it along.
  const notes = recoveries.map(({ outcome, address, finding }) => `${outcome} ${address}: ${finding}`);
  await transaction.begin(addressesOf(verdicts), notes);

  const adoptions = resultsOf(verdicts.filter(isAdoption));
  warnOfDangling(
    workspace,
    snapshot,
    adoptions.map(({ data }) => data),
  );
  for (const kept of adoptions) await adopt(transaction, kept);

  const dismissals = verdicts.filter(({ outcome }) => outcome === "dismissed");
  const altered = new Set(addressesOf(dismissals.filter(({ finding }) => mayHaveAltered(finding, snapshot))));
  for (const address of addressesOf(dismissals)) {
    const { interrupted, ...record } = interrupt(transaction.record(address));
    if (record.resource?.hash && altered.has(address)) {
      // The plan that made it must not take that for its own work half done.
      const changed = transaction.attribution();
      await transaction.amend({ ...record, resource: unfinished(record.resource), changed }, "dismissed");
    } else if (interrupted) await transaction.amend(record, "dismissed");
  }
  for (const kept of resultsOf(dismissals)) await kept.home.remove(kept);
  return recoveries;
}
