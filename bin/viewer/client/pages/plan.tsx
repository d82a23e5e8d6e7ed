import { FILE } from "../../documents.ts";
import type { Change, Overview, PlanDetail, Review, Session } from "../../documents.ts";
import { connection, useIsLive } from "../connection.ts";
import { Command } from "../parts/command.tsx";
import { Decisions } from "../parts/decisions.tsx";
import { Empty, Facts, Heading, Loaded, Pager, Search, Section } from "../parts/layout.tsx";
import { Badge, Sign, StatusBadge, Tally, Time } from "../parts/marks.tsx";
import { asNotices, Notices } from "../parts/notices.tsx";
import { Approvals, PlanRows, titleOf } from "../parts/plan-rows.tsx";
import { LastApply, RunPanel, useRun } from "../parts/run.tsx";
import { LogEntries } from "../parts/transactions.tsx";
import { Values } from "../parts/values.tsx";
import { hindranceIn, Holdups, Verdicts } from "../parts/verdicts.tsx";
import { href, resourceHref, useQuery } from "../router.ts";
import { useAnswer, type Answer } from "../server.ts";
import { useSignal } from "../signal.ts";
import { ACTIONS, counted, OUT_OF_DATE, STATUSES } from "../words.ts";

interface Props {
  readonly id: string;
  readonly session: Session;
  readonly member: Overview["member"];
}

export function PlanPage(props: Props) {
  const { id } = props;
  const answer = useAnswer<PlanDetail>("plan", { id, ...useQuery("q", "page", "whole", "txn") });
  return (
    <>
      {answer.errors && !answer.data && (
        <Heading
          title={id}
          above={<a href={href("/plans")}>Plans</a>}
          below={id !== FILE && <a href={href("/log", { plan: id })}>What the log says of it</a>}
        />
      )}
      <Loaded answer={answer}>{(plan) => <Plan {...props} plan={plan} answer={answer} />}</Loaded>
    </>
  );
}

function Plan({ plan, answer, session, member }: Props & { plan: PlanDetail; answer: Answer<PlanDetail> }) {
  const { id, status, expires, applied, appliedBy, rejection } = plan;
  const review = useAnswer<Review>("review", { id });
  const run = useRun(plan, review.data);
  const { isStopping, loss } = useSignal(connection);
  const isCurrent = useIsLive() && !isStopping && !answer.errors && !answer.isLate;
  const { isOpen } = STATUSES[status];
  const isRunningHere = run?.state === "running";
  const isApplying = !loss && (isRunningHere || plan.isApplying);
  const isReviewed = isOpen && isCurrent && !isRunningHere;
  const hindrances = {
    all: isCurrent ? undefined : OUT_OF_DATE,
    apply: hindranceIn(review),
  };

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
            <StatusBadge plan={{ ...plan, isApplying }} /> <Approvals plan={plan} />
          </>
        }
      >
        <Decisions
          plan={{ ...plan, isApplying }}
          who={member?.name ?? session.actor}
          member={member}
          hindrances={hindrances}
        />
      </Heading>
      {rejection && (
        <div class="notice bad" role="note" aria-label="Rejection">
          <h3>
            Rejected by {rejection.by}, <Time time={rejection.time} />
          </h3>
          <p>{rejection.reason}</p>
          <p class="muted">Nobody can approve or apply it any more. Store a new plan.</p>
        </div>
      )}
      {run && <RunPanel run={run} target={(id === FILE && session.fileWord) || id} flags={plan.flags} />}
      {isOpen && !isApplying && !run?.txn && <LastApply plan={plan} />}
      {isReviewed && <Holdups holdups={review.data?.holdups} plan={plan} />}

      <Facts
        facts={{
          Author: plan.author,
          Made: <Time time={plan.created} />,
          Applied: applied && (
            <>
              <Time time={applied} />
              {appliedBy && ` by ${appliedBy}`}
            </>
          ),
          [status === "expired" ? "Expired" : "Expires"]: !applied && !rejection && expires && (
            <Time time={expires} />
          ),
          "Reservation ends": plan.reservedUntil && <Time time={plan.reservedUntil} />,
          Changes: <Tally counts={plan.counts} />,
          "Blast radius": <a href={href("/graph", { plan: id })}>{counted(plan.blastRadius, "resource")}</a>,
          Overlaps: plan.overlaps.length > 0 && (
            <a href="#overlaps">{counted(plan.overlaps.length, "open plan")}</a>
          ),
          Command: <Command line={plan.command} />,
          "Other inputs": plan.otherInputs.length > 0 && <code>{plan.otherInputs.join(", ")}</code>,
        }}
      />

      <Notices
        tone={isOpen ? "warn" : "bad"}
        title={isOpen ? "Part of this plan is stale" : 'This plan is stale. Run "pravo plan" again.'}
        notices={asNotices(plan.conflicts)}
      />
      {isReviewed && <Verdicts review={review} plan={plan} />}
      <Notices tone="warn" title="When the plan was made" notices={plan.warnings} />
      <Changes plan={plan} isAwaited={answer.isAwaited} />
      {plan.applies.length > 0 && (
        <Section
          title="Applies"
          aside={<a href={href("/log", { plan: id === FILE ? null : id })}>In the log</a>}
        >
          <LogEntries entries={plan.applies} />
        </Section>
      )}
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
