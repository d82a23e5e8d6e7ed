import { Args, Flags } from "@oclif/core";
import { openLabelledPlan, PravoError, type SavedPlan, type Workspace } from "../../kernel/host.ts";
import { ApplyingCommand, applyingFlags } from "../applying-command.ts";
import { allowCreate, replace, toAddresses, toTargets } from "../flags.ts";
import { openPlan } from "../plan-files.ts";

export default class Apply extends ApplyingCommand<typeof Apply> {
  static override summary = "Plan and apply, or apply a saved or stored plan";
  static override examples = [
    {
      description: "Plan, confirm and apply, with a reason for the log",
      command: 'pravo apply --reason "Open port 443"',
    },
    { description: "Apply a stored plan", command: "pravo apply plan-3f9a1c" },
    {
      description: "Apply in a pipeline, and wait for resources that are claimed",
      command: "pravo apply --auto-approve --lock-timeout 5m",
    },
  ];
  static override args = { plan: Args.string({ description: "A plan file, or the id of a stored plan" }) };
  static override flags = {
    label: Flags.string({ helpValue: "LABEL", summary: "Apply the stored plan with this label" }),
    replan: Flags.boolean({
      summary: "If the spec has changed since, plan again and go on only if the changes are identical",
    }),
    destroy: Flags.boolean({
      summary: 'Destroy everything, as "pravo destroy" does',
      exclusive: ["replace"],
    }),
    ...applyingFlags,
    "allow-revert": Flags.boolean({
      summary: "With --auto-approve: go on even if that undoes an apply from a newer commit",
    }),
    ...replace,
    ...allowCreate,
  };

  async run(): Promise<void> {
    const { flags } = this;
    const applying = (workspace: Workspace) => ({
      only: toAddresses(workspace, flags.only),
      allowCreate: toAddresses(workspace, flags["allow-create"]),
      lockTimeout: flags["lock-timeout"],
    });
    const open = this.#opener();
    if (!open) {
      if (flags.replan) throw misuse("--replan needs a plan to compare with", "Give its id, or --label.");

      const consent = { approved: flags["auto-approve"], allowRevert: flags["allow-revert"] };
      return this.inRoot((workspace) => {
        const planning = {
          destroy: flags.destroy,
          refresh: flags.refresh,
          replace: toAddresses(workspace, flags.replace),
        };
        return this.planAndApply(workspace, {
          ...planning,
          ...toTargets(workspace, flags),
          ...applying(workspace),
          ...consent,
        });
      });
    }

    if (flags.refresh ?? flags.replace)
      throw misuse(
        "--refresh and --replace shape a plan, and this one is already made",
        'Pass them to "pravo plan".',
      );
    if (flags.target ?? flags.exclude)
      throw misuse(
        "--target and --exclude shape a plan, and this one is already made",
        'Pass them to "pravo plan", or apply a part of this plan with --only.',
      );
    await this.inRoot(async (workspace) => {
      const options = { ...applying(workspace), replan: flags.replan };
      const saved = await open(workspace);
      if (flags.destroy && !saved.plan.destroy)
        throw misuse("--destroy is given, and this plan was made without it", 'Pass it to "pravo plan".');
      await this.apply(workspace.pinnedTo(saved.plan.inputs), saved, options);
    });
  }

  /** Undefined unless the command names a plan that is already made. */
  #opener(): ((workspace: Workspace) => Promise<SavedPlan>) | undefined {
    const [typed, { label }] = [this.args.plan, this.flags];
    if (label !== undefined) {
      if (typed !== undefined) throw misuse(`both ${typed} and --label name a plan`, "Keep one.");
      return async (workspace) => {
        const stored = await openLabelledPlan(workspace, label);
        this.print([`${label} is ${stored.id}.`]);
        return stored;
      };
    }
    if (typed === undefined) return undefined;
    return (workspace) => openPlan(workspace, typed, this.pathOf(typed));
  }
}

function misuse(summary: string, next: string): PravoError {
  return new PravoError("failed", { summary, next });
}
