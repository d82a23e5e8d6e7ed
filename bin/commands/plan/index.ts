import { Flags } from "@oclif/core";
import {
  collectSomePlans,
  hasVisibleChanges,
  isWorthStoring,
  makePlan,
  oneLine,
  planDocument,
  PravoError,
  prepareToStore,
  reviewPlan,
  storePlan,
  undoingDocuments,
  withdrawLabel,
  Workspace,
  type Plan as MadePlan,
  type StoreOptions,
} from "../../../kernel/host.ts";
import { generateConfig, isHclRoot, type Generated } from "../../../plugins/terraform/index.ts";
import { BaseCommand } from "../../base-command.ts";
import {
  durationFlag,
  noWrite,
  parallelism,
  refresh,
  replace,
  reporting,
  targets,
  toAddresses,
  toTargets,
} from "../../flags.ts";
import { warnIfStateIsNew } from "../../new-state.ts";
import { writePlanFile } from "../../plan-files.ts";
import { generatedLines } from "../../render/generated.ts";
import { planMarkdown } from "../../render/markdown/plan.ts";
import { planLines } from "../../render/plan.ts";
import { howToApply, inputLines, justStored, notStored, workspaceFlag } from "../../render/stored-plans.ts";
import type { Line } from "../../terminal/screen.ts";

interface Kept {
  readonly id?: string;
  readonly lines: readonly Line[];
}

export default class Plan extends BaseCommand<typeof Plan> {
  static override summary = "Show what an apply would change, and optionally save or store that plan";
  static override examples = [
    { description: "See what would change", command: "pravo plan" },
    {
      description: "Store the plan for the team to approve",
      command: 'pravo plan --store --reason "Open port 443"',
    },
    {
      description: "Plan one module of another root, and save the plan",
      command: "pravo -C envs/prod plan --target module.app --out app.plan",
    },
  ];
  static override flags = {
    out: Flags.string({ helpValue: "FILE", summary: "Write the plan to a file" }),
    store: Flags.boolean({
      summary: "Store the plan in the state, for the team",
      exclusive: ["out", "no-write"],
    }),
    ttl: durationFlag({ summary: "How long the stored plan lasts (default: 7d)", dependsOn: ["store"] }),
    reserve: durationFlag({
      summary: "Keep other actors' applies off its resources this long",
      dependsOn: ["store"],
    }),
    label: Flags.string({
      helpValue: "LABEL",
      summary: "Name the stored plan, and supersede your earlier one of that name",
      dependsOn: ["store"],
    }),
    for: Flags.string({
      helpValue: "NAME",
      summary: "Store it for this person, member or not, who then cannot approve it either",
      dependsOn: ["store"],
    }),
    "generate-config-out": Flags.string({
      helpValue: "FILE",
      summary: "First write the declarations that imports lack to this new file",
      exclusive: ["destroy", "markdown"],
    }),
    destroy: Flags.boolean({ summary: "Plan to destroy everything", exclusive: ["replace"] }),
    full: Flags.boolean({ summary: "Plan every resource, the unchanged ones too" }),
    "detailed-exitcode": Flags.boolean({ summary: "Exit 2 if there are changes" }),
    ...refresh,
    ...replace,
    ...targets,
    ...noWrite,
    ...parallelism,
    ...reporting,
  };

  async run(): Promise<void> {
    const { flags } = this;

    const storing = { ttl: flags.ttl, reserveFor: flags.reserve, label: flags.label, for: flags.for };
    await this.inRoot(async (workspace) => {
      const options = {
        ...flags,
        replace: toAddresses(workspace, flags.replace),
        ...toTargets(workspace, flags),
        noWrite: flags["no-write"],
        fleeting: !flags.store && flags.out === undefined,
      };
      const generated = await this.#generate(workspace);
      if (flags.store) await prepareToStore(workspace, storing);
      const plan = await makePlan(workspace, options);
      await warnIfStateIsNew(workspace, plan);
      const { warnings, denials, approvals } = await reviewPlan(workspace, plan, storing);
      const { id, lines }: Kept =
        denials.length > 0
          ? { lines: [] }
          : await this.#keep(workspace, plan, { ...storing, required: approvals.required });

      const warned = { ...plan, warnings: [...plan.warnings, ...warnings] };
      const gap = lines.length > 0 && warned.warnings.length === 0 ? [""] : [];
      this.answer(
        () => ({
          ...planDocument(warned, this.reveal),
          undoes: undoingDocuments(plan),
          id,
          generated,
          approvals,
          denials: denials.map(oneLine),
        }),
        () =>
          flags.markdown
            ? planMarkdown(
                {
                  plan: warned,
                  root: flags.chdir,
                  about: [...lines, ...(isHclRoot(workspace) ? inputLines(plan, this.reveal) : [])],
                  denials,
                  missingApprovals: approvals.missing,
                },
                this.reveal,
              )
            : [...planLines(warned, [], this.reveal), ...gap, ...lines],
      );
      if (denials.length > 0) throw new PravoError("refused", denials);
      if (flags["detailed-exitcode"] && hasVisibleChanges(plan)) process.exitCode = 2;
    });
  }

  /** It opens the spec for itself, since the plan is to read the file that it writes. */
  async #generate({ run }: Workspace): Promise<Generated | undefined> {
    const name = this.flags["generate-config-out"];
    if (name === undefined) return undefined;
    const generated = await generateConfig(new Workspace(run), { name, path: this.pathOf(name) });
    this.print(generatedLines(name, generated));
    return generated;
  }

  async #keep(workspace: Workspace, plan: MadePlan, storing: StoreOptions): Promise<Kept> {
    const { out, store } = this.flags;
    if (out !== undefined) {
      await writePlanFile(workspace, out, this.pathOf(out), plan);
      return { lines: howToApply(`Saved the plan to ${out}.`, out) };
    }
    if (!store) return { lines: [] };
    if (!isWorthStoring(plan, storing))
      return { lines: notStored(await withdrawLabel(workspace, storing.label)) };

    const stored = await storePlan(workspace, plan, storing);
    await collectSomePlans(workspace);
    return { id: stored.id, lines: justStored(stored, storing, workspaceFlag(plan)) };
  }
}
