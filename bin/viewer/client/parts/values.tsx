import { useState } from "preact/hooks";
import type { Edit, Row, Shown } from "../../documents.ts";
import { amended } from "../router.ts";
import { counted } from "../words.ts";
import { Badge } from "./marks.tsx";

const SIGNS: Record<Edit, string> = { add: "+", remove: "−", update: "~", same: "" };

/** Longer text, such as a certificate, is folded. */
const LONGEST = { lines: 6, characters: 480, preview: 64 };

function Value({ shown, isOpen }: { shown: Shown | null; isOpen?: boolean }) {
  if (!shown) return null;
  const { kind, text } = shown;
  const lines = text.trimEnd().split("\n");
  const whole = (
    <span class={`value ${kind}`}>
      {kind === "string" && lines.length === 1 ? `"${text.replaceAll("\n", "\\n")}"` : text}
    </span>
  );
  if (lines.length <= LONGEST.lines && text.length <= LONGEST.characters) return whole;
  return (
    <details class="fold" open={isOpen}>
      <summary>
        {lines[0]?.slice(0, LONGEST.preview)}…{" "}
        <span class="muted">
          {lines.length > 1 ? counted(lines.length, "line") : counted(text.length, "character")}
        </span>
      </summary>
      {whole}
    </details>
  );
}

/** What forces a replacement comes first, and what the provider will decide comes last. */
function weightOf({ forcesReplacement, edit, after }: Row): number {
  if (forcesReplacement) return 0;
  return edit === "same" ? 3 : after?.kind === "unknown" ? 2 : 1;
}

function Difference({ row: { edit, before, after, lines } }: { row: Row }) {
  if (lines) {
    return (
      <div class="lines">
        {lines.map((line, i) => (
          <div key={i} class={line.edit}>
            {line.edit === "gap" ? `⋯ ${line.text}` : `${SIGNS[line.edit] || " "} ${line.text}`}
          </div>
        ))}
      </div>
    );
  }
  if (edit === "same") return <Value shown={after} />;
  return (
    <>
      {before && (
        <del>
          <Value shown={before} isOpen={edit === "update"} />
        </del>
      )}
      {before && after && <span class="muted"> → </span>}
      {after && (
        <ins>
          <Value shown={after} isOpen={edit === "update"} />
        </ins>
      )}
    </>
  );
}

/** Attributes, or a difference between them. In a difference, what stays is shown on request. */
export function Values({ rows, isDifference = false }: { rows: readonly Row[]; isDifference?: boolean }) {
  const [showsAll, showAll] = useState(!isDifference);
  const changed = rows.filter(({ edit }) => edit !== "same");
  const unchanged = rows.length - changed.length;
  return (
    <>
      <table class="values">
        <tbody>
          {(showsAll ? rows : changed)
            .toSorted((a, b) => weightOf(a) - weightOf(b))
            .map((row, i, sorted) => (
              <tr key={i} class={row.after?.kind === "unknown" ? `${row.edit} undecided` : row.edit}>
                {isDifference && <td class="gutter">{SIGNS[row.edit]}</td>}
                <th scope="row">
                  {row.path}
                  {row.element && row.element !== sorted[i - 1]?.element && (
                    <p class="muted">{row.element}</p>
                  )}
                </th>
                <td>
                  <Difference row={row} />{" "}
                  {row.forcesReplacement && <Badge tone="bad">forces replacement</Badge>}{" "}
                  {row.note && <Badge tone="quiet">{row.note}</Badge>}{" "}
                  {row.isCut && <a href={amended({ whole: 1 })}>Show whole</a>}
                </td>
              </tr>
            ))}
        </tbody>
      </table>
      {isDifference && unchanged > 0 && (
        <button class="footnote" aria-expanded={showsAll} onClick={() => showAll(!showsAll)}>
          {showsAll ? "Hide" : "Show"} {counted(unchanged, "unchanged attribute")}
        </button>
      )}
    </>
  );
}
