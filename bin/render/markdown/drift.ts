import type { DriftDocument, Stats } from "../../../kernel/host.ts";
import { textOf } from "../../terminal/screen.ts";
import { closingNotes, driftConclusion, driftedLines, goneNotes } from "../drift.ts";
import { heading, page, signFirst } from "./page.ts";
import type { Style } from "../values.ts";

export function driftMarkdown(
  report: DriftDocument,
  stats: Stats,
  style: Style,
  root?: string,
  workspace?: string,
): string[] {
  const lead = [
    heading("drift", root, workspace),
    "",
    `**${textOf(driftConclusion(report, stats))}**`,
    ...[...goneNotes(report), ...closingNotes(report, stats)].flatMap((note) => ["", note]),
  ];
  const sections = report.drifted.map((resource) => {
    const [title = "", ...lines] = driftedLines(resource, style).map(signFirst);
    return { title: title.trim(), lines, folded: true, vital: resource.gone };
  });
  return page(lead, sections);
}
