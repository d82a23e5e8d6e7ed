import type { PlanDetail, Review, Run, Step } from "../../documents.ts";
import { connection } from "../connection.ts";
import { useAnswer } from "../server.ts";
import { useSignal } from "../signal.ts";
import { numeral, type Tone } from "../words.ts";
import { Command } from "./command.tsx";
import { Time } from "./marks.tsx";
import { Notices } from "./notices.tsx";

const OPERATIONS: Record<Step["operation"], Record<"started" | "finished", string>> = {
  create: { started: "creating", finished: "created" },
  update: { started: "updating", finished: "updated" },
  delete: { started: "destroying", finished: "destroyed" },
  retire: { started: "destroying", finished: "destroyed" },
  forget: { started: "forgetting", finished: "forgotten" },
  read: { started: "reading", finished: "read" },
  import: { started: "importing", finished: "imported" },
  move: { started: "moving", finished: "moved" },
};

/** A run is `unknown` if the server went away before it told the end. */
type Shown = Omit<Run, "state"> & { readonly state: Run["state"] | "unknown" };

const TONES: Record<Shown["state"] | Step["state"], Tone> = {
  running: "info",
  started: "info",
  finished: "good",
  failed: "bad",
  "held-up": "special",
  interrupted: "warn",
  unknown: "warn",
};

/** The latest apply of a plan that this server has started, for as long as it is news. */
export function useRun(plan: PlanDetail, review: Review | undefined): Shown | undefined {
  const { data: asked } = useAnswer<Run | null>("run", { id: plan.id }, "runs");
  const { loss, farewell } = useSignal(connection);
  const run = farewell?.[plan.id] ?? asked;
  if (run?.state === "running") return loss ? { ...run, state: "unknown" } : run;
  if (run?.plan.created !== plan.created || ![run.plan.lastTxn, run.txn].includes(plan.lastTxn))
    return undefined;
  return run.state === "held-up" && review?.holdups.length === 0 ? undefined : run;
}

function headline({ state, result, done, total }: Shown): string {
  if (result)
    return `Apply complete: ${result.add} added, ${result.change} changed, ${result.destroy} destroyed${result.forget ? `, ${result.forget} forgotten` : ""}`;
  if (state === "unknown") return "The viewer went away during the apply. It may have been interrupted.";
  if (state === "running")
    return total > 0
      ? `Applying: ${numeral(done)} of ${numeral(total)} steps done`
      : "Checking the plan and taking its claim…";
  if (state === "interrupted") return "The apply was interrupted";
  return total > 0 ? "The apply stopped" : "Nothing was applied";
}

/** `target` names the plan on a command line. */
export function RunPanel({ run, target, flags }: { run: Shown; target: string; flags: string }) {
  const { state, done, total, steps, warnings, errors, result, txn, ended } = run;
  const { isStopping } = useSignal(connection);
  const outlook = isStopping
    ? "Stopping: nothing new starts, and what is running is recorded."
    : "It goes on if you close this tab.";
  return (
    <section class={`card run ${TONES[state]}`} aria-label="Progress">
      <header>
        <h2 aria-live="polite">{headline(run)}</h2>
        <span class="muted">
          {state === "running" && outlook}
          {ended && txn && <code>txn {txn} · </code>}
          {ended && <Time time={ended} />}
        </span>
      </header>
      {total > 0 && <progress max={total} value={result ? total : done} aria-label="Steps done" />}
      <ul class="outcomes">
        {steps.map(({ addr, operation, state: reached, elapsed }, i) => (
          <li key={i}>
            {reached === "started" && state !== "running" ? (
              <span class="outcome warn">unknown</span>
            ) : (
              <span class={`outcome ${TONES[reached]} ${reached}`}>
                {reached === "failed" ? "failed" : OPERATIONS[operation][reached]}
              </span>
            )}
            <span>
              <code>{addr}</code>
              {elapsed !== undefined && <span class="muted"> {(elapsed / 1000).toFixed(1)} s</span>}
            </span>
          </li>
        ))}
      </ul>
      <Notices tone="warn" notices={warnings} />
      <Notices tone="bad" notices={errors} />
      {state === "interrupted" && <p>All that finished is recorded.</p>}
      {state === "unknown" && (
        <p>
          This page cannot know how far it got. A new viewer shows that, and so does{" "}
          <Command line={`pravo state log${flags}`} />
        </p>
      )}
      {(state === "interrupted" || state === "unknown") && (
        <p>
          To finish the plan, apply it from a new viewer, or run{" "}
          <Command line={`pravo apply ${target}${flags}`} />
        </p>
      )}
    </section>
  );
}

/** What the log says of an apply that did not get through, wherever it ran. */
export function LastApply({ plan: { applies } }: { plan: PlanDetail }) {
  const [last] = applies;
  if (last?.fate !== "failed" && last?.fate !== "interrupted") return null;
  const causes = [
    ...last.changes.flatMap(({ addr, error }) => (error ? `${addr}: ${error}` : [])),
    ...last.errors,
  ];
  const title = `The last apply, by ${last.actor}, ${last.fate === "failed" ? "stopped" : "was interrupted"}`;
  const summary =
    last.fate === "failed"
      ? "All that finished is recorded. Apply the plan again to finish it."
      : "Apply the plan again to finish it. If that could make a second object, pravo refuses and says what to check.";
  const notices = causes.map((cause) => {
    const [first = "", ...rest] = cause.split("\n");
    return { summary: first, detail: rest.join("\n") };
  });
  return (
    <Notices
      tone={last.fate === "failed" ? "bad" : "warn"}
      title={title}
      notices={[...notices, { summary }]}
    />
  );
}
