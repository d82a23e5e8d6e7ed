import { useState } from "preact/hooks";
import { FILE } from "../../documents.ts";
import type { Change, Overview, PlanDetail, Review, Run, Session } from "../../documents.ts";
import { Confirmation, type Decision } from "../parts/confirmation.tsx";
import { Empty, Facts, Heading, Loaded, Pager, Search, Section } from "../parts/layout.tsx";
import { Badge, Sign, StatusBadge, Tally, Time } from "../parts/marks.tsx";
import { asNotices, Notices } from "../parts/notices.tsx";
import { Approvals, PlanRows, titleOf } from "../parts/plan-rows.tsx";
import { RunPanel } from "../parts/run.tsx";
import { Values } from "../parts/values.tsx";
import { href, resourceHref, useQuery } from "../router.ts";
import { useAnswer, type Answer } from "../server.ts";
import { ACTIONS, counted, STATUSES } from "../words.ts";

interface Props {
  readonly id: string;
  readonly session: Session;
  readonly member: Overview["member"];
}

export function PlanPage(props: Props) {
  const answer = useAnswer<PlanDetail>("plan", { id: props.id, ...useQuery("q", "page", "whole") });
  return (
    <>
      {answer.errors && !answer.data && (
        <Heading title={props.id} above={<a href={href("/plans")}>Plans</a>} />
      )}
      <Loaded answer={answer}>
        {(plan) => <Plan {...props} plan={plan} isAwaited={answer.isAwaited} />}
      </Loaded>
    </>
  );
}

function Plan({ plan, session, member, isAwaited }: Props & { plan: PlanDetail; isAwaited?: boolean }) {
  const { id, status, expires, applied } = plan;
  const review = useAnswer<Review>("review", { id });
  const run = useAnswer<Run | null>("run", { id }, "runs").data;
  const [decision, decide] = useState<Decision>();
  const { isOpen } = STATUSES[status];
  const isRunning = run?.state === "running" || plan.isApplying;
  const who = member?.name ?? session.actor;

  const button = (verb: Decision["verb"], label: string, hindrance: string | undefined) => (
    <button
      class={verb === "apply" ? "button primary" : "button"}
      disabled={hindrance !== undefined}
      title={hindrance}
      onClick={() => decide({ verb, plan })}
    >
      {label}
    </button>
  );
  const asReader = member?.role === "reader" ? "A reader may not do this." : undefined;
  const own = plan.isOwn ? "Nobody may approve their own plan." : undefined;
  const again = plan.approvers.includes(who) ? "You have approved it." : undefined;

  return (
    <>
      <Heading
        title={titleOf(plan)}
        above={
          <>
            <a href={href("/plans")}>Plans</a> / <code>{id === FILE ? session.file : id}</code>
          </>
        }
        below={
          <>
            <StatusBadge plan={{ ...plan, isApplying: isRunning }} /> <Approvals plan={plan} />
          </>
        }
      >
        {isOpen && member && id !== FILE && button("approve", "Approve…", asReader ?? own ?? again)}
        {isOpen &&
          button(
            "apply",
            status === "pending" || isRunning ? "Apply…" : "Apply the rest…",
            asReader ?? (isRunning ? "It is being applied." : hindranceIn(review)),
          )}
      </Heading>
      {decision && <Confirmation {...decision} who={who} onClose={() => decide(undefined)} />}
      {run && <RunPanel run={run} />}

      <Facts
        facts={{
          Author: plan.author,
          Made: <Time time={plan.created} />,
          Applied: applied && <Time time={applied} />,
          [status === "expired" ? "Expired" : "Expires"]: !applied && expires && <Time time={expires} />,
          "Reservation ends": plan.reservedUntil && <Time time={plan.reservedUntil} />,
          Changes: <Tally counts={plan.counts} />,
          "Blast radius": <a href={href("/graph", { plan: id })}>{counted(plan.blastRadius, "resource")}</a>,
          Overlaps: plan.overlaps.length > 0 && (
            <a href="#overlaps">{counted(plan.overlaps.length, "open plan")}</a>
          ),
          Command: <code>{plan.command}</code>,
          "Other inputs": plan.otherInputs.length > 0 && <code>{plan.otherInputs.join(", ")}</code>,
        }}
      />

      <Notices
        tone={isOpen ? "warn" : "bad"}
        title={isOpen ? "Part of this plan is stale" : 'This plan is stale. Run "pravo plan" again.'}
        notices={asNotices(plan.conflicts)}
      />
      {isOpen && !isRunning && <Verdicts review={review} />}
      <Notices tone="warn" title="When the plan was made" notices={plan.warnings} />
      <Changes plan={plan} isAwaited={isAwaited} />
      {plan.overlaps.length > 0 && (
        <Section
          id="overlaps"
          title="Overlapping plans"
          aside="Applying this plan makes their shared changes stale."
        >
          <PlanRows
            plans={plan.overlaps.map((other) => other.plan)}
            notes={plan.overlaps.map(({ addrs }) => `also changes ${addrs}`)}
          />
        </Section>
      )}
    </>
  );
}

function hindranceIn({ data, errors }: Answer<Review>): string | undefined {
  if (errors) return "It could not be checked.";
  if (!data) return "It is being checked.";
  if (data.obstacles.length > 0) return "This checkout cannot apply it.";
  if (data.denials.length > 0) return "A policy refuses it.";
  return data.lacking.length > 0 ? "It waits for approval." : undefined;
}

function Verdicts({ review: { data, errors } }: { review: Answer<Review> }) {
  if (errors) return <Notices tone="bad" title="The plan could not be checked here" notices={errors} />;
  if (!data) return <Notices tone="quiet" notices={[{ summary: "Asking the policies…" }]} />;
  const { obstacles, denials, lacking, warnings } = data;
  const isClear = [obstacles, denials, lacking, warnings].every(({ length }) => length === 0);
  const next = "Run pravo serve, or pravo apply, in a checkout of the files that it was made from.";
  return (
    <>
      {isClear && (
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

function Changes({
  plan: { changes, outputs, drift },
  isAwaited,
}: {
  plan: PlanDetail;
  isAwaited?: boolean;
}) {
  const { q } = useQuery("q");
  return (
    <>
      <Section
        title="Changes"
        aside={
          (q !== null || changes.total > 1) && <Search label="Filter the changes" isAwaited={isAwaited} />
        }
      >
        {changes.items.map((change, i) => (
          <ChangeCard key={`${change.addr} ${i}`} {...change} />
        ))}
        {changes.total === 0 && (
          <Empty title={q ? "No change matches" : "No resource changes"}>
            {q ? "Try part of an address or of a type." : "The resources already match the spec."}
          </Empty>
        )}
        <Pager page={changes} />
      </Section>
      {drift.length > 0 && (
        <Section title="Changed outside pravo">
          <div class="card">
            <Values rows={drift} isDifference />
          </div>
        </Section>
      )}
      {outputs.length > 0 && (
        <Section title="Outputs">
          <div class="card">
            <Values rows={outputs} isDifference />
          </div>
        </Section>
      )}
    </>
  );
}

function ChangeCard({
  addr,
  type,
  action,
  reasons,
  protection,
  done,
  conflicts,
  rows,
  provisioners,
}: Change) {
  const { label, tone } = ACTIONS[action];
  return (
    <article class="card change" aria-label={addr}>
      <header>
        <Sign action={action} />
        <div>
          <a class="address" href={resourceHref(addr)} data-item>
            {addr}
          </a>{" "}
          <code class="muted">{type}</code>
          <p class="muted">{reasons.join("; ")}</p>
        </div>
        <span class="marks">
          {done && <Badge tone="good">done</Badge>}
          {conflicts && <Badge tone="bad">stale</Badge>}
          {protection && (
            <Badge tone={protection === "added" ? "good" : "bad"}>prevent_destroy {protection}</Badge>
          )}
          <Badge tone={tone}>{label}</Badge>
        </span>
      </header>
      <Values rows={rows} isDifference={action !== "import"} />
      {provisioners.map((step, i) => (
        <section key={i} aria-label={step.title}>
          <p class="footnote">{step.title}</p>
          <Values rows={step.rows} />
        </section>
      ))}
    </article>
  );
}
