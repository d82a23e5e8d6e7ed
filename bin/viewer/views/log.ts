import { listSome, type Act } from "../../../kernel/host.ts";
import { actDocument, historyDocument, type History, type HistoryDocument } from "../../history.ts";
import type { LogEntry, Page, Transaction } from "../documents.ts";
import type { StateView } from "../state-view.ts";
import { isInterruption } from "./notices.ts";
import { pageOf } from "./paging.ts";

const ENTRIES_PER_PAGE = 25;
const CHANGES_NAMED = 8;

export interface Chronicle {
  /** Oldest first. */
  readonly histories: readonly History[];
  /** The transactions whose claims were in force while the log was read. */
  readonly running: ReadonlySet<string>;
}

/** Newest first. */
export function log(
  chronicle: Chronicle & { readonly acts: readonly Act[] },
  stateView: StateView,
  query: URLSearchParams,
): Page<LogEntry> {
  const wanted = query.get("plan");
  const entries = inOrder(chronicle.histories, chronicle.acts).filter(
    (entry) => !wanted || ("begin" in entry ? entry.begin : entry).plan === wanted,
  );
  return pageOf(entries.reverse(), query.get("page"), ENTRIES_PER_PAGE, (entry) =>
    "begin" in entry ? transactionOf(entry, chronicle, stateView, query) : actOf(entry, stateView),
  );
}

/** Each of the two keeps the order in which it was written, whatever the clocks said. */
function inOrder(histories: readonly History[], acts: readonly Act[]): (History | Act)[] {
  const later = [...acts];
  const merged = histories.flatMap((history) => {
    const until = later.findIndex(({ time }) => time > history.begin.time);
    return [...later.splice(0, until < 0 ? later.length : until), history];
  });
  return [...merged, ...later];
}

function actOf(act: Act, stateView: StateView): LogEntry {
  const { time, actor, key, action, member, policy, plugin, plan, reason } = actDocument(act);
  const groups = member?.groups?.length ? ` in ${member.groups.join(", ")}` : "";
  return {
    time,
    actor,
    action,
    subject: member ? `${member.name}, ${member.role}${groups}` : (policy?.name ?? plugin),
    plan: planOf(plan, stateView),
    reason: reason && stateView.redact(reason),
    isSigned: key !== null,
  };
}

function planOf(id: string | null, { plans }: StateView): Transaction["plan"] {
  return id === null ? null : { id, isStored: plans.some((plan) => plan.id === id) };
}

/** Of the transaction that `txn` names in the query, every change is listed. */
export function transactionOf(
  history: History,
  { running }: Chronicle,
  stateView: StateView,
  query: URLSearchParams,
): Transaction {
  const { redact } = stateView;
  const told = historyDocument(history);
  const { txn, actor, signer, plan, began, approvers, commit, author, reason, command } = told;
  // What failed must not be among those that are left out.
  const changes = told.changes.toSorted((a, b) => urgencyOf(b) - urgencyOf(a));
  const named = txn === query.get("txn") ? changes : changes.slice(0, CHANGES_NAMED);
  return {
    txn,
    actor,
    signer,
    plan: planOf(plan, stateView),
    began,
    fate: fateOf(told, running),
    approvers,
    commit,
    author: plan && author ? { name: author.name, reason: author.reason && redact(author.reason) } : null,
    reason: reason && redact(reason),
    command: command && redact(command),
    changes: named.map((change) => ({ ...change, error: change.error && redact(change.error) })),
    more: changes.length - named.length,
    unaccounted: told.ended ? null : listSome(told.addresses, CHANGES_NAMED),
    remaining: told.remaining,
    errors: told.errors.filter((error) => !isInterruption(error)).map(redact),
    notes: told.notes.map(redact),
  };
}

const urgencyOf = ({ error, outcome }: HistoryDocument["changes"][number]) =>
  error === null ? Number(outcome === "not started" || outcome === "interrupted") : 2;

function fateOf(told: HistoryDocument, running: ReadonlySet<string>): Transaction["fate"] {
  if (!told.ended) return running.has(told.txn) ? "running" : "interrupted";
  if (told.failed) return told.errors.some(isInterruption) ? "interrupted" : "failed";
  // An apply sums itself up, unless it is ended by whoever breaks its claim.
  return told.author && !told.summary ? "interrupted" : "finished";
}
