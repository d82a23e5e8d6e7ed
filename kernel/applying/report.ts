import type { Address } from "../model/address.ts";
import { messageOf } from "../model/diagnostics.ts";
import { mutates, tally } from "../model/plan/change.ts";
import { planDocument, visibleChanges } from "../model/plan/documents.ts";
import { markedOf } from "../model/record.ts";
import { mask } from "../model/secrets/redactor.ts";
import { timestamp, type Timestamp } from "../model/time.ts";
import type { ChangeResult, ObserverSubjects } from "../ports/observers.ts";
import { MASKED, observe } from "../run/observers.ts";
import type { Workspace } from "../run/workspace.ts";
import type { Transaction } from "../state/transaction.ts";
import type { Step } from "../verdict/outline.ts";
import type { SavedPlan } from "../verdict/saved-plan.ts";
import { CutShort, type ApplyResult } from "./running.ts";

/** An apply whose transaction is in the log. */
export interface Begun {
  readonly saved: SavedPlan;
  readonly transaction: Transaction;
  readonly time: Timestamp;
  readonly approvers: readonly string[];
  /** The steps that it set out to take, and all that the plan had left. */
  readonly steps: readonly Step[];
  readonly remaining: readonly Step[];
}

type Ending = { readonly result: ApplyResult } | { readonly error: unknown };

/** Tells `afterApply`. It comes once the transaction is closed, and its claim released. */
export function reportApply(workspace: Workspace, begun: Begun, ending: Ending): void {
  const subject = () => reportOf(workspace, begun, ending);
  observe(
    workspace,
    workspace.run.host.hooks.afterApply,
    subject,
    ({ transaction }) => `txn ${transaction.id}`,
  );
}

async function reportOf(
  workspace: Workspace,
  begun: Begun,
  ending: Ending,
): Promise<ObserverSubjects["afterApply"]> {
  const { saved, transaction, time: began, approvers, remaining } = begun;
  const [ended, { errors = [] }] = [timestamp(workspace.now()), transaction.conclusion];
  const result = "result" in ending ? ending.result : resultIn(ending.error);
  const results = resultsOf(workspace, begun);
  const changed = new Set(results.map(({ addr }) => addr));
  const general = errors.filter(({ address }) => address === null || !changed.has(address));
  // An error outside the changes themselves is in no conclusion.
  const untold = "error" in ending && errors.length === 0 ? [messageOf(ending.error)] : [];
  const { actor, reason = null, command } = await workspace.author();
  return {
    transaction: {
      id: transaction.id,
      status: "result" in ending ? "succeeded" : workspace.interrupted ? "interrupted" : "failed",
      actor,
      reason,
      command,
      planId: saved.id ?? null,
      approvers,
      began,
      ended,
      summary: transaction.conclusion.summary ?? tally([]),
      remaining: result?.left ?? remaining.filter(mutates).length,
      errors: [
        ...general.map(({ address, text }) => (address === null ? text : `${address}: ${text}`)),
        ...untold.map((text) => workspace.redactor.text(text)),
      ],
    },
    plan: planDocument(saved.plan, MASKED),
    results,
  };
}

const resultIn = (error: unknown) => (error instanceof CutShort ? error.result : undefined);

function resultsOf({ redactor }: Workspace, { saved, transaction, steps }: Begun): ChangeResult[] {
  const { summary, errors = [], unfinished = [] } = transaction.conclusion;
  const [taken, missed] = [new Set(steps.map(({ address }) => address)), new Set(unfinished)];
  const texts = new Map<Address | null, string>();
  for (const { address, text } of errors)
    texts.set(address, texts.has(address) ? `${texts.get(address)}\n${text}` : text);

  const changes = visibleChanges(saved.plan).filter(
    ({ address, action }) => action !== "read" && taken.has(address),
  );
  return changes.map(({ address, type, action }): ChangeResult => {
    const { resource, revision, intent, interrupted = [] } = transaction.record(address);
    const error = texts.get(address) ?? null;
    const isInDoubt = [intent, ...interrupted].some((call) => call?.txn === transaction.id);
    const isDone = summary !== undefined && !missed.has(address);
    return {
      addr: address,
      type,
      action,
      status: isInDoubt ? "unknown" : error !== null ? "failed" : isDone ? "done" : "unfinished",
      error,
      revision,
      after: resource && mask(redactor.markEchoes(markedOf(resource))),
    };
  });
}
