import { Flags } from "@oclif/core";
import { isOpen, listPlans, type StoredPlanDocument } from "../../../kernel/host.ts";
import { describePlans } from "../../../plugins/approvals/commands.ts";
import { BaseCommand } from "../../base-command.ts";
import { json, toAddress } from "../../flags.ts";
import { planRows } from "../../render/stored-plans.ts";
import { warnIfUnrecorded } from "../../strays.ts";

export default class PlanList extends BaseCommand<typeof PlanList> {
  static override summary = "List the stored plans that can be applied, newest first";
  static override examples = [
    { description: "List the open plans", command: "pravo plan list" },
    {
      description: "List every plan that changes one module",
      command: "pravo plan list --all --touching module.app",
    },
  ];
  static override flags = {
    all: Flags.boolean({ summary: "Also list the stale, applied and expired ones" }),
    touching: Flags.string({
      helpValue: "ADDR",
      summary: "Only those that change this resource, or one in this group",
    }),
    label: Flags.string({ helpValue: "LABEL", summary: "Only those with this label" }),
    ...json,
  };

  async run(): Promise<void> {
    const { all, touching, label } = this.flags;
    const { address, relevant } = await this.inRoot(async (workspace) => {
      const address = touching === undefined ? undefined : toAddress(workspace, touching);
      const isTouching = ({ changes }: StoredPlanDocument) =>
        address === undefined ||
        changes.some(({ addr }) => workspace.language.addresses.isUnder(addr, address));
      const stored = await describePlans(workspace, await listPlans(workspace));
      const changed = stored.flatMap(({ changes }) => changes.map(({ addr }) => addr));
      if (address && !stored.some(isTouching)) await warnIfUnrecorded(workspace, [address], changed);
      return {
        address,
        relevant: stored.filter((plan) => (label === undefined || plan.label === label) && isTouching(plan)),
      };
    });
    const plans = relevant.filter(({ status }) => all || isOpen(status));

    let none = 'No stored plan can be applied. "pravo plan list --all" lists the others.';
    const wanted = [label !== undefined && `has the label ${label}`, address && `changes ${address}`].filter(
      Boolean,
    );
    if (relevant.length === 0)
      none =
        wanted.length > 0
          ? `No stored plan ${wanted.join(" and ")}.`
          : 'No stored plans. "pravo plan --store" stores one.';
    this.answer(
      () => ({ plans }),
      () => (plans.length > 0 ? planRows(plans, Date.now()) : [none]),
    );
  }
}
