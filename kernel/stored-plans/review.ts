import { distinct, messageOf } from "../model/diagnostics.ts";
import { mutates } from "../model/plan/change.ts";
import type { Plan } from "../model/plan/plan.ts";
import type { Verdict } from "../ports/hooks.ts";
import { raiseConflict } from "../run/claiming.ts";
import { providersNamed } from "../run/providers/leftovers.ts";
import type { Workspace } from "../run/workspace.ts";
import type { ApprovalStatus } from "../verdict/requirements.ts";
import { Gate } from "../verdict/gate.ts";
import { inputChanges } from "../verdict/inputs.ts";
import { writesOf } from "../verdict/outline.ts";
import type { SavedPlan } from "../verdict/saved-plan.ts";
import { isOpen } from "../verdict/status.ts";
import { callerOf } from "./labels.ts";
import { judgePlans, readMetas } from "./listing.ts";

export interface Review extends Verdict {
  readonly approvals: ApprovalStatus;
}

/** What the hooks say of a new plan: of applying it, and of each open stored plan that it overlaps. */
export async function reviewPlan(
  workspace: Workspace,
  plan: Plan,
  { toApplyNow = false, label, for: name }: { toApplyNow?: boolean; label?: string; for?: string } = {},
): Promise<Review> {
  const asStored = name === undefined ? plan : { ...plan, for: { name } };
  const { lacking, approvals, ...verdict } = await new Gate(workspace, asStored).judge();
  // A plan that is kept can gather its approvals later.
  const verdicts: Verdict[] = [
    verdict,
    toApplyNow ? { warnings: [], denials: lacking } : { warnings: lacking, denials: [] },
    ...(await overlaps(workspace, plan, label)),
  ];
  return { ...redacted(workspace, verdicts), approvals };
}

/** The plans that `label` is about to supersede are not in the way. */
async function overlaps(workspace: Workspace, plan: Plan, label?: string): Promise<Verdict[]> {
  const changed = new Set(plan.changes.filter(mutates).flatMap(writesOf));
  if (changed.size === 0) return [];
  const isOwn = await callerOf(workspace);
  const suspects = (await readMetas(workspace))
    .filter((meta) => label === undefined || meta.label !== label || !isOwn(meta))
    .filter(({ steps }) => steps.some(({ address }) => changed.has(address)));

  const verdicts: Verdict[] = [];
  for (const { meta, judgement } of await judgePlans(workspace, suspects)) {
    const addrs = judgement.applicable.filter((address) => changed.has(address)).sort();
    if (!isOpen(judgement.status) || addrs.length === 0) continue;
    const { actor, id: planId, created: since } = meta;
    verdicts.push(await raiseConflict(workspace, { kind: "overlap", addrs, actor, planId, since }));
  }
  return verdicts;
}

export interface Preview extends Verdict {
  /** How this checkout differs from the one that the plan was made in. */
  readonly obstacles: readonly string[];
  /** Absent if the checkout does not load, so that its policies cannot be asked. */
  readonly approvals?: ApprovalStatus;
}

/** What an apply from this checkout would be told. */
export async function previewPlan(workspace: Workspace, saved: SavedPlan): Promise<Preview> {
  const { plan } = saved;
  let preview: Omit<Preview, "obstacles"> = { warnings: [], denials: [] };
  try {
    const pinned = workspace.pinnedTo(plan.inputs);
    const { approvals, ...verdict } = await new Gate(pinned, plan, { saved }).judge();
    preview = { ...redacted(workspace, [verdict]), approvals };
    await pinned.packages(providersNamed(plan.inputs.providers));
    return { ...preview, obstacles: inputChanges(plan.inputs, await pinned.inputs()) };
  } catch (error) {
    return { ...preview, obstacles: [`in this checkout, ${workspace.redactor.text(messageOf(error))}`] };
  }
}

function redacted({ redactor }: Workspace, verdicts: readonly Verdict[]): Verdict {
  const all = (kind: keyof Verdict) =>
    distinct(verdicts.flatMap((verdict) => verdict[kind])).map((said) => redactor.diagnostic(said));
  return { warnings: all("warnings"), denials: all("denials") };
}
