import type { Address } from "../model/address.ts";
import { sortedSet } from "../model/collections.ts";
import { oneLine, PravoError } from "../model/diagnostics.ts";
import { describeSpan } from "../model/duration.ts";
import { reachable } from "../model/graph.ts";
import { mutates, type Change } from "../model/plan/change.ts";
import type { Plan } from "../model/plan/plan.ts";
import { makesObject } from "../model/record.ts";
import { listSome, onlyFlag } from "../model/words.ts";
import { doubleImports, objectsImported } from "../planning/imports.ts";
import type { Addressing, Spelling } from "../ports/language.ts";
import type { Wanted } from "../run/claiming.ts";
import { suggestAddress } from "../run/mistyped.ts";
import type { Workspace } from "../run/workspace.ts";
import { footprintOf } from "../state/queries.ts";
import type { Snapshot } from "../state/snapshot.ts";
import { writesOf, type Step } from "../verdict/outline.ts";
import type { Progress, SavedPlan } from "../verdict/saved-plan.ts";
import { conflictReasons, type Judgement } from "../verdict/status.ts";

/** Leaves out of `only` the recorded resources that a new plan need not change: an earlier run may have. */
export async function withoutFinished(
  workspace: Workspace,
  { changes }: Plan,
  only: readonly Address[] | undefined,
): Promise<readonly Address[] | undefined> {
  const planned = new Set(changes.map(({ address }) => address));
  if (!only || only.every((address) => planned.has(address))) return only;
  const { records } = await (await workspace.state()).snapshot();
  const isRecorded = (group: Address) =>
    records.has(group) ||
    [...records.keys()].some((address) => workspace.language.addresses.isUnder(address, group));
  const finished = new Set(only.filter((address) => !planned.has(address) && isRecorded(address)));
  for (const address of finished)
    workspace.warn({ address, summary: "--only names it, and it needs no change" });
  return only.filter((address) => !finished.has(address));
}

/** A run that was cut short after its last change has yet to write the outputs, and to note that it is through. */
export function resumable(
  judgement: Judgement,
  { expires }: Plan,
  { completed, supersededBy }: Progress,
  now: number,
): Judgement {
  const isOver =
    completed !== undefined ||
    supersededBy !== undefined ||
    (expires !== undefined && Date.parse(expires) <= now);
  return judgement.status === "applied" && !isOver ? { ...judgement, status: "partial" } : judgement;
}

/** The steps to run, in apply order: all that remain, or the closed part that `only` names. */
export function select(
  { changes }: Plan,
  { remaining, conflicts }: Pick<Judgement, "remaining" | "conflicts">,
  only: readonly Address[] | undefined,
  addressing?: Addressing,
): Step[] {
  const steps = [...remaining.values()];
  // A quiet step that conflicts is left out, unless a real change needs it: the next plan makes it again.
  const roots =
    only ??
    steps.filter((step) => mutates(step) || !conflicts.has(step.address)).map(({ address }) => address);
  const planned = new Set(changes.map(({ address }) => address));
  const strangers = roots.filter((address) => !planned.has(address));
  if (strangers[0] !== undefined) {
    const changed = changes.filter(mutates).map(({ address }) => address);
    throw new PravoError("failed", {
      summary: `--only names ${listSome(strangers)}, which the plan does not change`,
      next:
        suggestAddress(strangers[0], changed, addressing) ??
        `It changes: ${listSome(changed, 20) || "nothing"}.`,
    });
  }

  const closure = reachable(roots, (address) => remaining.get(address)?.needs ?? []);
  const selected = steps.filter(({ address }) => closure.has(address));
  const real = selected.filter(mutates).map(({ address }) => address);
  const named = new Set(roots);
  const missing = real.filter((address) => !named.has(address));
  if (missing.length === 0) return selected;
  throw new PravoError("failed", {
    summary: `these changes cannot be applied without ${listSome(missing)}`,
    next: `The smallest closed set is: ${onlyFlag(sortedSet(real))}`,
  });
}

/** The changes of these steps, less those that are allowed to make a second object. */
export function withoutAllowed(
  { changes }: Plan,
  steps: readonly Step[],
  allowCreate: readonly Address[] = [],
): Change[] {
  const due = new Set(steps.map(({ address }) => address));
  for (const address of allowCreate) due.delete(address);
  return changes.filter(({ address }) => due.has(address));
}

/** What these steps write and rely on, and the objects that they import. */
export async function claimFor(
  workspace: Workspace,
  { plan, id }: SavedPlan,
  steps: readonly Step[],
): Promise<Wanted> {
  const exclusive = steps.flatMap(writesOf);
  const written = new Set(exclusive);
  const imports = plan.changes.filter((change) => change.import !== undefined && written.has(change.address));
  const types = new Set(imports.map(({ type }) => type));
  // An object that can be imported may be one whose create has yet to reach its record.
  const records = types.size > 0 ? (await (await workspace.state()).snapshot()).records.values() : [];
  const creating = [...records].flatMap(({ data: { address, intent } }) =>
    intent && makesObject(intent) && types.has(intent.type) ? address : [],
  );
  const used = sortedSet([...steps.flatMap(({ uses }) => uses), ...creating]);
  return {
    kind: "apply",
    exclusive,
    shared: used.filter((address) => !written.has(address)),
    ...(imports.length > 0 && { imports: objectsImported(imports) }),
    plan: id,
    writes: footprintOf(plan.changes.filter(({ address }) => written.has(address))),
  };
}

/** Why the selected steps cannot be applied now, if they cannot. */
export function obstacle(
  plan: Plan,
  judgement: Judgement,
  steps: readonly Step[],
  now: number,
): PravoError | undefined {
  if (judgement.status === "applied") {
    return new PravoError("stale", {
      summary: "this plan has already been applied",
      next: 'Run "pravo plan" for a new one.',
    });
  }
  if (judgement.status === "expired") {
    const age = describeSpan(now - Date.parse(plan.expires ?? plan.created));
    return new PravoError("stale", {
      summary: `this plan expired ${age} ago`,
      next: 'Run "pravo plan" again.',
    });
  }
  if (judgement.status !== "stale" && !steps.some(({ address }) => judgement.conflicts.has(address)))
    return undefined;

  const { applicable } = judgement;
  const next =
    applicable.length > 0 ? `The rest still applies with: ${onlyFlag(sortedSet(applicable))}` : undefined;
  return stalePlan(conflictReasons(judgement), next);
}

/** An object that a step imports may have been taken at another address since the plan was made. */
export function importObstacle(
  { changes }: Plan,
  steps: readonly Step[],
  snapshot: Snapshot,
  spell: Spelling,
): PravoError | undefined {
  const selected = new Set(steps.map(({ address }) => address));
  const taken = doubleImports(
    changes.filter(({ address }) => selected.has(address)),
    snapshot,
    spell,
  );
  return taken.length > 0 ? stalePlan(taken.map(oneLine)) : undefined;
}

export function stalePlan(reasons: readonly string[], next?: string): PravoError {
  const detail = reasons.map((reason) => `- ${reason}`).join("\n");
  return new PravoError("stale", { summary: 'saved plan is stale; run "pravo plan" again:', detail, next });
}
