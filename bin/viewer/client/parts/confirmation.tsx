import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { LONGEST_REASON, type Notice, type PlanDetail } from "../../documents.ts";
import { post } from "../server.ts";
import { forecast } from "../words.ts";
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
  /** What has come in the way since the question was put. */
  readonly hindrance: string | undefined;
  readonly onClose: () => void;
}

export function Confirmation({ verb, plan, who, hindrance, onClose }: Props) {
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => dialog.current?.showModal(), []);
  const [reason, setReason] = useState("");
  const [isSending, setSending] = useState(false);
  const [errors, setErrors] = useState<readonly Notice[]>();

  async function confirm(event: Event) {
    event.preventDefault();
    setSending(true);
    const answer = await post(verb, { id: plan.id, fingerprint: plan.fingerprint, reason: reason.trim() });
    setSending(false);
    setErrors(answer.errors);
    if (!answer.errors) dialog.current?.close();
  }

  const wording = WORDINGS[verb];
  const isGrave = verb === "reject" || (verb === "apply" && plan.destroys.length > 0);
  const lacksReason = verb === "reject" && reason.trim() === "";
  return (
    <dialog ref={dialog} onClose={onClose} aria-labelledby="question">
      <form onSubmit={(event) => void confirm(event)}>
        <h2 id="question">{wording.question}</h2>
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
        {!wording.reason && <Losses plan={plan} />}
        <p>
          {wording.effect} <strong>{who}</strong>.
        </p>
        {wording.reason && (
          <label>
            {wording.reason}
            <input
              autofocus
              maxLength={LONGEST_REASON}
              value={reason}
              onInput={({ currentTarget }) => setReason(currentTarget.value)}
            />
          </label>
        )}
        <Notices tone="bad" notices={hindrance && !isSending ? asNotices([hindrance]) : errors} />
        <div class="controls">
          <button
            type="button"
            class="button"
            autofocus={!wording.reason}
            onClick={() => dialog.current?.close()}
          >
            Cancel
          </button>
          <button
            class={`button primary ${isGrave ? "danger" : ""}`}
            disabled={isSending || lacksReason || hindrance !== undefined}
          >
            {wording.label}
          </button>
        </div>
      </form>
    </dialog>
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
