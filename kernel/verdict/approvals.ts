import { PravoError } from "../model/diagnostics.ts";
import { is } from "../model/format.ts";
import { looksAlike } from "../model/names.ts";
import type { Timestamp } from "../model/time.ts";
import { holds, requireRole } from "../ports/trust.ts";
import type { Appointment, Approval, Member, Trust } from "../ports/trust.ts";
import type { Consent } from "../state/account.ts";
import type { Objection } from "../state/objections.ts";
import type { Provenance, SavedPlan } from "./saved-plan.ts";

// What an approval says, and whose counts. Where approvals are kept is a plugin's business.

const [AUTHORSHIP, APPROVAL, DATE, ORDER] = ["plan", "approval", "approval time", "approval order"];

export const STORE_AGAIN =
  'It was stored before the state was sealed or changed its crypto suite, or by someone who has left. Run "pravo plan --store" again.';

/** What decides whose approvals of one plan count. */
export interface Panel {
  readonly trust: Trust;
  /** The current ones. */
  readonly members: readonly Member[];
  /** Those to this plan. */
  readonly objections: readonly Objection[];
}

/** Whose a plan is. */
type Stakes = Pick<Provenance, "authorKey" | "for">;

/** Every signature is bound to the lineage as well. */
const statementOf = ({ digest, expires }: Provenance) => `${digest} ${expires}`;

const orderOf = (provenance: Provenance, appointment: string, withdrawal: number) =>
  `${statementOf(provenance)} ${appointment} ${withdrawal}`;

export function signAsAuthor(trust: Trust | undefined, digest: string): string | undefined {
  return trust?.sign(AUTHORSHIP, digest);
}

/** Throws unless the caller's approval would count. */
export function signApproval(panel: Panel | undefined, stored: SavedPlan, time: Timestamp): Approval {
  const { id = "this plan", provenance } = stored;
  if (!panel) {
    throw new PravoError("failed", {
      summary: "an approval is a signature, and this state is not sealed",
      next: 'Seal it first with "pravo seal init", and then store the plan again.',
    });
  }
  const { trust } = panel;
  const { name, key } = trust.me;
  requireRole(
    { me: panel.members.find((member) => member.key === key) ?? trust.me },
    "writer",
    "approve a plan",
  );
  if (!provenance || !isAuthentic(panel, provenance)) {
    throw new PravoError("refused", {
      summary: `${id} is not signed by a current member, so no approval of it would count`,
      next: STORE_AGAIN,
    });
  }
  const stake = stakeOf(trust.me, provenance);
  if (stake !== undefined) {
    throw new PravoError("refused", {
      summary: `${id} was stored ${stake} ${name}, and nobody may approve their own plan`,
      next: 'Ask another member. "pravo seal status" lists them.',
    });
  }
  const statement = statementOf(provenance);
  const [appointment, withdrawal] = [trust.appointments?.(key).at(-1)?.id ?? "", lastWithdrawal(panel, key)];
  return {
    key,
    signature: trust.sign(APPROVAL, statement),
    dated: { time, signature: trust.sign(DATE, `${statement} ${time}`) },
    after: {
      appointment,
      withdrawal,
      signature: trust.sign(ORDER, orderOf(provenance, appointment, withdrawal)),
    },
  };
}

/** The members who may approve this plan. One that is not stored yet would be the caller's. */
export function eligibleFor({ trust, members }: Panel, plan: Partial<Stakes>): Member[] {
  const stakes = { authorKey: plan.authorKey ?? trust.me.key, for: plan.for };
  return members.filter((member) => holds(member, "writer") && stakeOf(member, stakes) === undefined);
}

/** The members whose approval is among `presented` and counts, each with the role and groups that it counts for. */
export function approversOf(
  panel: Panel,
  { provenance, created }: { provenance?: Provenance; created: Timestamp },
  presented: readonly Approval[],
): (Member & Consent)[] {
  if (!provenance || presented.length === 0 || !isAuthentic(panel, provenance)) return [];
  const { trust } = panel;
  return eligibleFor(panel, provenance).flatMap((member) => {
    const standings = presented
      .filter(({ key }) => key === member.key)
      .filter(({ key, signature }) => trust.verify(key, APPROVAL, statementOf(provenance), signature))
      .flatMap((approval) => {
        const time = signedTime(trust, provenance, approval);
        const since = appointmentsSince(panel, provenance, approval, time ?? created);
        const kept = since && keptThrough(member, since);
        return kept ? { ...kept, time } : [];
      });
    return standings.sort((a, b) => (b.time ?? "").localeCompare(a.time ?? "")).slice(0, 1);
  });
}

function signedTime(trust: Trust, provenance: Provenance, { key, dated }: Approval): Timestamp | undefined {
  if (!dated || !is.time(dated.time)) return undefined;
  const { time, signature } = dated;
  return trust.verify(key, DATE, `${statementOf(provenance)} ${time}`, signature) ? time : undefined;
}

function lastWithdrawal({ objections }: Panel, key: string): number {
  return objections.findLast((it) => it.kind === "withdrawal" && it.key === key)?.sequence ?? 0;
}

/** The approver's appointment when they signed, and all later ones. Undefined if the approval is void. */
function appointmentsSince(
  panel: Panel,
  provenance: Provenance,
  { key, after }: Approval,
  time: Timestamp,
): readonly Appointment[] | undefined {
  const { trust } = panel;
  if ((after?.withdrawal ?? 0) < lastWithdrawal(panel, key)) return undefined;
  const all = trust.appointments?.(key);
  if (!after) return all ? appointmentsAround(all, time) : [];

  const { appointment, withdrawal, signature } = after;
  if (!trust.verify(key, ORDER, orderOf(provenance, appointment, withdrawal), signature)) return undefined;
  if (!all) return [];
  const start = all.findIndex(({ id }) => id === appointment);
  const { member } = all[start] ?? {};
  return member && holds(member, "writer") ? all.slice(start) : undefined;
}

/**
 * Of an earlier release's approval, only a time is known: its own, or else the plan's. That release knew no appliers,
 * so one of those cannot date a signature ahead of a promotion.
 */
function appointmentsAround(all: readonly Appointment[], time: Timestamp) {
  if (all.some(({ member }) => member?.role === "applier")) return undefined;
  const start = all.findLastIndex((it) => Date.parse(it.time) < Date.parse(time));
  return all.slice(Math.max(start, 0));
}

/** The member, less each role and group that they have lost at some point. Undefined if that was the right to approve. */
function keptThrough(member: Member, appointments: readonly Appointment[]): Member | undefined {
  const wasLost = (has: (member: Member) => boolean | undefined) => {
    const held = appointments.map((it) => Boolean(it.member && has(it.member)));
    return held.includes(true) && held.lastIndexOf(false) > held.indexOf(true);
  };
  if (wasLost((it) => holds(it, "writer"))) return undefined;
  return {
    ...member,
    role: wasLost((it) => holds(it, "admin")) ? "writer" : member.role,
    groups: member.groups?.filter((group) => !wasLost((it) => it.groups?.includes(group))),
  };
}

/** A key that is no member's could be anyone's second key, and so would exclude nobody. */
export function isAuthentic(
  { trust, members }: Panel,
  { authorKey, digest, signature }: Provenance,
): boolean {
  return (
    members.some(({ key }) => key === authorKey) && trust.verify(authorKey, AUTHORSHIP, digest, signature)
  );
}

/** The one whom a plan is for stays excluded under a new name, and with a new key or a first one. */
function stakeOf({ name, key }: Member, { authorKey, for: other }: Stakes): "by" | "for" | undefined {
  if (key === authorKey) return "by";
  return other && (key === other.key || looksAlike(name, other.name)) ? "for" : undefined;
}
