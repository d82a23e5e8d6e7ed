import type { Holdup, PlanDetail, Review } from "../../documents.ts";
import type { Answer } from "../server.ts";
import { Command } from "./command.tsx";
import { Time } from "./marks.tsx";
import { ClaimLine, Notices } from "./notices.tsx";

/** Why the plan cannot be applied now, if it cannot. */
export function hindranceIn({ data, errors, isLate }: Answer<Review>): string | undefined {
  if (errors) return "It could not be checked.";
  if (!data || isLate) return "It is being checked.";
  if (data.obstacles.length > 0) return "This checkout cannot apply it.";
  if (data.denials.length > 0) return "A policy refuses it.";
  if (data.lacking.length > 0) return "It waits for approval.";
  return data.holdups.length > 0 ? "Another's claim holds it up." : undefined;
}

export function Verdicts({ review, plan }: { review: Answer<Review>; plan: PlanDetail }) {
  const { data, errors, isLate } = review;
  if (errors) return <Notices tone="bad" title="The plan could not be checked here" notices={errors} />;
  if (!data || isLate) return <Notices tone="quiet" notices={[{ summary: "Asking the policies…" }]} />;
  const { holdups, obstacles, denials, lacking, warnings } = data;
  const isClear = [holdups, obstacles, denials, lacking, warnings].every(({ length }) => length === 0);
  const next = "Run pravo serve, or pravo apply, in a checkout of the files that it was made from.";
  return (
    <>
      {isClear && !plan.isApplying && (
        <Notices
          tone="good"
          notices={[{ summary: "The policies allow this plan, and this checkout matches it." }]}
        />
      )}
      <Notices tone="bad" title="Refused by policy" notices={denials} />
      <Notices tone="warn" title="Waiting for approval" notices={lacking} />
      <Notices tone="warn" title="Policy warnings" notices={warnings} />
      <Notices
        tone="warn"
        title="This checkout cannot apply it"
        notices={obstacles.map((summary) => ({ summary, next }))}
      />
    </>
  );
}

export function Holdups({
  holdups = [],
  plan: { isApplying, flags },
}: {
  holdups?: readonly Holdup[];
  plan: PlanDetail;
}) {
  if (holdups.length === 0) return null;
  const title = isApplying ? "Being applied elsewhere" : "Held up";
  return (
    <div class="notice special" role="note" aria-label={title}>
      <h3>{title}</h3>
      {holdups.map((holdup) => (
        <div key={holdup.id}>
          <ClaimLine {...holdup} />
          {holdup.reliance && <p>{holdup.reliance}</p>}
          {holdup.kind === "reservation" ? (
            <p class="muted">
              The reservation ends <Time time={holdup.expires} />, or with{" "}
              <Command line={`pravo plan release ${holdup.plan ?? ""}${flags}`} />
            </p>
          ) : (
            <p class="muted">
              If that run has died, its claim lapses at {new Date(holdup.expires).toLocaleTimeString()}, or
              ends now with <Command line={`pravo state unlock ${holdup.id}${flags}`} />
            </p>
          )}
        </div>
      ))}
    </div>
  );
}
