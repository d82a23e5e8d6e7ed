import type { Command } from "@oclif/core";
import {
  isOpen,
  judgeStoredPlan,
  oneLine,
  openStoredPlan,
  otherInputs,
  planDocument,
  previewPlan,
  undoingDocuments,
  type ListedPlan,
  type StoredPlan,
  type StoredPlanDocument,
  type Workspace,
} from "../kernel/host.ts";
import { describePlan } from "../plugins/approvals/commands.ts";
import { BaseCommand } from "./base-command.ts";
import { planMarkdown, type PlanReport } from "./render/markdown/plan.ts";
import { planLines } from "./render/plan.ts";
import { inputLines, storedHeader, workspaceFlag } from "./render/stored-plans.ts";
import type { Line } from "./terminal/screen.ts";

interface Form {
  readonly markdown?: boolean;
  readonly chdir?: string;
}

/** A plan that was kept, and what there is to say of it now. */
interface Kept extends PlanReport {
  readonly summary?: StoredPlanDocument;
}

/** What `show`, `plan show` and `plan approve` share. */
export abstract class ShowingCommand<T extends typeof Command> extends BaseCommand<T> {
  protected show(kept: Kept, form: Form): void {
    this.answer(
      () => ({
        ...kept.summary,
        ...planDocument(withVerdict(kept), this.reveal),
        other_inputs: otherInputs(kept.plan, this.reveal),
        undoes: undoingDocuments(kept.plan),
        denials: (kept.denials ?? []).map(oneLine),
      }),
      () =>
        form.markdown
          ? planMarkdown({ ...kept, about: this.#about(kept), root: form.chdir }, this.reveal)
          : this.linesOf(kept),
    );
  }

  protected linesOf(kept: Kept): Line[] {
    return [...this.#about(kept), "", ...planLines(withVerdict(kept), [], this.reveal)];
  }

  #about({ about = [], plan }: Kept): Line[] {
    return [...about, ...inputLines(plan, this.reveal)];
  }
}

/** Showing a plan refuses nothing, so what an apply would be denied for is one more warning. */
function withVerdict({ plan, warnings = [], denials = [] }: Kept) {
  return { ...plan, warnings: [...plan.warnings, ...warnings, ...denials] };
}

export async function examineStored(workspace: Workspace, typed: string): Promise<Kept> {
  const stored = await openStoredPlan(workspace, typed);
  return examine(workspace, stored, await judgeStoredPlan(workspace, stored));
}

/** A stored plan, as the state and this checkout see it now. */
export async function examine(workspace: Workspace, stored: StoredPlan, listed: ListedPlan): Promise<Kept> {
  const described = await describePlan(workspace, listed);
  const preview = isOpen(described.status) ? await previewPlan(workspace, stored) : undefined;
  const summary = { ...described, approvals: preview?.approvals ?? described.approvals };
  const obstacles = (preview?.obstacles ?? summary.conflicts).map((obstacle) => ({
    summary: `this plan can no longer be applied: ${obstacle}`,
  }));
  return {
    plan: stored.plan,
    summary,
    about: storedHeader(summary, workspace.now(), workspaceFlag(stored.plan)),
    warnings: [...(preview?.warnings ?? []), ...obstacles],
    denials: preview?.denials,
    isRejected: summary.status === "rejected",
    missingApprovals: summary.approvals.missing,
  };
}
