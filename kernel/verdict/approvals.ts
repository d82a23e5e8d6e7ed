import { PravoError, type Diagnostic } from "../model/diagnostics.ts";
import { is } from "../model/format.ts";
import type { Timestamp } from "../model/time.ts";
import { count } from "../model/words.ts";
import type { Approvals } from "../ports/hooks.ts";
import {
  holds,
  requireRole,
  ROLES,
  type Approval,
  type Member,
  type Role,
  type Trust,
} from "../ports/trust.ts";
import type { Consent } from "../state/account.ts";
import type { Provenance, SavedPlan } from "./saved-plan.ts";

// What an approval says, and whose counts. Where approvals are kept is a plugin's business.

export interface Requirement {
  readonly count: number;
  readonly role: Role;
  /** The policy or plugin that asks. */
  readonly by: string;
}

export interface ApprovalStatus {
  /** The names of the members whose approval counts. */
  readonly approvers: readonly string[];
  readonly required: readonly Requirement[];
  /** How many more it takes, at least. While this is not 0, the plan waits. */
  readonly missing: number;
}

const [AUTHORSHIP, APPROVAL, DATE] = ["plan", "approval", "approval time"];

/** Every signature is bound to the lineage as well. */
const statementOf = ({ digest, expires }: Provenance) => `${digest} ${expires}`;

export function signAsAuthor(trust: Trust | undefined, digest: string): string | undefined {
  return trust?.sign(AUTHORSHIP, digest);
}

/** Throws unless the caller's approval would count. */
export async function signApproval(
  trust: Trust | undefined,
  stored: SavedPlan,
  time: Timestamp,
): Promise<{ member: string; approval: Approval }> {
  const { id = "this plan", provenance } = stored;
  if (!trust) {
    throw new PravoError("failed", {
      summary: "an approval is a signature, and this state is not sealed",
      next: 'Seal it first with "pravo seal init", and then store the plan again.',
    });
  }
  requireRole(trust, "writer", "approve a plan");
  if (!provenance || !isAuthentic(trust, await trust.members(), provenance)) {
    throw new PravoError("refused", {
      summary: `${id} is not signed by a current member, so no approval of it would count`,
      next: 'It was stored before the state was sealed, or by someone who has left. Run "pravo plan --store" again.',
    });
  }
  const stake = stakeOf(trust.me, provenance);
  if (stake !== undefined) {
    throw new PravoError("refused", {
      summary: `${id} was stored ${stake} ${trust.me.name}, and nobody may approve their own plan`,
      next: 'Ask another member. "pravo seal status" lists them.',
    });
  }
  const { name, key } = trust.me;
  const statement = statementOf(provenance);
  const dated = { time, signature: trust.sign(DATE, `${statement} ${time}`) };
  return { member: name, approval: { key, signature: trust.sign(APPROVAL, statement), dated } };
}

/** Those of the current `members` who may approve this plan, and whose signature on it is among `presented`. */
export function approversOf(
  trust: Trust,
  members: readonly Member[],
  provenance: Provenance,
  presented: readonly Approval[],
): Member[] {
  if (presented.length === 0 || !isAuthentic(trust, members, provenance)) return [];
  const hasSigned = (member: Member) =>
    presented.some(
      ({ key, signature }) =>
        key === member.key && trust.verify(key, APPROVAL, statementOf(provenance), signature),
    );
  return members.filter(
    (member) => holds(member, "writer") && stakeOf(member, provenance) === undefined && hasSigned(member),
  );
}

/** For the log: each of `approvers`, with the time that they signed. */
export function consentsOf(
  trust: Trust,
  approvers: readonly Member[],
  provenance: Provenance,
  presented: readonly Approval[],
): Consent[] {
  const timeBy = (key: string) =>
    presented
      .flatMap(({ dated }) => (dated && is.time(dated.time) ? dated : []))
      .find(({ time, signature }) => trust.verify(key, DATE, `${statementOf(provenance)} ${time}`, signature))
      ?.time;
  return approvers.map(({ name, key, role }) => ({ name, key, role, time: timeBy(key) }));
}

/** A key that is no member's could be anyone's second key, and so would exclude nobody. */
function isAuthentic(trust: Trust, members: readonly Member[], provenance: Provenance): boolean {
  const { authorKey, digest, signature } = provenance;
  return (
    members.some(({ key }) => key === authorKey) && trust.verify(authorKey, AUTHORSHIP, digest, signature)
  );
}

/** The member that a plan is for stays excluded under a new name, and with a new key. */
function stakeOf({ name, key }: Member, provenance: Provenance): "by" | "for" | undefined {
  if (key === provenance.authorKey) return "by";
  return key === provenance.for?.key || name === provenance.for?.name ? "for" : undefined;
}

/** A plugin may be plain JavaScript, and a misspelt role must not come to mean any role. */
export function requirementOf({ count, role = "writer" }: Approvals, by: string): Requirement {
  if (Number.isSafeInteger(count) && count > 0 && ROLES.includes(role)) return { count, role, by };
  throw new TypeError(`approvals are { count, role }: a whole number, and one of ${ROLES.join(", ")}`);
}

function held(approvers: readonly Member[], { role }: Requirement): number {
  return approvers.filter((approver) => holds(approver, role)).length;
}

export function approvalStatus(
  approvers: readonly Member[],
  required: readonly Requirement[] = [],
): ApprovalStatus {
  const missing = Math.max(0, ...required.map((needed) => needed.count - held(approvers, needed)));
  return { approvers: approvers.map(({ name }) => name).sort(), required, missing };
}

/** One for each requirement that is not met. `id` is that of a stored plan. */
export function shortfalls(
  approvers: readonly Member[],
  required: readonly Requirement[],
  { trust, id }: { trust?: Trust; id?: string },
): Diagnostic[] {
  let next = `A member whose plan it is not approves it with "pravo plan approve ${id ?? ""}".`;
  if (id === undefined)
    next = 'Approvals belong to a stored plan: "pravo plan --store" stores one, for "pravo plan approve".';
  if (!trust) next = 'An approval is a signature, so seal the state first, with "pravo seal init".';

  return required
    .filter((needed) => held(approvers, needed) < needed.count)
    .map((needed) => ({
      summary: `this plan has ${count(held(approvers, needed), "approval")}, and ${needed.by} requires ${count(needed.count, "approval")} by the role ${needed.role} or higher`,
      next,
    }));
}
