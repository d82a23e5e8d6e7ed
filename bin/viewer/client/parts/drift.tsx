import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Acceptance, Drift, Notice } from "../../documents.ts";
import { useIsLive } from "../connection.ts";
import { useQuery } from "../router.ts";
import { post, useAnswer } from "../server.ts";
import { OUT_OF_DATE } from "../words.ts";
import { Dialog } from "./dialog.tsx";
import { Loaded, Section } from "./layout.tsx";
import { Time } from "./marks.tsx";
import { Notices } from "./notices.tsx";
import { Values } from "./values.tsx";

interface Props {
  readonly addr: string;
  readonly who: string;
  /** Why this person may not accept a drift. */
  readonly hindrance?: string;
}

/** What a read found, and the way to accept it. The outcome of that stays once the drift is gone. */
export function Drifted({ isDrifted, ...props }: Props & { isDrifted: boolean }) {
  // As it was when the question was put. The page may move on beneath the dialog, and this does not.
  const [asked, ask] = useState<Drift>();
  const [acceptance, setAcceptance] = useState<Acceptance>();
  const outcome = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => outcome.current?.focus(), [acceptance]);
  return (
    <>
      {acceptance && (
        <div ref={outcome} class="told" tabIndex={-1}>
          <Notices tone="good" notices={[noticeOf(acceptance)]} />
        </div>
      )}
      {isDrifted && <Finding {...props} onAccept={ask} />}
      {asked && (
        <Question
          {...props}
          drift={asked}
          onClose={(answer) => {
            ask(undefined);
            if (answer) setAcceptance(answer);
          }}
        />
      )}
    </>
  );
}

function noticeOf({ txn = "", isPending }: Acceptance): Notice {
  return {
    summary: `Accepted the drift. [txn ${txn}]`,
    next: isPending
      ? "The spec asks for something else, so the next apply changes this resource."
      : undefined,
  };
}

function Finding({ addr, hindrance, onAccept }: Props & { onAccept: (drift: Drift) => void }) {
  const answer = useAnswer<Drift | null>("drift", { addr, ...useQuery("whole") });
  const isCurrent = useIsLive() && !answer.errors && !answer.isLate;
  return (
    <Section title="Drift">
      <Loaded answer={answer}>
        {(drift) =>
          drift && (
            <div class="card change drift warn">
              <header>
                <div>
                  <strong>{drift.gone ? "Reported gone by its provider" : "Changed outside pravo"}</strong>
                  <p class="muted">
                    Found <Time time={drift.time} />
                    {drift.rows.length > 0 && " · recorded → real"}
                    {hindrance && ` · ${hindrance}`}
                  </p>
                </div>
                <button
                  class="button"
                  disabled={hindrance !== undefined || drift.isWithheld || !isCurrent}
                  onClick={() => onAccept(drift)}
                >
                  Accept…
                </button>
              </header>
              <Difference drift={drift} />
            </div>
          )
        }
      </Loaded>
    </Section>
  );
}

function Difference({ drift: { gone, isWithheld, rows } }: { drift: Drift }) {
  if (gone)
    return (
      <p class="footnote">
        It may still exist: some providers, such as that of <code>local_file</code>, say the same of an object
        that was edited.
      </p>
    );
  if (isWithheld)
    return (
      <p class="footnote">
        An earlier release of pravo found this, and did not note which values repeat a secret. To see the
        values, run <code>pravo drift</code> again.
      </p>
    );
  return <Values rows={rows} isDifference />;
}

function Question({
  addr,
  who,
  drift: { gone, rows, fingerprint },
  onClose,
}: Props & { drift: Drift; onClose: (acceptance?: Acceptance) => void }) {
  async function accept(reason: string) {
    const answer = await post<Acceptance>("accept", { addr, fingerprint, reason });
    if (!answer.errors) onClose(answer.data);
    return answer;
  }

  return (
    <Dialog
      question="Accept this drift?"
      label="Accept"
      labelWhileSending="Reading…"
      reason={{ label: "Reason (optional)" }}
      isWide
      hindrance={useIsLive() ? undefined : OUT_OF_DATE}
      send={accept}
      onClose={() => onClose()}
    >
      <p>
        <strong class="address">{addr}</strong> {gone && "is reported gone by its provider."}
      </p>
      {!gone && (
        <div class="card">
          <Values rows={rows} isDifference />
        </div>
      )}
      <p>
        pravo reads the object again, and records this only if it finds the same. No real object changes. If
        the spec asks for something else, the next apply still does that. The log names <strong>{who}</strong>
        .
      </p>
    </Dialog>
  );
}
