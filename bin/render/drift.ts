import {
  count,
  driftedAttributes,
  listSome,
  REPORTED_GONE,
  shellWord,
  type Acceptance,
  type Address,
  type DriftDocument,
  type DriftedResource,
  type Stats,
} from "../../kernel/host.ts";
import { toned, type Line } from "../terminal/screen.ts";
import { driftedAttributeLines } from "./diff.ts";
import type { Style } from "./values.ts";

export function driftLines(report: DriftDocument, stats: Stats, style: Style): Line[] {
  return [
    driftConclusion(report, stats),
    ...report.drifted.flatMap((resource) => driftedLines(resource, style)),
    ...closingNotes(report, stats),
  ];
}

export function driftConclusion({ drifted, pending_changes: pending }: DriftDocument, stats: Stats): Line {
  if (drifted.length > 0)
    return toned("yellow", `Drift. ${drifted.length} of ${stats.refreshed} resources changed outside pravo:`);
  return toned(
    "green",
    `No drift. ${count(stats.refreshed, "resource")} refreshed; ${count(pending, "pending change")} from the specification.`,
  );
}

export function driftedLines(
  { addr, action, reasons, attributes = [], left_as_is: left }: DriftedResource,
  style: Style,
): Line[] {
  return [
    `  ${addr}: ${action === "none" ? "no change planned" : action}`,
    ...reasons.map((reason) => `    - ${reason}`),
    ...driftedAttributeLines(attributes, style),
    ...(left
      ? [
          `    An apply would leave ${listSome(left)} as it is. Put it back, or keep it with: pravo drift accept ${shellWord(addr)}`,
        ]
      : []),
  ];
}

export function closingNotes({ being_changed: changing }: DriftDocument, { notRead }: Stats): string[] {
  return [
    ...(changing ? [`Being changed by a running apply, and so not judged: ${listSome(changing)}.`] : []),
    ...(notRead > 0 ? [`Past their refresh age and not read: ${notRead}.`] : []),
  ];
}

/** The report's own lines do not tell an object that is gone from one that is only said to be. */
export function goneNotes({ drifted }: DriftDocument): string[] {
  if (!drifted.some(({ gone }) => gone)) return [];
  return [
    `Where no values are shown, the object is ${REPORTED_GONE}. Some providers say that of an edited one too, such as a local file.`,
  ];
}

export function acceptanceLines(
  asked: readonly Address[],
  { txn, accepted, pending }: Acceptance,
  style: Style,
): Line[] {
  const calm = asked.filter((address) => !accepted.some((drift) => drift.address === address));
  return [
    ...accepted.flatMap((drift) => [
      `${drift.address}: ${drift.gone ? REPORTED_GONE : "changed outside pravo"}`,
      ...driftedAttributeLines(driftedAttributes(drift, style), style),
    ]),
    ...(calm.length > 0 ? [`No drift to accept in ${listSome(calm)}.`] : []),
    ...(txn
      ? [toned("green", `Accepted the drift of ${count(accepted.length, "resource")}. [txn ${txn}]`)]
      : []),
    ...(pending.length > 0
      ? [`The spec asks for something else, so the next apply changes ${listSome(pending)}.`]
      : []),
  ];
}
