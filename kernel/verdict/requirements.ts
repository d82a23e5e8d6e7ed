import type { Diagnostic } from "../model/diagnostics.ts";
import { count, listSome } from "../model/words.ts";
import type { Approvals } from "../ports/hooks.ts";
import { holds, isName, type Member, type Role } from "../ports/trust.ts";

// What the rules ask for, and how far a plan's approvers meet it.

export interface Requirement {
  readonly count: number;
  readonly role: Role;
  /** Only its members' approvals count. */
  readonly group?: string;
  /** The policy or plugin that asks. */
  readonly by: string;
}

export interface UnmetRequirement extends Requirement {
  readonly missing: number;
  /** The members who could still give one of the missing approvals. There may be too few. */
  readonly candidates: readonly string[];
}

export interface ApprovalStatus {
  /** The names of the members whose approval counts. */
  readonly approvers: readonly string[];
  readonly required: readonly Requirement[];
  readonly unmet: readonly UnmetRequirement[];
  /** How many more it takes, at least. While this is not 0, the plan waits. */
  readonly missing: number;
}

const ASKED_FOR: readonly Role[] = ["reader", "writer", "admin"];

/** A plugin may be plain JavaScript, and a misspelt role or field must not come to mean anyone. */
export function requirementOf(
  { count, role = "writer", group, ...rest }: Approvals,
  by: string,
): Requirement {
  const isValid = Number.isSafeInteger(count) && count > 0 && ASKED_FOR.includes(role);
  const isMisspelt = "groups" in rest || "roles" in rest;
  if (isValid && !isMisspelt && (group === undefined || isName(group)))
    return { count, role, ...(group && { group }), by };
  throw new TypeError(
    `approvals are { count, role, group }: a whole number, one of ${ASKED_FOR.join(", ")}, and the name of one group`,
  );
}

function meeting(members: readonly Member[], { role, group }: Requirement): string[] {
  return members
    .filter((member) => holds(member, role) && (group === undefined || member.groups?.includes(group)))
    .map(({ name }) => name)
    .sort();
}

/** `eligible` are all who may approve the plan, whether they have or not. */
export function approvalStatus(
  approvers: readonly Member[],
  required: readonly Requirement[] = [],
  eligible: readonly Member[] = [],
): ApprovalStatus {
  const unmet = required.flatMap((needed) => {
    const given = meeting(approvers, needed);
    const candidates = meeting(eligible, needed).filter((name) => !given.includes(name));
    return given.length < needed.count ? { ...needed, missing: needed.count - given.length, candidates } : [];
  });
  return { approvers: approvers.map(({ name }) => name).sort(), required, unmet, missing: leastMore(unmet) };
}

/** One approval can serve two requirements, unless no member could give it for both. */
function leastMore(unmet: readonly UnmetRequirement[]): number {
  const [first, ...others] = unmet.toSorted((a, b) => b.missing - a.missing);
  if (!first || first.candidates.length === 0) return first?.missing ?? 0;
  const taken = new Set(first.candidates);
  let sum = first.missing;
  for (const { missing, candidates } of others) {
    if (candidates.length === 0 || candidates.some((name) => taken.has(name))) continue;
    for (const name of candidates) taken.add(name);
    sum += missing;
  }
  return sum;
}

/** "2 approvals by the group dba". */
export function describeRequirement(needed: { count: number; role: string; group?: string }): string {
  const { role, group } = needed;
  const whose = [
    ...(group === undefined ? [] : [`the group ${group}`]),
    ...(group === undefined || role === "admin" ? [`the role ${role} or higher`] : []),
  ];
  return `${count(needed.count, "approval")} by ${whose.join(", with ")}`;
}

/** Undefined unless the members of a group are too few to ever give what is missing. */
export function whyOutOfReach({ group, missing, candidates, count }: UnmetRequirement): string | undefined {
  if (group === undefined || candidates.length >= missing) return undefined;
  const able = count - missing + candidates.length;
  return `the group ${group} has too few members who may approve this plan: ${able} of the ${count} needed`;
}

/** One for each requirement that is not met. `id` is that of a stored plan. */
export function shortfalls(
  { unmet }: ApprovalStatus,
  { isSealed, id }: { isSealed: boolean; id?: string },
): Diagnostic[] {
  const wayTo = (needed: UnmetRequirement) => {
    if (!isSealed) return 'An approval is a signature, so seal the state first, with "pravo seal init".';
    if (whyOutOfReach(needed))
      return `Only writers and admins approve, and never their own plan. An admin adds one to the group with "pravo seal add NAME KEY --role ${needed.role === "admin" ? "admin" : "writer"} --group ${needed.group ?? ""}".`;
    if (id === undefined)
      return 'Approvals belong to a stored plan: "pravo plan --store" stores one, for "pravo plan approve".';
    return needed.group === undefined
      ? `A member whose plan it is not approves it with "pravo plan approve ${id}".`
      : `Ask ${needed.missing} of these to run "pravo plan approve ${id}": ${listSome(needed.candidates)}.`;
  };
  return unmet.map((needed) => {
    const held = count(needed.count - needed.missing, "approval");
    const whose = needed.group === undefined ? "" : ` from ${needed.group}`;
    const why = isSealed ? whyOutOfReach(needed) : undefined;
    return {
      summary: `this plan has ${held}${whose}, and ${needed.by} requires ${describeRequirement(needed)}${why ? `; ${why}` : ""}`,
      next: wayTo(needed),
    };
  });
}
