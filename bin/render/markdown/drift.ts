import type { DriftDocument, Stats } from "../../../kernel/index.ts";
import { driftConclusion, driftedLines, unreadNote } from "../drift.ts";
import { heading, page, textOf } from "./page.ts";

export function driftMarkdown(report: DriftDocument, stats: Stats, root?: string): string[] {
  const lead = [
    heading("drift", root),
    "",
    `**${textOf(driftConclusion(report, stats))}**`,
    ...unreadNote(stats).flatMap((note) => ["", note]),
  ];
  const sections = report.drifted.map((resource) => {
    const [title = "", ...lines] = driftedLines(resource);
    return { title: title.trim(), lines, folded: true, vital: resource.gone };
  });
  return page(lead, sections);
}
