import type { PlanDetail } from "../../documents.ts";
import { post } from "../server.ts";
import { forecast } from "../words.ts";
import { Dialog } from "./dialog.tsx";
import { asNotices, Notices } from "./notices.tsx";
import { titleOf } from "./plan-rows.tsx";

export interface Decision {
  readonly verb: "apply" | "approve" | "unapprove" | "reject";
  /** As it was when the question was put. The page may move on beneath the dialog, and this does not. */
  readonly plan: PlanDetail;
}

interface Wording {
  readonly question: string;
  readonly label: string;
  /** The name of whoever decides comes after it. */
  readonly effect: string;
  /** Set for a decision against the plan, which takes a reason. */
  readonly reason?: string;
}

const WORDINGS: Record<Decision["verb"], Wording> = {
  apply: {
    question: "Apply this plan?",
    label: "Apply",
    effect: "This changes real infrastructure, and is recorded as",
  },
  approve: {
    question: "Approve this plan?",
    label: "Approve",
    effect: "This signs the plan with the key of",
  },
  unapprove: {
    question: "Withdraw your approval?",
    label: "Withdraw",
    effect: "The plan keeps its other approvals, and you may approve it again. The log names",
    reason: "Reason (optional)",
  },
  reject: {
    question: "Reject this plan?",
    label: "Reject",
    effect: "This cannot be undone: nobody can approve or apply the plan afterwards. The log names",
    reason: "Reason, for the plan's author",
  },
};

interface Props extends Decision {
  readonly who: string;
  readonly hindrance: string | undefined;
  readonly onClose: () => void;
}

export function Confirmation({ verb, plan, who, hindrance, onClose }: Props) {
  const { question, label, effect, reason } = WORDINGS[verb];
  return (
    <Dialog
      {...{ question, label, hindrance, onClose }}
      reason={reason ? { label: reason, isRequired: verb === "reject", hasFocus: true } : undefined}
      isGrave={verb === "reject" || (verb === "apply" && plan.destroys.length > 0)}
      send={(typed) => post(verb, { id: plan.id, fingerprint: plan.fingerprint, reason: typed })}
    >
      <p>
        <strong>{titleOf(plan)}</strong>
        <br />
        <span class="muted">
          by {plan.author} · {forecast(plan.remaining)}
        </span>
      </p>
      {verb === "apply" && plan.status === "partly-stale" && (
        <Notices
          tone="warn"
          notices={[{ summary: "The stale changes are left out, and only the rest is applied." }]}
        />
      )}
      {!reason && <Losses plan={plan} />}
      <p>
        {effect} <strong>{who}</strong>.
      </p>
    </Dialog>
  );
}

function Losses({ plan: { remaining, destroys, forgets, unprotects } }: { plan: PlanDetail }) {
  const named = (first: readonly string[], total: number) =>
    asNotices([...first, ...(total > first.length ? [`and ${total - first.length} more`] : [])]);
  return (
    <>
      <Notices tone="bad" title="It destroys" notices={named(destroys, remaining.destroy)} />
      <Notices tone="bad" title="It stops managing" notices={named(forgets, remaining.forget)} />
      <Notices
        tone="bad"
        title="It lifts prevent_destroy from"
        notices={named(unprotects, remaining.unprotect)}
      />
    </>
  );
}
