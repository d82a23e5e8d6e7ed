import { historyDocument, type History } from "../../history.ts";
import type { Page, Transaction } from "../documents.ts";
import type { StateView } from "../state-view.ts";
import { pageOf } from "./paging.ts";

const TRANSACTIONS_PER_PAGE = 25;
const CHANGES_NAMED = 8;

/** Newest first. Of the transaction that `txn` names, every change is listed. */
export function log(
  histories: readonly History[],
  { redact }: StateView,
  query: URLSearchParams,
): Page<Transaction> {
  return pageOf(histories.toReversed(), query.get("page"), TRANSACTIONS_PER_PAGE, (history) => {
    const { txn, actor, signer, plan, began, ended, approvers, commit, author, ...told } =
      historyDocument(history);
    const { reason, command, changes, notes, errors } = told;
    const named = txn === query.get("txn") ? changes : changes.slice(0, CHANGES_NAMED);
    return {
      txn,
      actor,
      signer,
      plan,
      began,
      ended,
      approvers,
      commit,
      author: plan && author ? { name: author.name, reason: author.reason && redact(author.reason) } : null,
      reason: reason && redact(reason),
      command: command && redact(command),
      changes: named.map((change) => ({ ...change, error: change.error && redact(change.error) })),
      more: changes.length - named.length,
      notes: [...notes, ...errors].map(redact),
    };
  });
}
