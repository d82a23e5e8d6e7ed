import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Notice, PlanDetail } from "../../documents.ts";
import { post } from "../server.ts";
import { forecast } from "../words.ts";
import { asNotices, Notices } from "./notices.tsx";
import { titleOf } from "./plan-rows.tsx";

export interface Decision {
  readonly verb: "apply" | "approve";
  /** As it was when the question was put. The page may move on beneath the dialog, and this does not. */
  readonly plan: PlanDetail;
}

interface Props extends Decision {
  readonly who: string;
  /** What has come in the way since the question was put. */
  readonly hindrance: string | undefined;
  readonly onClose: () => void;
}

export function Confirmation({ verb, plan, who, hindrance, onClose }: Props) {
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => dialog.current?.showModal(), []);
  const [isSending, setSending] = useState(false);
  const [errors, setErrors] = useState<readonly Notice[]>();

  async function confirm() {
    setSending(true);
    const answer = await post(verb, { id: plan.id, fingerprint: plan.fingerprint });
    setSending(false);
    setErrors(answer.errors);
    if (!answer.errors) dialog.current?.close();
  }

  const isApply = verb === "apply";
  const label = isApply ? "Apply" : "Approve";
  const { remaining, destroys, forgets, unprotects } = plan;
  const named = (first: readonly string[], total: number) =>
    asNotices([...first, ...(total > first.length ? [`and ${total - first.length} more`] : [])]);
  return (
    <dialog ref={dialog} onClose={onClose} aria-labelledby="question">
      <h2 id="question">{label} this plan?</h2>
      <p>
        <strong>{titleOf(plan)}</strong>
        <br />
        <span class="muted">
          by {plan.author} · {forecast(remaining)}
        </span>
      </p>
      {isApply && plan.status === "partly-stale" && (
        <Notices
          tone="warn"
          notices={[{ summary: "The stale changes are left out, and only the rest is applied." }]}
        />
      )}
      <Notices tone="bad" title="It destroys" notices={named(destroys, remaining.destroy)} />
      <Notices tone="bad" title="It stops managing" notices={named(forgets, remaining.forget)} />
      <Notices
        tone="bad"
        title="It lifts prevent_destroy from"
        notices={named(unprotects, remaining.unprotect)}
      />
      <p>
        {isApply
          ? "This changes real infrastructure, and is recorded as "
          : "This signs the plan with the key of "}
        <strong>{who}</strong>.
      </p>
      <Notices tone="bad" notices={hindrance && !isSending ? asNotices([hindrance]) : errors} />
      <div class="controls">
        <button class="button" autofocus onClick={() => dialog.current?.close()}>
          Cancel
        </button>
        <button
          class={`button primary ${isApply && destroys.length > 0 ? "danger" : ""}`}
          disabled={isSending || hindrance !== undefined}
          onClick={() => void confirm()}
        >
          {label}
        </button>
      </div>
    </dialog>
  );
}
