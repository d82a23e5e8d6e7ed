import type { Address } from "../model/address.ts";
import type { Diagnostic } from "../model/diagnostics.ts";
import { describeAge } from "../model/duration.ts";
import { idOf, makesObject, type Intent } from "../model/record.ts";
import type { Spelling } from "../ports/language.ts";
import { isLive, readClaims } from "./claims.ts";
import { placeOf, readLate, type KeptResult } from "./late.ts";
import { adoptable, importerOf, isSameObject } from "./settling.ts";
import type { Snapshot } from "./snapshot.ts";
import type { State } from "./state.ts";

/** A provider call whose result is not in its record. */
export type Finding = { readonly address: Address } & (
  | { readonly kind: "running" | "interrupted"; readonly intent: Intent }
  | { readonly kind: "late"; readonly late: KeptResult; readonly isAdoptable: boolean }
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
  const fitting = new Set(adoptable(late, snapshot));
  return [
    ...unanswered,
    ...late.map((kept): Finding => ({
      address: kept.data.address,
      kind: "late",
      late: kept,
      isAdoptable: fitting.has(kept),
    })),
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
        next: makesObject(finding.intent)
          ? 'It may have made an object that the state does not hold. Check that, then run "pravo state recover".'
          : 'It may have taken effect, so plans read the object. "pravo state recover" dismisses this report.',
      };
    case "late":
      return {
        ...warning,
        next: `It is kept in ${placeOf(finding.late)}. ${
          finding.isAdoptable
            ? "The next apply adopts it, and so does not make that change again."
            : 'Its record can no longer take it: "pravo state recover" tells what is left to do.'
        }`,
      };
  }
}

/** Whether the recorded object may differ from its record because of this call. */
export function mayHaveAltered(finding: Finding, snapshot: Snapshot): boolean {
  const { resource, changed } = snapshot.record(finding.address) ?? {};
  if (!resource) return false;
  if (finding.kind !== "late") {
    const { action, time } = finding.intent;
    // Deposed objects are deleted first.
    const isElsewhere = action === "create" || (action === "delete" && resource.deposed !== undefined);
    return !isElsewhere && time >= (changed?.time ?? "");
  }
  const result = finding.late.data.resource;
  return result === null || isSameObject(resource, result);
}

/** What a call that is dismissed may have left. It never points at an object that the state holds. */
export function aftermathOf(finding: Finding, snapshot: Snapshot, spell: Spelling): string {
  const recorded = snapshot.resources.get(finding.address);
  const harmless = `It left no object outside the state${mayHaveAltered(finding, snapshot) ? ", and the next plan reads the recorded one" : ""}.`;
  const id = recorded && idOf(recorded);
  const keep = `The state holds ${id ? `the object with id ${id}` : "an object here"}, which must stay.`;

  if (finding.kind !== "late") {
    if (!makesObject(finding.intent)) return harmless;
    return recorded
      ? `${keep} If the call made another, remove that one by hand.`
      : `If it made an object, take that over with ${spell("import")} before you apply, or the apply makes a second.`;
  }
  const result = finding.late.data.resource;
  const held = [recorded, ...(recorded?.deposed ?? [])];
  if (!result || held.some((object) => isSameObject(object, result))) return harmless;
  const importer = importerOf(result, snapshot);
  if (importer !== undefined) return `${importer} has imported its object.`;
  return `${recorded ? `${keep} ` : ""}If the result's object is another and still exists, import it or remove it by hand.`;
}
