import type { Address } from "../model/address.ts";
import { sortedSet } from "../model/collections.ts";
import { PravoError, throwAll } from "../model/diagnostics.ts";
import { mutates, tally } from "../model/plan/change.ts";
import { isAnyUnknown } from "../model/plan/checks.ts";
import { doomedBy, namingOf } from "../model/plan/names.ts";
import type { Declarations } from "../model/trail.ts";
import { equal } from "../model/value.ts";
import { noteSettled } from "../planning/parts/noting.ts";
import { recall } from "../planning/parts/settled.ts";
import type { SpecGraph } from "../planning/spec-graph.ts";
import { enforce } from "../ports/hooks.ts";
import { requireRole } from "../ports/trust.ts";
import { raiseConflict, releaseReservations, transact } from "../run/claiming.ts";
import { providersNamed } from "../run/providers/leftovers.ts";
import type { Workspace } from "../run/workspace.ts";
import { findUnsettled, warnOf } from "../state/findings.ts";
import type { Snapshot } from "../state/snapshot.ts";
import type { State } from "../state/state.ts";
import type { Transaction } from "../state/transaction.ts";
import { previewed } from "../verdict/estate/asked.ts";
import { Gate } from "../verdict/gate.ts";
import { inputChanges, versionChanges } from "../verdict/inputs.ts";
import { outlineOf, type Step } from "../verdict/outline.ts";
import { storedIdOf, type SavedPlan } from "../verdict/saved-plan.ts";
import { judge, type Judgement } from "../verdict/status.ts";
import { accountFor } from "./account.ts";
import type { Doubt } from "./audit/audit.ts";
import { requireImportsSeen } from "./missing-imports.ts";
import { requireNoRejection } from "./objections.ts";
import { withGroupsSpelt } from "./part.ts";
import { adoptLate, adoptLatest } from "./recovery.ts";
import { requireNoRepeat } from "./repeats.ts";
import { replan } from "./replan/replan.ts";
import { reportApply, type Begun } from "./report.ts";
import { runSteps, type ApplyResult } from "./running.ts";
import {
  claimFor,
  importObstacle,
  obstacle,
  resumable,
  select,
  stalePlan,
  withoutAllowed,
  withoutFinished,
} from "./selection.ts";
import { coveringReads, type Coverage } from "./widening.ts";

export interface ApplyOptions {
  /** A closed part of the plan's changes, by their addresses or their groups'. */
  readonly only?: readonly Address[];
  /** Where a create whose outcome is unknown may be repeated. */
  readonly allowCreate?: readonly Address[];
  /** How long to wait for the claims of others, in milliseconds. */
  readonly lockTimeout?: number;
  /** If the spec's files have changed, plan again, and go on if the plan's changes come out the same. */
  readonly replan?: boolean;
  /** This run has just made the plan, so the state is not read again until the claim is held. */
  readonly justMade?: boolean;
  /** What `planForApply` gave with that plan. It serves one apply. */
  readonly graph?: SpecGraph;
}

/** Thrown for a plan that the state has moved under, before anything is changed. */
export class Overtaken extends PravoError {
  constructor(
    { failure, diagnostics }: PravoError,
    /** The run first waited for another's claim, so that other run is the likely cause. */
    readonly hasWaited: boolean,
  ) {
    super(failure, diagnostics);
  }
}

const LATE_ARRIVAL = {
  summary: "a late result has changed the state since the plan was made",
  next: "Run the command again.",
};

/** Refuses a reader and an unsafe store, so that it can come before any provider is called. Adopts late results. */
export async function prepareToApply(
  workspace: Workspace,
  { lockTimeout }: ApplyOptions = {},
): Promise<void> {
  await recall(workspace);
  await workspace.packages();
  await requireWriter(workspace);
  const state = await workspace.state();
  await state.custodian?.requireUncontested();
  await state.prepareToWrite();
  await adoptLate(workspace, lockTimeout);
}

async function requireWriter(workspace: Workspace): Promise<void> {
  requireRole(await workspace.trust(), "applier", "apply");
}

async function beforeApply(state: State): Promise<void> {
  if (!state.custodian) return;
  await state.prepareToWrite();
  await state.custodian.beforeApply();
}

/** Applies what remains of a plan. Whatever fails, all that finished is recorded, and the same call resumes. */
export async function applyPlan(
  workspace: Workspace,
  kept: SavedPlan,
  options: ApplyOptions = {},
): Promise<ApplyResult> {
  await requireWriter(workspace);
  await beforeApply(await workspace.state());
  const storedId = storedIdOf(kept);
  const given = await withNaming(workspace, kept);
  options = { ...options, only: withGroupsSpelt(given.plan, options.only, workspace.language.addresses) };
  if (options.justMade)
    options = { ...options, only: await withoutFinished(workspace, given.plan, options.only) };
  else await adoptLate(workspace, options.lockTimeout);
  const { saved, steps, remaining } = await scopeOf(workspace, given, options, storedId);
  const { plan } = saved;
  const isResuming = (await saved.progress()).txns.length > 0;
  const hasLooseEnds = plan.owesReads === true || isResuming || isAnyUnknown(plan.checks);
  if (steps.length === 0 && plan.outputs.length === 0 && !hasLooseEnds) {
    await (await workspace.state()).refreshIndex();
    await noteSettled(workspace, plan);
    return { applied: tally([]), left: [...remaining.values()].filter(mutates).length };
  }

  const wanted = await claimFor(workspace, saved, steps);
  const { exclusive } = wanted;
  const written = new Set(exclusive);

  let begun: Begun | undefined;
  let hasWaited = false;
  const underClaim = async (transaction: Transaction, coverage: Coverage) => {
    const { snapshot } = transaction;
    const guard = await requireNoRejection(workspace, storedId);
    if (await adoptLatest(workspace, transaction, written))
      throw new Overtaken(new PravoError("stale", LATE_ARRIVAL), hasWaited);
    const work = await workOf(workspace, saved, snapshot, options, hasWaited);
    const guarded = withoutAllowed(plan, work.steps, options.allowCreate);
    await requireNoRepeat(workspace, guarded, snapshot);
    await requireImportsSeen(workspace, guarded, snapshot);
    await warnOfUnsettled(workspace, saved, snapshot, written);
    const claimed = new Set(steps.map(({ address }) => address));
    const runnable = work.steps.filter(({ address }) => claimed.has(address));
    const { remaining } = work.judgement;
    const selected = new Set(runnable.map(({ address }) => address));
    const binding = { transaction, remaining, selected, ...coverage(transaction) };
    const gate = new Gate(workspace, plan, { saved: options.justMade ? undefined : saved, binding });
    const ruling = await gate.judge();
    const { warnings, denials, lacking } = ruling;
    for (const warning of warnings) workspace.warn(warning);
    enforce({ warnings, denials: [...denials, ...lacking] });

    const begin = async (declarations?: Declarations) => {
      await saved.advance((progress) => ({ ...progress, txns: [...progress.txns, transaction.id] }));
      await transaction.begin(
        [...exclusive, ...[...plan.outputs, ...(plan.fed ?? [])].map(({ address }) => address)],
        undefined,
        await accountFor(workspace, { ...saved, plan: { ...plan, declarations } }, ruling, written, snapshot),
        guard,
      );
      const [{ time }, { approvers }] = [transaction.attribution(), ruling.approvals];
      begun = { saved, transaction, time, approvers, steps: runnable, remaining: [...remaining.values()] };
    };
    const doubt = options.justMade ? undefined : await doubtOf(saved, saved !== given);
    return runSteps(workspace, saved, transaction, {
      gate,
      remaining,
      steps: runnable,
      begin,
      doubt,
      graph: options.graph,
    });
  };
  const { lockTimeout: timeout, graph } = options;
  const expected = previewed.get(plan.changes);
  const result = await coveringReads(workspace, wanted, { expected, timeout }, (covering, coverage) => {
    const body = (transaction: Transaction, wasDelayed: boolean) => {
      hasWaited ||= wasDelayed;
      return underClaim(transaction, coverage);
    };
    return transact(workspace, covering, timeout, body, graph?.ranges);
  }).catch((error: unknown) => {
    if (begun) reportApply(workspace, begun, { error });
    throw error;
  });
  if (begun) reportApply(workspace, begun, { result });
  await noteSettled(workspace, plan);

  // A reservation that cannot be released ends by itself.
  if (saved.id && result.left === 0) await releaseReservations(workspace, saved.id).catch(() => undefined);
  return result;
}

/** The order of an apply does not rest on the plan's word, which a plan of the first format does not give. */
async function withNaming(workspace: Workspace, saved: SavedPlan): Promise<SavedPlan> {
  const packages = await workspace.packages(providersNamed(saved.plan.inputs.providers));
  const namedBy = namingOf(saved.plan.changes.flatMap(doomedBy), packages);
  return { ...saved, plan: { ...saved.plan, namedBy } };
}

async function doubtOf(saved: SavedPlan, isReplanned: boolean): Promise<Doubt> {
  const txns = new Set((await saved.progress()).txns);
  return { txns, isReplanned, canBeApproved: saved.provenance !== undefined };
}

interface Scope extends Pick<Judgement, "remaining"> {
  /** As this checkout applies it. */
  readonly saved: SavedPlan;
  readonly steps: readonly Step[];
}

/** What to claim. A plan that cannot be applied is refused here, before it holds anyone up. */
async function scopeOf(
  workspace: Workspace,
  saved: SavedPlan,
  options: ApplyOptions,
  storedId?: string,
): Promise<Scope> {
  const { plan } = saved;
  const snapshot = options.justMade ? undefined : await (await workspace.state()).snapshot();
  await requireNoRejection(workspace, storedId);
  const inputs = await workspace.inputs();
  if (equal(plan.inputs.files, inputs.files))
    throwAll(Object.keys(plan.inputs.providers).flatMap((source) => workspace.whyUnopened(source) ?? []));
  const changed = inputChanges(plan.inputs, inputs);
  if (versionChanges(plan.inputs, inputs).length > 0) throw stalePlan(changed);
  if (changed.length > 0 && !options.replan) {
    const next = "With --replan it is planned again, and applied if its changes come out identical.";
    throw stalePlan(changed, saved.id && next);
  }

  if (!snapshot) {
    const remaining = new Map(outlineOf(plan).steps.map((step) => [step.address, step]));
    const steps = select(
      plan,
      { remaining, conflicts: new Map() },
      options.only,
      workspace.language.addresses,
    );
    return { saved, remaining, steps };
  }
  let work = await workOf(workspace, saved, snapshot, options);
  if (changed.length > 0) {
    saved = { ...saved, plan: await replan(workspace, plan, work.judgement, snapshot) };
    work = await workOf(workspace, saved, snapshot, options);
  }
  return { saved, steps: work.steps, remaining: work.judgement.remaining };
}

async function workOf(
  workspace: Workspace,
  saved: SavedPlan,
  snapshot: Snapshot,
  { only }: ApplyOptions,
  hasWaited = false,
) {
  const { plan, id } = saved;
  const progress = await saved.progress();
  const judgement = resumable(
    judge(outlineOf(plan), progress, snapshot, workspace.now()),
    plan,
    progress,
    workspace.now(),
  );
  const steps = select(plan, judgement, only, workspace.language.addresses);
  const error =
    obstacle(plan, judgement, steps, workspace.now()) ??
    importObstacle(plan, steps, snapshot, workspace.language.spell);
  if (!error) return { judgement, steps };

  const addrs = sortedSet(judgement.conflicts.keys());
  if (addrs.length > 0) {
    const verdict = await raiseConflict(workspace, { kind: "stale", addrs, actor: plan.actor, planId: id });
    for (const warning of [...verdict.warnings, ...verdict.denials]) workspace.warn(warning);
  }
  throw new Overtaken(error, hasWaited);
}

/** A call that was cut short since the plan was made is about to be made again, so it must not go unseen. */
async function warnOfUnsettled(
  workspace: Workspace,
  { plan }: SavedPlan,
  snapshot: Snapshot,
  written: ReadonlySet<Address>,
): Promise<void> {
  for (const finding of await findUnsettled(await workspace.state(), snapshot)) {
    const warning = warnOf(finding, workspace.now());
    const wasShown = plan.warnings.some(
      ({ address, summary }) => address === warning.address && summary === warning.summary,
    );
    if (written.has(finding.address) && !wasShown) workspace.warn(warning);
  }
}
