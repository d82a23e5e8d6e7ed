import {
  count,
  describeAge,
  describeRequirement,
  describeSpan,
  isOpen,
  listSome,
  onlyFlag,
  otherInputs,
  shellWord,
  whyOutOfReach,
  type Plan,
  type Progress,
  type Protection,
  type Reveal,
  type StoredPlanDocument,
  type StoreOptions,
} from "../../kernel/host.ts";
import { toned, type Line } from "../terminal/screen.ts";
import { table } from "./values.ts";

/** A stored plan is found only in its workspace. It is empty for the default one, and in a language without any. */
export function workspaceFlag({ inputs: { workspace = "default" } }: Plan): string {
  return workspace === "default" ? "" : ` --workspace ${shellWord(workspace)}`;
}

export function inputLines(plan: Plan, reveal: Reveal): string[] {
  return otherInputs(plan, reveal).map((input) => `  input:   ${input}`);
}

export function howToApply(lead: string, target: string, flags = ""): Line[] {
  return [`${lead} To apply exactly these actions, run:`, `  pravo apply ${shellWord(target)}${flags}`];
}

export function justStored(
  {
    id,
    created,
    expires,
    supersedes,
  }: { id: string; created: string; expires: string; supersedes: readonly string[] },
  { reserveFor, required = [] }: StoreOptions,
  flags: string,
): Line[] {
  const life = Date.parse(expires) - Date.parse(created);
  return [
    ...superseded(id, supersedes),
    ...(reserveFor === undefined
      ? []
      : [
          `Reserved its resources for ${describeSpan(Math.min(reserveFor, life))}; "pravo plan release ${id}${flags}" ends that.`,
        ]),
    ...(required.length > 0
      ? [`It waits for approval, which "pravo plan approve ${id}${flags}" gives.`]
      : []),
    ...howToApply(
      `Stored the plan as ${id}; unless it is applied it is removed after ${describeSpan(life)}.`,
      id,
      flags,
    ),
  ];
}

export function notStored(supersedes: readonly string[]): Line[] {
  return [
    ...superseded("This plan", supersedes),
    'The plan creates, changes or destroys no resource, so it is not stored: "pravo apply" applies it.',
  ];
}

function superseded(successor: string, ids: readonly string[]): Line[] {
  return ids.length > 0 ? [`${successor} supersedes ${listSome(ids)}, which can no longer be applied.`] : [];
}

export function planRows(plans: readonly StoredPlanDocument[], now: number): string[] {
  return table(
    plans.map((plan) => {
      const { add, change, destroy } = plan.summary;
      const age = describeAge(now - Date.parse(plan.created));
      const notes = [
        ...(plan.label === null ? [] : [`label ${plan.label}`]),
        ...uncounted(plan),
        ...approvalNotes(plan),
        noteOn(plan, now),
      ];
      return [plan.id, plan.status, authorOf(plan), age, `+${add} ~${change} -${destroy}`, notes.join("; ")];
    }),
  );
}

export function savedHeader(
  { created, command, actor, reason }: Plan,
  { completed, done, rejectedAt }: Progress,
): Line[] {
  const progress = completed
    ? `applied ${completed}`
    : done.length > 0 && `partly applied: ${done.length} done`;
  return [
    toned("bold", `Saved plan created ${created} by "${command}" (actor ${actor})`),
    ...(reason === undefined ? [] : [`  reason:  ${reason}`]),
    ...(progress ? [`  ${progress}`] : []),
    ...(rejectedAt === undefined ? [] : ["  rejected"]),
  ];
}

export function storedHeader(plan: StoredPlanDocument, now: number, flags: string): Line[] {
  const { id, label, status, reason, command } = plan;
  const part = status === "partly-stale" ? ` ${onlyFlag(plan.apply_only)}` : "";
  return [
    toned(
      "bold",
      `Stored plan ${id} by ${authorOf(plan)}, ${describeAge(now - Date.parse(plan.created))} (${status})`,
    ),
    ...(label === null ? [] : [`  label:   ${label}`]),
    ...(reason === null ? [] : [`  reason:  ${reason}`]),
    `  command: ${command}`,
    `  ${lifetime(plan, now)}`,
    ...approvalLines(plan).map((line) => `  ${line}`),
    ...(status === "partly-stale" ? plan.conflicts.map((conflict) => `  stale:   ${conflict}`) : []),
    ...(isOpen(status) ? [`  apply:   pravo apply ${id}${flags}${part}`] : []),
  ];
}

function authorOf(plan: StoredPlanDocument): string {
  return plan.for === null ? plan.author : `${plan.author} for ${plan.for}`;
}

/** What a plan does that its three totals do not tell. */
function uncounted({ changes, changed_outputs: outputs }: StoredPlanDocument): string[] {
  const whose = (wanted: Protection) =>
    changes.filter((change) => change.prevent_destroy === wanted).map(({ addr }) => addr);
  const parts = [
    ["forgets", changes.filter(({ action }) => action === "forget").map(({ addr }) => addr)],
    ["lifts prevent_destroy from", whose("lifted")],
    ["adds prevent_destroy to", whose("added")],
    [outputs.length > 1 ? "changes the outputs" : "changes the output", changes.length > 0 ? [] : outputs],
  ] as const;
  return parts.flatMap(([words, names]) => (names.length > 0 ? `${words} ${listSome(names)}` : []));
}

function approvalNotes({ approvals: { approvers, missing, unmet } }: StoredPlanDocument): string[] {
  const groups = new Set(unmet.flatMap(({ group, missing }) => (group ? `${missing} from ${group}` : [])));
  const whose = groups.size > 0 ? ` (${[...groups].join(", ")})` : "";
  return [
    ...(approvers.length > 0 ? [`approved by ${listSome(approvers)}`] : []),
    ...(missing > 0
      ? [`waits for ${count(missing, approvers.length > 0 ? "more approval" : "approval")}${whose}`]
      : []),
    ...new Set(unmet.flatMap((needed) => whyOutOfReach(needed) ?? [])),
  ];
}

function approvalLines(plan: StoredPlanDocument): string[] {
  const notes = approvalNotes(plan);
  return [
    ...plan.approvals.required.map((needed) => `needs:   ${describeRequirement(needed)} (${needed.by})`),
    ...(notes.length > 0 ? [notes.join("; ")] : []),
  ];
}

function noteOn(plan: StoredPlanDocument, now: number): string {
  const [conflict = "", ...more] = plan.conflicts;
  const why = more.length > 0 ? `${conflict}, and ${more.length} more` : conflict;
  if (plan.status === "stale") return why;
  return plan.status === "partly-stale"
    ? `${why}; the rest applies with ${onlyFlag(plan.apply_only)}`
    : lifetime(plan, now);
}

function lifetime(
  {
    applied,
    applied_by: applier,
    rejection,
    expires,
    reserved_until: reserved,
    status,
    changes,
  }: StoredPlanDocument,
  now: number,
): string {
  if (rejection)
    return `rejected by ${rejection.by} ${describeAge(now - Date.parse(rejection.time))}: ${rejection.reason}`;
  if (applied !== null)
    return `applied${applier === null ? "" : ` by ${applier}`} ${describeAge(now - Date.parse(applied))}`;
  const left = Date.parse(expires) - now;
  if (left <= 0) return `expired ${describeSpan(-left)} ago`;
  return [
    ...(status === "partial"
      ? [`${changes.filter(({ done }) => done).length} of ${changes.length} changes applied`]
      : []),
    `expires in ${describeSpan(left)}`,
    ...(reserved === null ? [] : [`reserved for ${describeSpan(Date.parse(reserved) - now)}`]),
  ].join("; ");
}
