import type { Address } from "../model/address.ts";
import type { Diagnostic } from "../model/diagnostics.ts";
import { describeAge } from "../model/duration.ts";
import { idOf, type Intent } from "../model/record.ts";
import { isLive, readClaims } from "./claims.ts";
import { placeOf, readLate, type KeptResult } from "./late.ts";
import type { Snapshot } from "./snapshot.ts";
import type { State } from "./state.ts";

/** A provider call whose result is not in its record. */
export type Finding = { readonly address: Address } & (
  | { readonly kind: "running" | "interrupted"; readonly intent: Intent }
  | { readonly kind: "late"; readonly late: KeptResult }
);

export async function findUnsettled(state: State, snapshot: Snapshot): Promise<Finding[]> {
  const records = Array.from(snapshot.records.values(), ({ data }) => data).filter(
    ({ intent, interrupted }) => intent ?? interrupted,
  );
  const claims = records.some(({ intent }) => intent) ? await readClaims(state.objects) : [];
  const live = new Set(
    claims.filter(({ data }) => isLive(data, state.runtime.now())).map(({ data }) => data.id),
  );
  const late = await readLate(state, snapshot.lineage);
  const answered = new Set(late.map(({ data }) => `${data.txn} ${data.address}`));

  const unanswered = records.flatMap(({ address, intent: open, interrupted = [] }) =>
    [...interrupted, ...(open && open.action !== "record" ? [open] : [])]
      .filter(({ txn }) => !answered.has(`${txn} ${address}`))
      .map((intent): Finding => ({
        address,
        intent,
        kind: intent === open && live.has(open.txn) ? "running" : "interrupted",
      })),
  );
  return [
    ...unanswered,
    ...late.map((kept): Finding => ({ address: kept.data.address, kind: "late", late: kept })),
  ];
}

/** What happened, without the way out. */
export function describeFinding(finding: Finding, now: number): string {
  const { actor, time, txn } = finding.kind === "late" ? finding.late.data : finding.intent;
  const by = `by ${actor} (${describeAge(now - Date.parse(time))}, txn ${txn})`;
  if (finding.kind === "late") {
    const { resource } = finding.late.data;
    const id = resource && idOf(resource);
    const result = resource ? `${resource.type}${id ? ` with id ${id}` : ""}` : "deleted";
    return `a late result ${by} did not reach its record: ${result}`;
  }
  const { action, type } = finding.intent;
  return `the ${action} of this ${type} ${by} ${finding.kind === "running" ? "is still running, or was" : "was"} interrupted`;
}

export function warnOf(finding: Finding, now: number): Diagnostic {
  const warning = { address: finding.address, summary: describeFinding(finding, now) };
  switch (finding.kind) {
    case "running":
      return { ...warning, next: 'Its claim still stands: see "pravo state locks".' };
    case "interrupted":
      return {
        ...warning,
        next: 'It may have taken effect. Check the real object, then run "pravo state recover".',
      };
    case "late":
      return {
        ...warning,
        next: `It is kept in ${placeOf(finding.late)}. Run "pravo state recover" before you apply.`,
      };
  }
}
