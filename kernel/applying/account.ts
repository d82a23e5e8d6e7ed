import type { Address } from "../model/address.ts";
import { messageOf, PravoError } from "../model/diagnostics.ts";
import { FormatError, shaped } from "../model/format.ts";
import type { Tally } from "../model/plan/change.ts";
import type { Value } from "../model/value.ts";
import { specHashOf } from "../planning/undoing/declarations.ts";
import { checkoutOf, memoryOf } from "../run/checkout/opening.ts";
import type { Workspace } from "../run/workspace.ts";
import { ACCOUNT, type Account, type Conclusion } from "../state/account.ts";
import type { Snapshot } from "../state/snapshot.ts";
import type { Ruling } from "../verdict/gate.ts";
import { unusablePlan } from "../verdict/plan-file.ts";
import type { SavedPlan } from "../verdict/saved-plan.ts";

const LONGEST_ERROR = 2000;

const unlessEmpty = <T>(items: readonly T[]) => (items.length > 0 ? items : undefined);

/** What the log says of an apply that may write these addresses. The folder notes that it has held this spec. */
export async function accountFor(
  workspace: Workspace,
  { plan, provenance }: SavedPlan,
  { approvals, consents }: Ruling,
  written: ReadonlySet<string>,
  snapshot: Snapshot,
): Promise<Account> {
  const { actor: name, authorKey: key, created: time, reason, command, label, commit } = plan;
  const author = {
    name,
    key,
    time,
    for: plan.for,
    reason,
    command,
    label,
    commit,
    digest: provenance?.digest,
  };
  const spec = specHashOf(plan.inputs);
  const account = {
    author,
    required: unlessEmpty(approvals.required),
    approvers: unlessEmpty(approvals.approvers),
    approvals: unlessEmpty(consents),
    spec,
    declarations: Object.fromEntries(
      Object.entries(plan.declarations ?? {}).filter(([at]) => written.has(at)),
    ),
  };
  // Whoever stored the plan wrote most of this, and a malformed part would leave the log unreadable.
  if (!shaped(ACCOUNT)(account as unknown as Value))
    throw unusablePlan("the plan", new FormatError("is damaged: what it says of its origin is malformed"));

  const checkout = await checkoutOf(workspace);
  const memory = checkout && (await memoryOf(workspace, checkout, snapshot));
  memory?.holdSpec(spec);
  await memory?.save();

  // The run that made the plan may have known fewer secrets.
  const { redactor } = workspace;
  return {
    ...account,
    author: { ...author, reason: reason && redactor.text(reason), command: redactor.text(command) },
  };
}

/** How an apply ended. The first errors are those of changes, whose addresses `culprits` has in the same order. */
export function conclusionOf(
  { redactor }: Workspace,
  summary: Tally,
  unfinished: readonly Address[],
  errors: readonly unknown[],
  culprits: readonly Address[],
): Conclusion {
  const told = errors.flatMap((error, i) => {
    const diagnostics = error instanceof PravoError ? error.diagnostics : [{ summary: messageOf(error) }];
    return diagnostics.map((diagnostic) => {
      const { address, summary, detail } = redactor.diagnostic(diagnostic);
      const text = [summary, detail].filter(Boolean).join("\n");
      return { address: culprits[i] ?? address ?? null, text: text.slice(0, LONGEST_ERROR) };
    });
  });
  return { summary, errors: unlessEmpty(told), unfinished: unlessEmpty(unfinished) };
}
