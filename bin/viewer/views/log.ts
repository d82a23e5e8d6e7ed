import { listSome } from "../../../kernel/host.ts";
import { historyDocument, type History, type HistoryDocument } from "../../history.ts";
import type { Page, Transaction } from "../documents.ts";
import type { StateView } from "../state-view.ts";
import { isInterruption } from "./notices.ts";
import { pageOf } from "./paging.ts";

const TRANSACTIONS_PER_PAGE = 25;
const CHANGES_NAMED = 8;

export interface Chronicle {
  /** Oldest first. */
  readonly histories: readonly History[];
  /** The transactions whose claims were in force while the log was read. */
  readonly running: ReadonlySet<string>;
}

/** Newest first. */
export function log(chronicle: Chronicle, stateView: StateView, query: URLSearchParams): Page<Transaction> {
  const plan = query.get("plan");
  const histories = chronicle.histories.filter(({ begin }) => !plan || begin.plan === plan);
  return pageOf(histories.toReversed(), query.get("page"), TRANSACTIONS_PER_PAGE, (history) =>
    transactionOf(history, chronicle, stateView, query),
  );
}

/** Of the transaction that `txn` names in the query, every change is listed. */
export function transactionOf(
  history: History,
  { running }: Chronicle,
  { redact, plans }: StateView,
  query: URLSearchParams,
): Transaction {
  const told = historyDocument(history);
  const { txn, actor, signer, plan, began, approvers, commit, author, reason, command } = told;
  // What failed must not be among those that are left out.
  const changes = told.changes.toSorted((a, b) => urgencyOf(b) - urgencyOf(a));
  const named = txn === query.get("txn") ? changes : changes.slice(0, CHANGES_NAMED);
  return {
    txn,
    actor,
    signer,
    plan: plan === null ? null : { id: plan, isStored: plans.some(({ id }) => id === plan) },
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
