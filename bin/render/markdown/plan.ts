import { count, protectionOf, visibleChanges, type Diagnostic, type Plan } from "../../../kernel/host.ts";
import { textOf, type Line } from "../../terminal/screen.ts";
import { diagnosticLines } from "../diagnostics.ts";
import {
  changeLines,
  conclusion,
  deferredNotes,
  driftNotes,
  graphLine,
  outputLines,
  partialNotes,
} from "../plan.ts";
import { heading, page, signFirst, type Section } from "./page.ts";
import type { Style } from "../values.ts";

export interface PlanReport {
  readonly plan: Plan;
  readonly root?: string;
  /** What the terminal says about it: where it is kept, who approved it, how to apply it. */
  readonly about?: readonly Line[];
  /** These come after those that the plan itself holds. */
  readonly warnings?: readonly Diagnostic[];
  readonly denials?: readonly Diagnostic[];
  readonly missingApprovals?: number;
  readonly isRejected?: boolean;
}

export function planMarkdown(report: PlanReport, style: Style): string[] {
  const { plan, root, about = [], warnings = [], denials = [], missingApprovals = 0 } = report;
  const lead = [heading("plan", root, plan.inputs.workspace), "", `**${textOf(conclusion(plan))}**`];
  if (report.isRejected) lead.push("", "**Rejected:** this plan cannot be applied.");
  else if (denials.length > 0) lead.push("", "**Refused:** this plan cannot be applied.");
  else if (missingApprovals > 0) lead.push("", `**Needs ${count(missingApprovals, "more approval")}.**`);

  const changes = visibleChanges(plan).map((change): Section => {
    const lines = changeLines(change, plan, style).map(signFirst);
    return {
      title: lines[0]?.replace(/^# /, ""),
      // A move or a protection is its title alone, and a section without lines is not drawn.
      lines: lines.length > 1 ? lines.slice(1) : lines,
      folded: true,
      vital:
        ["delete", "replace", "forget"].includes(change.action) ||
        change.provisioners !== undefined ||
        protectionOf(change) === "lifted",
    };
  });
  // A fold is easily passed over.
  const unprotected = plan.changes
    .filter((change) => protectionOf(change) === "lifted")
    .map(({ address }) => `${address}: prevent_destroy is lifted`);
  const said = (title: string, severity: "Error" | "Warning", diagnostics: readonly Diagnostic[]) => ({
    title,
    lines: diagnostics.flatMap((diagnostic) => diagnosticLines(severity, diagnostic)),
    vital: true,
  });

  return page(lead, [
    said("Refusals", "Error", denials),
    said("Warnings", "Warning", [...plan.warnings, ...warnings]),
    { title: "Loses its protection", lines: unprotected, vital: true },
    { title: "Partial", lines: partialNotes(plan), vital: true },
    { title: "Deferred", lines: deferredNotes(plan), vital: true },
    { lines: [...about, graphLine(plan.stats)], vital: true },
    { title: "Changed outside pravo", lines: driftNotes(plan, style) },
    ...changes,
    { title: "Changes to outputs", lines: outputLines(plan, style).map(signFirst), folded: true },
  ]);
}
