import { formatPath, type Diagnostic, type Position } from "../../kernel/host.ts";
import { toned, type Line } from "../terminal/screen.ts";

const WIDEST_SOURCE = 160;

export function diagnosticLines(severity: "Error" | "Warning", diagnostic: Diagnostic): Line[] {
  const { address, path = [], summary, detail = "", at = [], next } = diagnostic;
  const attribute = formatPath(path);
  const subject = [address, summary.includes(attribute) ? "" : attribute].filter(Boolean).join(".");
  const [headline, ...more] = textLines(summary);
  return [
    toned(
      severity === "Error" ? "red" : "yellow",
      `${severity}: ${subject && `${subject}: `}${headline ?? ""}`,
    ),
    ...[...more, ...textLines(detail)].map((line) => `  ${line}`.trimEnd()),
    ...at.flatMap(positionLines),
    ...(next ? [`  next: ${next}`] : []),
  ];
}

function textLines(text: string): string[] {
  return text.trim() === "" ? [] : text.trimEnd().replaceAll("\t", "  ").split(/\r?\n/);
}

function positionLines({ file, line, column, source }: Position): Line[] {
  const place = `  at ${file}:${line}:${column}`;
  if (source === undefined) return [place];
  const start = Math.max(0, column - WIDEST_SOURCE);
  const text = source.slice(start, start + 2 * WIDEST_SOURCE).replaceAll("\t", " ");
  const gutter = " ".repeat(String(line).length);
  return [
    place,
    `    ${line} | ${text}`,
    toned("dim", `    ${gutter} | ${" ".repeat(Math.max(0, column - 1 - start))}^`),
  ];
}
