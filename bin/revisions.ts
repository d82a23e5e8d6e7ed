import {
  formatPath,
  latestAttributes,
  listSome,
  mask,
  replaceAt,
  startsWith,
  type Address,
  type HistoryPage,
  type Marked,
  type Path,
} from "../kernel/host.ts";
import { diff, type Diff } from "./diffs/diff.ts";
import { historyDocument } from "./history.ts";

export type PagedRevision = HistoryPage["revisions"][number];

/** The attributes on each side of a change. Null is no resource, and undefined one that is not kept. */
function sidesOfRevision({ before, resource }: PagedRevision) {
  // What is secret on one side is hidden on both.
  const sensitive = [...(before?.sensitive ?? []), ...(resource?.sensitive ?? [])];
  const side = (value: Marked["value"]): Marked => ({ value: mask({ value, sensitive }), sensitive });
  return { before: before && side(latestAttributes(before)), after: resource && side(resource.attributes) };
}

/** What became of the resource, and where it came from. */
export function outcomeOf({ outcome, from }: PagedRevision): string {
  return from !== undefined && !outcome.startsWith("moved from")
    ? `moved from ${from}, and ${outcome}`
    : outcome;
}

/** What a revision changed, or a note on why that cannot be shown. Neither, if it had no values to change. */
export function changeOf(revision: PagedRevision): { difference?: Diff; note?: string } {
  const { outcome, paths } = revision;
  const { before, after } = sidesOfRevision(revision);
  if (outcome.startsWith("moved to") || (before === null && after === null)) return {};
  if (before && after !== null && paths?.length === 0) return { note: "no attribute changed" };
  if (before === undefined || after === undefined) {
    const changed = before && paths?.length ? `it changed ${listSome(paths.map(formatPath))}; ` : "";
    return { note: `${changed}the values ${after ? "before it " : ""}are not kept` };
  }
  return { difference: diff(before ?? undefined, after ? withRotations(after, paths ?? []) : undefined) };
}

/** Both sides have a mask in place of each secret, so one that changed needs another to show as a change. */
function withRotations({ value, sensitive }: Marked, changed: readonly Path[]): Marked {
  const rotated = sensitive.filter((secret) => changed.some((path) => startsWith(path, secret)));
  return { value: replaceAt(value, rotated, (part) => (part === null ? null : "another")), sensitive };
}

/** The log has the rest, unless it is damaged. */
export function accountOf({ begin, changed }: PagedRevision) {
  const entry = begin ?? { ...changed, kind: "begin" as const, sequence: 0, previous: null };
  return historyDocument({ begin: entry, signer: begin?.signer, ends: [] });
}

// What `history --json` prints. Fields may be added, and never changed or removed.

export function pageDocument(addr: Address, { revisions, next }: HistoryPage) {
  return {
    addr,
    revisions: revisions.map(revisionDocument),
    next: next ? { addr: next.address, before: next.before } : null,
  };
}

function revisionDocument(revision: PagedRevision) {
  const { before, after } = sidesOfRevision(revision);
  const { txn, actor, signer, reason, command, commit, dirty, plan, author, approvers, approvals } =
    accountOf(revision);
  return {
    addr: revision.address,
    type: (revision.resource ?? revision.before)?.type ?? null,
    revision: revision.revision,
    outcome: revision.outcome,
    from: revision.from ?? null,
    time: revision.changed.time,
    ...{ txn, actor, signer, reason, command, commit, dirty, plan, author, approvers, approvals },
    before: before?.value ?? null,
    after: after?.value ?? null,
    kept: { before: before !== undefined, after: after !== undefined },
    changed: before && after !== null ? (revision.paths?.map(formatPath).sort() ?? null) : null,
    sensitive: [...new Set((before ?? after)?.sensitive.map(formatPath))],
  };
}
