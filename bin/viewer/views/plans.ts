import {
  isOpen,
  type Address,
  type ApprovalStatus,
  type PlanSummaryDocument,
  type Protection,
  type StoredPlanDocument,
  type Tally,
} from "../../../kernel/host.ts";
import { FILE, type Action, type Counts, type Overlaps, type PlanHead, type PlanList } from "../documents.ts";
import type { StateView } from "../state-view.ts";
import { naturally, pageOf } from "./paging.ts";

const PLANS_PER_PAGE = 25;
const MOST_CONFLICTS = 20;
/** Beyond these, the picture of overlaps says less than a count does. */
const PICTURE = { plans: 8, rows: 20, addrs: 3 };

export function headOf(
  plan: PlanSummaryDocument & Partial<StoredPlanDocument>,
  { redact, claims }: Pick<StateView, "redact" | "claims">,
): PlanHead {
  const { status, author, reason, created, applied, conflicts, rejection } = plan;
  const more = conflicts.length - MOST_CONFLICTS;
  return {
    id: plan.id || FILE,
    status,
    isApplying: claims.some((claim) => claim.kind === "apply" && claim.plan === plan.id),
    author: plan.for ? `${author} for ${plan.for}` : author,
    label: plan.label,
    reason: reason && redact(reason),
    created,
    expires: plan.id ? plan.expires : null,
    applied,
    appliedBy: null,
    reservedUntil: plan.reserved_until,
    counts: countsOf(plan.summary, plan.changes, plan.changed_outputs.length),
    conflicts: [...conflicts.slice(0, MOST_CONFLICTS), ...(more > 0 ? [`and ${more} more`] : [])],
    approvers: plan.approvals?.approvers ?? [],
    missingApprovals: plan.approvals?.missing ?? 0,
    missingFrom: missingFrom(plan.approvals?.unmet ?? []),
    rejection: rejection ? { ...rejection, reason: redact(rejection.reason) } : null,
  };
}

/** Of several rules that ask one group, the strictest counts. */
function missingFrom(unmet: ApprovalStatus["unmet"]): PlanHead["missingFrom"] {
  const owed = new Map<string, number>();
  for (const { group, missing } of unmet) if (group) owed.set(group, Math.max(missing, owed.get(group) ?? 0));
  return [...owed].map(([group, missing]) => ({ group, missing }));
}

export function countsOf(
  { add, change, destroy, forget = 0 }: Tally,
  changes: readonly { action: string; prevent_destroy?: Protection }[],
  outputs: number,
): Counts {
  const only = (wanted: Action) => changes.filter(({ action }) => action === wanted).length;
  const whose = (wanted: Protection) => changes.filter((each) => each.prevent_destroy === wanted).length;
  return {
    add,
    change,
    destroy,
    forget,
    move: only("move"),
    import: only("import"),
    protect: whose("added"),
    unprotect: whose("lifted"),
    outputs: changes.length > 0 ? 0 : outputs,
  };
}

export function openPlans({ plans }: StateView): StoredPlanDocument[] {
  return plans.filter(({ status }) => isOpen(status));
}

/** What a plan can still do at each address. A move also writes the one that it leaves. */
export function intentions({ status, changes }: PlanSummaryDocument): Map<Address, Action> {
  return new Map(
    changes.flatMap(({ addr, from, action, done, conflicts }) =>
      isOpen(status) && !done && !conflicts && action !== "record" && action !== "retire"
        ? [[addr, action] as const, ...(from ? [[from, "move"] as const] : [])]
        : [],
    ),
  );
}

/** `appliers` has who finished each plan that is applied, by its id. */
export function planList(
  stateView: StateView,
  query: URLSearchParams,
  appliers?: ReadonlyMap<string | undefined, string>,
): PlanList {
  const head = (plan: PlanSummaryDocument) => ({
    ...headOf(plan, stateView),
    appliedBy: (plan.applied && appliers?.get(plan.id)) ?? null,
  });
  const closed = stateView.plans.filter(({ status }) => !isOpen(status));
  return {
    open: pageOf(openPlans(stateView), query.get("page"), PLANS_PER_PAGE, head),
    closed: pageOf(closed, query.get("closed"), PLANS_PER_PAGE, head),
    overlaps: overlapsOf(stateView),
  };
}

function overlapsOf(stateView: StateView): Overlaps {
  const plans = openPlans(stateView).map((plan) => ({ plan, actions: intentions(plan) }));
  const [touched, contested] = [new Set<Address>(), new Set<Address>()];
  for (const { actions } of plans)
    for (const addr of actions.keys()) (touched.has(addr) ? contested : touched).add(addr);

  const rivals = plans.filter(({ actions }) => [...actions.keys()].some((addr) => contested.has(addr)));
  const drawn = rivals.slice(0, PICTURE.plans);
  const groups = new Map<string, { addrs: Address[]; actions: (Action | null)[] }>();
  for (const addr of [...contested].sort(naturally)) {
    const actions = drawn.map((rival) => rival.actions.get(addr) ?? null);
    if (!actions.some(Boolean)) continue;
    const group = groups.get(actions.join()) ?? { addrs: [], actions };
    groups.set(actions.join(), group);
    group.addrs.push(addr);
  }

  const rows = [...groups.values()].slice(0, PICTURE.rows);
  return {
    plans: drawn.map(({ plan }) => headOf(plan, stateView)),
    rows: rows.map(({ addrs, actions }) => ({
      addrs: addrs.slice(0, PICTURE.addrs),
      total: addrs.length,
      actions,
    })),
    omitted: { plans: rivals.length - drawn.length, rows: groups.size - rows.length },
  };
}
