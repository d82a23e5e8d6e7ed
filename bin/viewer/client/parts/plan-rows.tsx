import { FILE, type PlanHead } from "../../documents.ts";
import { amended, navigate, planHref, useQuery } from "../router.ts";
import { counted, STATUSES } from "../words.ts";
import { Badge, StatusBadge, Tally, Time } from "./marks.tsx";

export const titleOf = ({ id, reason }: PlanHead) => reason || (id === FILE ? "Plan file" : id);

export function PlanRows({ plans, notes }: { plans: readonly PlanHead[]; notes?: readonly string[] }) {
  return (
    <ul class="card rows plans">
      {plans.map((plan, i) => (
        <li key={plan.id}>
          <StatusBadge plan={plan} />
          <div>
            <a class="cover" href={planHref(plan.id)} data-item>
              {titleOf(plan)}
            </a>
            <p class="muted">
              {plan.reason && (
                <>
                  <code>{plan.id}</code> ·{" "}
                </>
              )}
              {plan.author} · <Time time={plan.created} /> · {notes?.[i] ?? <Outlook plan={plan} />}
            </p>
          </div>
          <Approvals plan={plan} />
          <Tally counts={plan.counts} />
        </li>
      ))}
    </ul>
  );
}

function Outlook({
  plan: { status, applied, appliedBy, expires, conflicts, rejection },
}: {
  plan: PlanHead;
}) {
  if (rejection)
    return (
      <>
        rejected by {rejection.by}: {rejection.reason}
      </>
    );
  if (applied)
    return (
      <>
        applied {appliedBy && `by ${appliedBy}`} <Time time={applied} />
      </>
    );
  if (conflicts.length > 0) return <>{conflicts[0]}</>;
  return (
    expires && (
      <>
        {status === "expired" ? "expired" : "expires"} <Time time={expires} />
      </>
    )
  );
}

export function Approvals({
  plan: { status, label, approvers, missingApprovals, missingFrom, reservedUntil },
}: {
  plan: PlanHead;
}) {
  const waits = STATUSES[status].isOpen && missingApprovals > 0;
  return (
    <span class="marks">
      {label && <Badge tone="quiet">{label}</Badge>}
      {reservedUntil && <Badge tone="special">reserved</Badge>}
      {approvers.length > 0 && <Badge tone="good">approved by {approvers.join(", ")}</Badge>}
      {waits && (
        <Badge tone="warn">
          needs {counted(missingApprovals, "approval")}
          {whose(missingApprovals, missingFrom)}
        </Badge>
      )}
    </span>
  );
}

function whose(total: number, groups: PlanHead["missingFrom"]): string {
  const [only, ...others] = groups;
  if (!only) return "";
  if (others.length === 0 && only.missing === total) return ` from ${only.group}`;
  return ` (${groups.map(({ group, missing }) => `${missing} from ${group}`).join(", ")})`;
}

/** Chooses the plan whose blast radius a page highlights, and keeps it in the URL as `plan`. */
export function PlanPicker({ plans }: { plans: readonly PlanHead[] }) {
  const { plan: chosen } = useQuery("plan");
  if (plans.length === 0 && !chosen) return null;
  const choose = (plan: string) => navigate(amended({ plan, page: null, show: null }));
  return (
    <select
      aria-label="Highlight the blast radius of a plan"
      value={chosen ?? ""}
      onChange={({ currentTarget }) => choose(currentTarget.value)}
    >
      <option value="">{chosen ? "No plan" : "Highlight a plan…"}</option>
      {chosen && !plans.some(({ id }) => id === chosen) && <option value={chosen}>{chosen}</option>}
      {plans.map((plan) => (
        <option key={plan.id} value={plan.id}>
          {plan.author}: {titleOf(plan)}
        </option>
      ))}
    </select>
  );
}
