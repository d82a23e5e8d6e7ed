import { useState } from "preact/hooks";
import { FILE, type Overview, type PlanDetail } from "../../documents.ts";
import { Confirmation, type Decision } from "./confirmation.tsx";

interface Props {
  readonly plan: PlanDetail;
  readonly who: string;
  readonly member: Overview["member"];
  /** Why nothing can be done now, and why the plan cannot be applied. */
  readonly hindrances: { readonly all?: string; readonly apply?: string };
  readonly isOpen: boolean;
}

/** The buttons of a plan, and the question that each of them asks. */
export function Decisions({ plan, who, member, hindrances, isOpen }: Props) {
  const [decision, decide] = useState<Decision>();
  const asReader = member?.role === "reader" ? "A reader may not do this." : undefined;
  const own = plan.isOwn ? "Nobody may approve their own plan." : undefined;
  const again = plan.approvers.includes(who) ? "You have approved it." : undefined;

  function button(verb: Decision["verb"], label: string, particular: string | undefined) {
    const hindrance = hindrances.all ?? asReader ?? particular;
    return (
      <button
        class={verb === "apply" ? "button primary" : "button"}
        disabled={hindrance !== undefined}
        title={hindrance}
        onClick={() => decide({ verb, plan })}
      >
        {label}
      </button>
    );
  }

  const isWhole = plan.status === "pending" || plan.isApplying;
  return (
    <>
      {isOpen && member && plan.id !== FILE && button("approve", "Approve…", own ?? again)}
      {isOpen && button("apply", isWhole ? "Apply…" : "Apply the rest…", hindrances.apply)}
      {decision && (
        <Confirmation
          {...decision}
          who={who}
          hindrance={hindrances.all ?? (decision.verb === "apply" ? hindrances.apply : undefined)}
          onClose={() => decide(undefined)}
        />
      )}
    </>
  );
}
