import { PravoError } from "../model/diagnostics.ts";
import { digestOf } from "../model/digest.ts";
import { DAY } from "../model/duration.ts";
import { looksAlike } from "../model/names.ts";
import { mutates } from "../model/plan/change.ts";
import { hasVisibleChanges } from "../model/plan/documents.ts";
import type { Plan } from "../model/plan/plan.ts";
import { suggest } from "../model/suggest.ts";
import { timestamp } from "../model/time.ts";
import { unlessOvertaken } from "../ports/store.ts";
import { requireRole } from "../ports/trust.ts";
import { commitOf } from "../run/checkout/opening.ts";
import { announcePlan } from "../run/observers.ts";
import type { Workspace } from "../run/workspace.ts";
import { signAsAuthor } from "../verdict/approvals.ts";
import type { Requirement } from "../verdict/requirements.ts";
import { plansToSupersede, supersede } from "./labels.ts";
import { metaOf, partKey, provenanceOf, type PlanMeta, type Signed } from "./layout.ts";
import { reserve } from "./reservation.ts";

const DEFAULT_TTL = 7 * DAY;

export interface StoreOptions {
  readonly ttl?: number;
  readonly reserveFor?: number;
  /** The plan supersedes its author's earlier ones with this label. */
  readonly label?: string;
  /** Whose change this is, when another stores the plan. They need not be a member. Neither can approve it. */
  readonly for?: string;
  /** What its review asked for, so that a listing can say that it waits. */
  readonly required?: readonly Requirement[];
}

/** Refuses what `storePlan` would refuse, so that it can come before the cost of planning. */
export async function prepareToStore(workspace: Workspace, options: StoreOptions): Promise<void> {
  await workspace.packages();
  const { for: named } = await stampsOf(workspace, options);
  if (!named || named.key !== undefined) return;
  // A slip of the finger would leave the member that was meant free to approve.
  const names = ((await (await workspace.trust())?.members()) ?? []).map(({ name }) => name);
  const next = suggest(named.name, names);
  if (next) workspace.warn({ summary: `--for names ${named.name}, who is not a member of this state`, next });
}

/** A plan that changes no resource is left to a plain apply, unless it needs approvals, which only a stored one gets. */
export function isWorthStoring(plan: Plan, { required = [] }: StoreOptions): boolean {
  return plan.changes.some(mutates) || (required.length > 0 && hasVisibleChanges(plan));
}

/** The summary is written last: until it is there, nobody sees the plan. */
export async function storePlan(
  workspace: Workspace,
  made: Plan,
  options: StoreOptions = {},
): Promise<PlanMeta & { readonly supersedes: readonly string[] }> {
  const { ttl = DEFAULT_TTL, reserveFor, label, required } = options;
  const { objects } = await workspace.state();
  const { lineage, ...stamps } = await stampsOf(workspace, options);
  const expires = timestamp(Date.parse(made.created) + ttl);
  const plan: Plan = {
    ...made,
    ...stamps,
    commit: await commitOf(workspace),
    lineage: made.lineage ?? lineage,
    expires,
  };

  const digest = digestOf(plan);
  const signed: Signed = { digest, plan, signature: signAsAuthor(await workspace.trust(), digest) };
  const meta = {
    ...metaOf(digest, plan, provenanceOf(signed)),
    required: required?.length ? required : undefined,
  };
  const earlier = await plansToSupersede(workspace, label);

  const reservation =
    reserveFor === undefined ? undefined : await reserve(workspace, meta.id, plan, Math.min(reserveFor, ttl));
  try {
    if (!(await unlessOvertaken(objects.write(partKey(meta.id, "plan"), signed, undefined))))
      throw mistake(`the id ${meta.id} is taken`, "Run the command again.");
    await objects.write(partKey(meta.id, "meta"), meta, undefined);
  } catch (error) {
    await reservation?.release().catch(() => undefined);
    throw error;
  }
  announcePlan(workspace, "plan.stored", { id: meta.id, plan });
  await supersede(workspace, earlier, meta.id);
  return { ...meta, supersedes: earlier };
}

/** What a plan gains by being stored. All of it comes under the digest, and so under every approval. */
async function stampsOf(workspace: Workspace, { label, for: name, reserveFor }: StoreOptions) {
  for (const [flag, text] of Object.entries({ label, for: name })) {
    if (text?.trim() === "")
      throw mistake(`--${flag} is empty`, "If a variable gives its value, check that the variable is set.");
  }
  const trust = await workspace.trust();
  if (reserveFor !== undefined) requireRole(trust, "applier", "reserve resources");

  const alike = name === undefined ? [] : (await trust?.members())?.filter((it) => looksAlike(it.name, name));
  const member = alike?.find((candidate) => candidate.name === name) ?? alike?.[0];
  return {
    lineage: await (await workspace.state()).prepareToWrite(),
    label,
    for: name === undefined ? undefined : { name, key: member?.key },
    authorKey: trust?.me.key,
  };
}

function mistake(summary: string, next: string): PravoError {
  return new PravoError("failed", { summary, next });
}
