import { useState } from "preact/hooks";
import { FILE, type Overview, type PlanDetail } from "../../documents.ts";
import { STATUSES } from "../words.ts";
import { Confirmation, type Decision } from "./confirmation.tsx";

interface Props {
  readonly plan: PlanDetail;
  readonly who: string;
  readonly member: Overview["member"];
  /** Why nothing can be done now, and why the plan cannot be applied. */
  readonly hindrances: { readonly all?: string; readonly apply?: string };
}

/** The buttons of a plan, and the question that each of them asks. */
export function Decisions({ plan, who, member, hindrances }: Props) {
  const [decision, decide] = useState<Decision>();

  function hindranceTo(verb: Decision["verb"]): string | undefined {
    if (hindrances.all) return hindrances.all;
    if (member?.role === "reader") return "A reader may not do this.";
    if (verb === "approve") return plan.isOwn ? "Nobody may approve their own plan." : undefined;
    if (plan.isApplying) return "It is being applied.";
    return verb === "apply" ? hindrances.apply : undefined;
  }

  const button = (verb: Decision["verb"], label: string) => (
    <button
      class={verb === "apply" ? "button primary" : "button"}
      disabled={hindranceTo(verb) !== undefined}
      title={hindranceTo(verb)}
      onClick={() => decide({ verb, plan })}
    >
      {label}
    </button>
  );

  const { isOpen } = STATUSES[plan.status];
  const isStored = isOpen && plan.id !== FILE;
  const approval = plan.approvers.includes(who)
    ? button("unapprove", "Withdraw approval…")
    : button("approve", "Approve…");
  return (
    <>
      {isStored && button("reject", "Reject…")}
      {isStored && member && member.role !== "applier" && approval}
      {isOpen && button("apply", plan.status === "pending" || plan.isApplying ? "Apply…" : "Apply the rest…")}
      {decision && (
        <Confirmation
          {...decision}
          who={who}
          hindrance={isOpen ? hindranceTo(decision.verb) : `The plan is now ${STATUSES[plan.status].label}.`}
          onClose={() => decide(undefined)}
        />
      )}
    </>
  );
}
