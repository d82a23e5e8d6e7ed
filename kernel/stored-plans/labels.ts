import { PravoError } from "../model/diagnostics.ts";
import { suggest } from "../model/suggest.ts";
import { listSome } from "../model/words.ts";
import { holds } from "../ports/trust.ts";
import { releaseReservations } from "../run/claiming.ts";
import type { Workspace } from "../run/workspace.ts";
import { partKey, SUPERSESSION, type PlanMeta } from "./layout.ts";
import { readMetas, withProgress, type ListedPlan } from "./listing.ts";

// A label belongs to an author: a key in a sealed state, and otherwise an actor.

const authorOf = ({ provenance, actor }: PlanMeta) => provenance?.authorKey ?? actor;

export async function callerOf(workspace: Workspace): Promise<(meta: PlanMeta) => boolean> {
  const trust = await workspace.trust();
  const names = [trust?.me.key ?? workspace.options.actor, ...(trust?.formerKeys?.() ?? [])];
  return (meta) => names.includes(authorOf(meta));
}

async function labelled(workspace: Workspace, label: string) {
  const metas = (await readMetas(workspace)).filter((meta) => meta.label === label);
  return withProgress(workspace, metas);
}

/** A stale plan is still standing, since it can stop being stale. */
function isStanding({ meta, progress }: Pick<ListedPlan, "meta" | "progress">, now: number): boolean {
  const { completed, supersededBy } = progress;
  return completed === undefined && supersededBy === undefined && Date.parse(meta.expires) > now;
}

/** The ids of the caller's plans with this label. */
export async function plansToSupersede(workspace: Workspace, label: string | undefined): Promise<string[]> {
  if (label === undefined) return [];
  const isOwn = await callerOf(workspace);
  return (await labelled(workspace, label))
    .filter((plan) => isOwn(plan.meta) && isStanding(plan, workspace.now()))
    .map(({ meta }) => meta.id);
}

export async function supersede(workspace: Workspace, ids: readonly string[], by: string | null) {
  const { objects } = await workspace.state();
  const trust = await workspace.trust();
  for (const id of ids) {
    await objects.update(SUPERSESSION, partKey(id, "superseded"), (first) => (first ? undefined : { by }));
    if (!trust || holds(trust.me, "applier")) await releaseReservations(workspace, id);
  }
}

/** A plan with no changes is not stored, but what its label stood for is no longer wanted. Returns those ids. */
export async function withdrawLabel(workspace: Workspace, label: string | undefined): Promise<string[]> {
  const ids = await plansToSupersede(workspace, label);
  await supersede(workspace, ids, null);
  return ids;
}

/** The standing plan with this label or, so that an apply can say what became of it, the last that had it. */
export async function findLabelled(workspace: Workspace, label: string): Promise<PlanMeta> {
  const all = await labelled(workspace, label);
  const isOwn = await callerOf(workspace);
  const standing = all.filter((plan) => isStanding(plan, workspace.now()));
  const candidates = (standing.length > 0 ? standing : all).map(({ meta }) => meta);
  const [newest] = candidates;
  if (!newest) {
    const labels = (await readMetas(workspace)).flatMap((meta) => meta.label ?? []);
    throw new PravoError("failed", {
      summary: `no stored plan has the label ${label}`,
      next:
        suggest(label, labels) ??
        '"pravo plan list --all" lists the stored plans. One that changes no resource is not stored.',
    });
  }
  const own = candidates.find(isOwn);
  if (own || standing.every(({ meta }) => authorOf(meta) === authorOf(newest))) return own ?? newest;
  throw new PravoError("failed", {
    summary: `several authors use the label ${label}: ${listSome(candidates.map(({ id, actor }) => `${id} by ${actor}`))}`,
    next: "Give the id of the plan that you mean.",
  });
}

export function hasSameLabel(a: PlanMeta, b: PlanMeta): boolean {
  return a.label === b.label && authorOf(a) === authorOf(b);
}
