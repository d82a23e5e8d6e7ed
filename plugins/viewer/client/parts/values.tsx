import { useState } from "preact/hooks";
import type { Edit, Row, Shown } from "../../documents.ts";
import { counted, legible } from "../words.ts";
import { Badge } from "./marks.tsx";

const SIGNS: Record<Edit, string> = { add: "+", remove: "−", update: "~", same: "" };

function Value({ shown }: { shown: Shown | null }) {
  if (!shown) return null;
  const isQuoted = shown.kind === "string" && !shown.text.includes("\n");
  return <span class={`value ${shown.kind}`}>{legible(isQuoted ? `"${shown.text}"` : shown.text)}</span>;
}

function Difference({ row: { edit, before, after, lines } }: { row: Row }) {
  if (lines) {
    return (
      <div class="lines">
        {lines.map((line, i) => (
          <div key={i} class={line.edit}>
            {`${SIGNS[line.edit] || " "} ${legible(line.text)}`}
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
          <Value shown={before} />
        </del>
      )}
      {before && after && <span class="muted"> → </span>}
      {after && (
        <ins>
          <Value shown={after} />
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
          {(showsAll ? rows : changed).map((row, i) => (
            <tr key={i} class={row.edit}>
              {isDifference && <td class="gutter">{SIGNS[row.edit]}</td>}
              <th scope="row">{legible(row.path)}</th>
              <td>
                <Difference row={row} />{" "}
                {row.forcesReplacement && <Badge tone="bad">forces replacement</Badge>}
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
