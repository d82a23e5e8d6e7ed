import { accountOf, changeOf, outcomeOf, type PagedRevision } from "../revisions.ts";
import { toned, type Line } from "../terminal/screen.ts";
import { resourceLines, type Sign } from "./diff.ts";
import { accountLines } from "./log.ts";
import type { Style } from "./values.ts";

const CREATED: Sign = { symbol: "+", tone: "green" };
const UPDATED: Sign = { symbol: "~", tone: "yellow" };
const REPLACED: Sign = { symbol: "-/+", tone: "red" };
const REMOVED: Sign = { symbol: "-", tone: "red" };

export function revisionLines(revision: PagedRevision, style: Style): Line[] {
  const { address, changed } = revision;
  const account = accountOf(revision);
  const number = revision.revision > 0 ? `, revision ${revision.revision}` : "";
  return [
    toned("bold", `${address}${number}: ${outcomeOf(revision)}`),
    `  ${changed.time}  ${account.actor}  [txn ${changed.txn}]${account.plan ? `  ${account.plan}` : ""}`,
    ...accountLines(account),
    ...changeLines(revision, style),
  ];
}

function changeLines(revision: PagedRevision, style: Style): Line[] {
  const { address, outcome, before, resource } = revision;
  const { difference, note } = changeOf(revision);
  if (!difference) return note ? [toned("dim", `  // ${note}`)] : [];
  const sign = !before ? CREATED : !resource ? REMOVED : outcome === "replaced" ? REPLACED : UPDATED;
  return resourceLines(style.notation.head(address), difference, style, sign);
}
