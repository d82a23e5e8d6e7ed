import type { Command } from "@oclif/core";
import { isOpen, judgeStoredPlan, openStoredPlan, planDocument, previewPlan } from "../kernel/index.ts";
import type {
  Diagnostic,
  ListedPlan,
  Plan,
  StoredPlan,
  StoredPlanDocument,
  Verdict,
  Workspace,
} from "../kernel/index.ts";
import { describePlan } from "../plugins/approvals/index.ts";
import { BaseCommand } from "./base-command.ts";
import { planLines } from "./render/plan.ts";
import { storedHeader } from "./render/stored-plans.ts";
import type { Line } from "./terminal/screen.ts";

/** A stored plan, as the state and this checkout see it now. */
interface Examined extends Verdict {
  readonly summary: StoredPlanDocument;
  readonly plan: Plan;
}

/** What `show`, `plan show` and `plan approve` share. */
export abstract class ShowingCommand<T extends typeof Command> extends BaseCommand<T> {
  protected showStored(typed: string): Promise<void> {
    return this.inRoot(async (workspace) => {
      const stored = await openStoredPlan(workspace, typed);
      const examined = await examine(workspace, stored, await judgeStoredPlan(workspace, stored));
      const { summary, plan } = examined;
      const warnings = [...plan.warnings, ...warningsOf(examined)];
      this.answer(
        () => ({ ...summary, ...planDocument({ ...plan, warnings }, this.reveal) }),
        () => this.storedLines(examined, workspace.now()),
      );
    });
  }

  protected storedLines(examined: Examined, now: number): Line[] {
    const { summary, plan } = examined;
    return [...storedHeader(summary, now), "", ...planLines(plan, warningsOf(examined), this.reveal)];
  }
}

export async function examine(
  workspace: Workspace,
  stored: StoredPlan,
  listed: ListedPlan,
): Promise<Examined> {
  const summary = await describePlan(workspace, listed);
  const preview = isOpen(summary.status) ? await previewPlan(workspace, stored) : undefined;
  const obstacles = (preview?.obstacles ?? summary.conflicts).map((obstacle) => ({
    summary: `this plan can no longer be applied: ${obstacle}`,
  }));
  return {
    summary: { ...summary, approvals: preview?.approvals ?? summary.approvals },
    plan: stored.plan,
    warnings: [...(preview?.warnings ?? []), ...obstacles],
    denials: preview?.denials ?? [],
  };
}

/** Showing a plan refuses nothing, so what an apply would be denied for is a warning here. */
function warningsOf({ warnings, denials }: Verdict): Diagnostic[] {
  return [...warnings, ...denials];
}
