import { Flags, type Command } from "@oclif/core";
import {
  applyPlan,
  CutShort,
  hasVisibleChanges,
  inMemory,
  oneLine,
  outputsAfterApply,
  Overtaken,
  partOfPlan,
  planForApply,
  PravoError,
  prepareToApply,
  requireNoNewLoss,
  requireSomeFound,
  requireUpToDate,
  reviewPlan,
  undoingDocuments,
  type ApplyOptions,
  type Plan,
  type PlanOptions,
  type SavedPlan,
  type Workspace,
} from "../kernel/host.ts";
import { BaseCommand } from "./base-command.ts";
import { json, lockTimeout, only, parallelism, refresh, reveal, targets, whole } from "./flags.ts";
import { warnIfStateIsNew } from "./new-state.ts";
import { briefOutputLines, outputsDocument } from "./render/outputs.ts";
import { planLines } from "./render/plan.ts";
import { workspaceFlag } from "./render/stored-plans.ts";
import { countsOf } from "./render/tally.ts";
import { warnOfIdleAllowances } from "./strays.ts";
import { confirm } from "./terminal/confirm.ts";
import { toned } from "./terminal/screen.ts";

export const applyingFlags = {
  "auto-approve": Flags.boolean({ summary: "Do not ask for confirmation" }),
  ...targets,
  ...only,
  ...refresh,
  ...parallelism,
  ...lockTimeout,
  ...json,
  ...reveal,
  ...whole,
};

/** What `apply` and `destroy` share. */
export abstract class ApplyingCommand<T extends typeof Command> extends BaseCommand<T> {
  protected async planAndApply(
    workspace: Workspace,
    asked: PlanOptions & ApplyOptions & { approved: boolean; allowRevert?: boolean },
  ): Promise<void> {
    await prepareToApply(workspace, asked);
    let first: Plan | undefined;
    for (;;) {
      const { plan, graph } = await planForApply(workspace, asked);
      const part = asked.only && (await partOfPlan(workspace, plan, asked.only));
      const options = { ...asked, only: part?.only };
      await warnIfStateIsNew(workspace, plan);
      const { warnings, denials, approvals } = await reviewPlan(workspace, plan, { toApplyNow: true });
      this.print([...planLines(part?.shown ?? plan, warnings, this.reveal, part?.left), ""]);
      const shown = [...plan.warnings, ...warnings];
      this.progress.markShown(shown);
      this.ifFailed({ warnings: shown.map(oneLine), undoes: undoingDocuments(plan), approvals });
      warnOfIdleAllowances(workspace, plan, asked.allowCreate);
      if (denials.length > 0) throw new PravoError("refused", denials);
      if (first) requireNoNewLoss(first, plan, options.only);
      first ??= plan;
      if (options.approved && !options.allowRevert) requireUpToDate(plan, options.only);
      if (options.approved) requireSomeFound(plan, options);

      if (!options.approved && hasVisibleChanges(part?.shown ?? plan)) {
        const place = workspaceFlag(plan) && ` in the workspace ${plan.inputs.workspace ?? ""}`;
        const scope = place + (asked.only ? ` (only ${asked.only.join(", ")})` : "");
        const question = plan.destroy
          ? `Destroy these resources${scope}? This cannot be undone.`
          : `Apply these changes${scope}?`;
        await confirm(this.screen, question, workspace.options.signal);
      }
      try {
        await this.apply(workspace, inMemory(plan), { ...options, justMade: true, graph });
        return;
      } catch (error) {
        if (!(error instanceof Overtaken && error.hasWaited)) throw error;
        this.print(["The run that held the claim has changed the state. Planning again.", ""]);
      }
    }
  }

  protected async apply(workspace: Workspace, saved: SavedPlan, options: ApplyOptions): Promise<void> {
    const { plan } = saved;
    warnOfIdleAllowances(workspace, plan, options.allowCreate);
    const verb = plan.destroy ? "Destroy" : "Apply";
    const { txn, applied, left } = await applyPlan(workspace, saved, options).catch((error: unknown) => {
      if (error instanceof CutShort) {
        const { txn, applied, left } = error.result;
        const closing = toned("red", closingLine(`${verb} stopped.`, countsOf(applied, left), txn));
        this.print([""]);
        this.ifFailed({ txn, summary: applied, remaining: left }, ["", closing]);
      }
      throw error;
    });
    const outputs = await outputsAfterApply(workspace);
    const { add, change, destroy, forget = 0 } = applied;

    this.answer(
      () => ({
        txn: txn ?? null,
        summary: applied,
        remaining: left,
        deferred: plan.deferred.length,
        outputs: outputsDocument(outputs, this.reveal),
      }),
      () => [
        ...(add + change + destroy + forget > 0 ? [""] : []),
        ...(left > 0 ? [`Changes of the plan that are not applied yet: ${left}.`] : []),
        ...(plan.deferred.length > 0
          ? ['Part of the spec was deferred. Run "pravo plan" again to take it up.']
          : []),
        ...(plan.leftOut?.length
          ? ['The plan was partial. Run "pravo plan" to see what else would change.']
          : []),
        toned("green", closingLine(`${verb} complete!`, countsOf(applied), txn)),
        ...(outputs.size > 0
          ? [
              "",
              toned("bold", "Outputs:"),
              ...briefOutputLines(outputs, this.reveal).map((line) => `  ${line}`),
            ]
          : []),
      ],
    );
  }
}

function closingLine(outcome: string, counts: string, txn?: string): string {
  return `${outcome} Resources: ${counts}.${txn ? ` [txn ${txn}]` : ""}`;
}
