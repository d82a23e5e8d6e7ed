import { messageOf, PravoError } from "../model/diagnostics.ts";
import { digestOf } from "../model/digest.ts";
import { DAY, describeSpan, HOUR } from "../model/duration.ts";
import { consult } from "../ports/hooks.ts";
import { PLANS } from "../ports/keys.ts";
import type { Listed } from "../ports/store.ts";
import { holds, requireRole } from "../ports/trust.ts";
import { requestOf } from "../run/claiming.ts";
import { surroundingsOf } from "../run/hooks.ts";
import type { Workspace } from "../run/workspace.ts";
import { tryClaim } from "../state/acquire.ts";
import { isLive, readClaims } from "../state/claims.ts";
import { Lease } from "../state/lease.ts";
import type { Objects } from "../state/objects.ts";
import { DIGESTED } from "../verdict/plan-file.ts";
import { conflictReasons } from "../verdict/status.ts";
import { advanceProgress, isWhole, partKey, PARTS, readProgress, storedParts } from "./layout.ts";
import { listPlans, type ListedPlan } from "./listing.ts";
import { planSummaryDocument } from "./summary.ts";

/** A stale plan stays readable this long after a collection first saw it stale. */
export const STALE_GRACE = HOUR;
const APPLIED_GRACE = DAY;
const SMALL_COLLECTION = 10;

export interface GcOptions {
  readonly dryRun?: boolean;
  /** Also remove the plans that were not applied and were made longer ago than this. */
  readonly olderThan?: number;
  /** Remove no more than this many. */
  readonly limit?: number;
}

export interface Collected {
  readonly id: string;
  readonly author: string;
  readonly why: string;
}

export interface Collection {
  readonly removed: Collected[];
  /** Seen stale for the first time. */
  readonly marked: Collected[];
  /** Due for removal, but in use or kept by a plugin. */
  readonly kept: Collected[];
}

/** Removes the stored plans that nobody will apply. */
export async function collectPlans(workspace: Workspace, options: GcOptions = {}): Promise<Collection> {
  const state = await workspace.state();
  if (!options.dryRun) requireRole(await workspace.trust(), "applier", "collect plans");
  const collection: Collection = { removed: [], marked: [], kept: [] };

  const plans = await listPlans(workspace);
  const listing = new Map((await state.objects.list(PLANS)).map((object) => [object.key, object]));

  for (const listed of plans) {
    const { meta, progress, judgement } = listed;
    const entry = (why: string) => ({ id: meta.id, author: meta.actor, why });
    const why = whyRemove(listed, workspace.now(), options);
    const isStale = judgement.status === "stale";

    if (why !== undefined) {
      if (collection.removed.length === options.limit) continue;
      const keeper = await remove(workspace, listed, listing, options);
      if (keeper === undefined) collection.removed.push(entry(why));
      else collection.kept.push(entry(keeper));
    } else if (isStale !== (progress.staleSince !== undefined)) {
      if (isStale) collection.marked.push(entry(staleness(listed)));
      const staleSince = isStale ? state.now() : undefined;
      if (!options.dryRun)
        await advanceProgress(state.objects, meta.id, (current) => ({ ...current, staleSince }));
    }
  }
  if (!options.dryRun) await removeLeftovers(workspace, listing);
  return collection;
}

/** Storing a plan tidies up a little, if its author may, and leaves a large backlog to `plan gc`. */
export async function collectSomePlans(workspace: Workspace): Promise<void> {
  const trust = await workspace.trust();
  if (trust && !holds(trust.me, "applier")) return;
  await collectPlans(workspace, { limit: SMALL_COLLECTION }).catch((error: unknown) => {
    workspace.warn({ summary: `old plans were not collected: ${messageOf(error)}` });
  });
}

function whyRemove(listed: ListedPlan, now: number, { olderThan = Infinity }: GcOptions): string | undefined {
  const { meta, progress, judgement } = listed;
  const since = (time: string) => now - Date.parse(time);
  if (judgement.appliedAt !== undefined) {
    const age = since(judgement.appliedAt);
    return age >= APPLIED_GRACE ? `applied ${describeSpan(age)} ago` : undefined;
  }
  // A rejected plan stays until then, for its author to read why.
  if (since(meta.expires) >= 0) return `expired ${describeSpan(since(meta.expires))} ago`;
  if (judgement.status === "stale" && progress.staleSince && since(progress.staleSince) > STALE_GRACE)
    return staleness(listed);
  return since(meta.created) > olderThan
    ? `made ${describeSpan(since(meta.created))} ago, and not applied`
    : undefined;
}

function staleness({ judgement }: ListedPlan): string {
  return ["stale", ...conflictReasons(judgement).slice(0, 1)].join(", ");
}

const IN_USE = {
  apply: "an apply is running from it",
  edit: "it is in use",
  retirement: "the state is being retired",
  collection: "another collection is removing it",
  reservation: "it holds a reservation",
};

/** The objects under `plans/`, by key. They are listed once, however many plans are removed. */
type Listing = ReadonlyMap<string, Listed>;

/** Undefined once it is removed; otherwise, what keeps it. */
async function remove(
  workspace: Workspace,
  listed: ListedPlan,
  listing: Listing,
  { dryRun }: GcOptions,
): Promise<string | undefined> {
  const { id } = listed.meta;
  const state = await workspace.state();
  const { objects } = state;
  const user = (await readClaims(objects)).find(
    ({ data }) => data.plan === id && isLive(data, workspace.now()),
  );
  if (user) return IN_USE[user.data.kind];
  const keeper = await askHooks(workspace, listed, false);
  if (keeper !== undefined || dryRun) return keeper;

  const request = await requestOf(workspace, { kind: "collection", exclusive: [], shared: [], plan: id });
  const lease = await tryClaim(state, request, (await workspace.settings()).lease);
  if (!(lease instanceof Lease)) return IN_USE[lease?.claim.kind ?? "edit"];
  try {
    // An apply notes itself in the progress before it does anything else.
    const progress = await readProgress(objects, id);
    if (!(await state.store.get(partKey(id, "meta")))) return IN_USE.collection;
    if (digestOf(progress) !== digestOf({ ...listed.progress, supersededBy: undefined }))
      return "it has just been used";
    if (!(await lease.confirm())) return IN_USE.edit;
    await removeObjects(objects, id, listing);
  } finally {
    await lease.release();
  }
  await askHooks(workspace, listed, true);
  return undefined;
}

async function askHooks(
  workspace: Workspace,
  listed: ListedPlan,
  removed: boolean,
): Promise<string | undefined> {
  const keepers: string[] = [];
  const keep = (reason = "a plugin keeps it") => void keepers.push(reason);
  const subject = () => ({ plan: planSummaryDocument(listed), removed, keep });
  const { warnings, denials } = await consult(
    workspace.run.host.hooks.onGc,
    await surroundingsOf(workspace),
    subject,
  );
  for (const warning of warnings) workspace.warn(warning);
  if (denials.length > 0) throw new PravoError("refused", denials);
  return keepers[0];
}

async function removeObjects(objects: Objects, id: string, listing: Listing): Promise<void> {
  for (const part of PARTS) {
    const object = listing.get(partKey(id, part));
    if (object) await objects.remove(object);
  }
}

/** What a run left that died while it stored or removed a plan. */
async function removeLeftovers(workspace: Workspace, listing: Listing): Promise<void> {
  const { objects } = await workspace.state();
  for (const [id, parts] of await storedParts(objects)) {
    if (isWhole(parts)) continue;
    const plan = await objects.read(DIGESTED, partKey(id, "plan"));
    // Its summary may be about to be written.
    if (!plan || workspace.now() - Date.parse(plan.data.plan.created) > DAY)
      await removeObjects(objects, id, listing);
  }
}
