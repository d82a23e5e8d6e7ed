import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { LONGEST_REASON, type Notice } from "../../documents.ts";
import { asNotices, Notices } from "./notices.tsx";

interface Props {
  readonly question: string;
  /** On the button that confirms. */
  readonly label: string;
  readonly labelWhileSending?: string;
  /** Set if the action takes a reason. */
  readonly reason?: { readonly label: string; readonly isRequired?: boolean; readonly hasFocus?: boolean };
  readonly isGrave?: boolean;
  readonly isWide?: boolean;
  /** What has come in the way since the question was put. */
  readonly hindrance: string | undefined;
  /** The dialog closes unless this gives errors. */
  readonly send: (reason: string) => Promise<{ readonly errors?: readonly Notice[] }>;
  readonly onClose: () => void;
  readonly children: ComponentChildren;
}

/** Asks before an action, sends it, and shows why it was refused. */
export function Dialog({ question, label, reason: asked, hindrance, send, onClose, ...props }: Props) {
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => dialog.current?.showModal(), []);
  const [reason, setReason] = useState("");
  const [isSending, setSending] = useState(false);
  const [errors, setErrors] = useState<readonly Notice[]>();

  async function confirm(event: Event) {
    event.preventDefault();
    setSending(true);
    const answer = await send(reason.trim());
    setSending(false);
    setErrors(answer.errors);
    if (!answer.errors) dialog.current?.close();
  }

  const lacksReason = asked?.isRequired === true && reason.trim() === "";
  return (
    <dialog
      ref={dialog}
      class={props.isWide ? "wide" : undefined}
      onClose={onClose}
      aria-labelledby="question"
    >
      <form onSubmit={(event) => void confirm(event)}>
        <h2 id="question">{question}</h2>
        {props.children}
        {asked && (
          <label>
            {asked.label}
            <input
              autofocus={asked.hasFocus}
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
            autofocus={!asked?.hasFocus}
            onClick={() => dialog.current?.close()}
          >
            Cancel
          </button>
          <button
            class={`button primary ${props.isGrave ? "danger" : ""}`}
            disabled={isSending || lacksReason || hindrance !== undefined}
          >
            {isSending ? (props.labelWhileSending ?? label) : label}
          </button>
        </div>
      </form>
    </dialog>
  );
}
