import {
  count,
  type DriftDocument,
  type DriftedResource,
  type Reveal,
  type Stats,
} from "../../kernel/index.ts";
import { toned, type Line } from "../terminal/screen.ts";
import { driftedAttributeLines } from "./diff.ts";

export function driftLines(report: DriftDocument, stats: Stats, reveal: Reveal): Line[] {
  return [
    driftConclusion(report, stats),
    ...report.drifted.flatMap((resource) => driftedLines(resource, reveal)),
    ...unreadNote(stats),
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
  { addr, action, reasons, attributes = [] }: DriftedResource,
  reveal: Reveal,
): Line[] {
  return [
    `  ${addr}: ${action === "none" ? "no change planned" : action}`,
    ...reasons.map((reason) => `    - ${reason}`),
    ...driftedAttributeLines(attributes, reveal),
  ];
}

export function unreadNote({ notRead }: Stats): string[] {
  return notRead > 0 ? [`Past their refresh age and not read: ${notRead}.`] : [];
}
