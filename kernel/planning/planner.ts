import type { Address } from "../model/address.ts";
import { messageOf, PravoError, throwAll, type Diagnostic } from "../model/diagnostics.ts";
import { isPartial, isThorough, type PlanOptions } from "../model/plan/options.ts";
import type { Plan } from "../model/plan/plan.ts";
import { enforce } from "../ports/hooks.ts";
import { announceDrift } from "../run/observers.ts";
import { providersIn } from "../run/providers/leftovers.ts";
import type { Workspace } from "../run/workspace.ts";
import { findUnsettled, warnOf } from "../state/findings.ts";
import { ReadTimes } from "../state/read-times.ts";
import type { Snapshot } from "../state/snapshot.ts";
import { assemble } from "./assemble.ts";
import { judgeResources } from "./before-plan.ts";
import { declaredProviders, providersWalked } from "./declared-providers.ts";
import { withFingerprints, type Walked } from "./fingerprints.ts";
import { hazardsOf } from "./hazards.ts";
import {
  goesByAge,
  requireNoStrays,
  requireWithinBounds,
  TooNarrow,
  touchesNoOther,
  wholeStats,
} from "./parts/bounds.ts";
import { narrowed, type Narrowing } from "./parts/settled.ts";
import { Passes } from "./passes.ts";
import { withProtection } from "./protection.ts";
import { checkSteps, withSteps } from "./provisioning.ts";
import { refusalsOf } from "./refusals.ts";
import { withMovesAndDeposed } from "./relocations.ts";
import { removeUndeclared, type Removals } from "./removals.ts";
import { renameHints } from "./renames.ts";
import { replacingAmong } from "./replacing.ts";
import { withoutRestated } from "./restated.ts";
import { SpecGraph } from "./spec-graph.ts";
import { withUndoing } from "./undoing/undoing.ts";
import { unfoundIn, warnOfUnfound } from "./unfound.ts";

/** Compares the spec with the state. It writes no record and takes no claim. */
export async function makePlan(workspace: Workspace, options: PlanOptions = {}): Promise<Plan> {
  const { plan, walked } = await planForApply(workspace, options);
  return options.fleeting || options.advisory ? plan : withFingerprints(plan, walked);
}

/** Also gives the graph, where an apply in this run can use it and so need not search the spec again. */
export async function planForApply(
  workspace: Workspace,
  asked: PlanOptions = {},
  /** What to plan against, in place of the state. */
  supposed?: Snapshot,
): Promise<Planned> {
  const { destroy, full, advisory, evaluatesAll, refresh = "age", replace } = asked;
  const isOfAll = [supposed, destroy, full, advisory, evaluatesAll, isPartial(asked)].some(Boolean);
  const followsChange = !isOfAll && (refresh === "age" || refresh === "false");
  const narrowing = followsChange ? await narrowed(workspace, replace) : undefined;
  try {
    if (narrowing) return await planOf(workspace, asked, narrowing.snapshot, narrowing);
  } catch (error) {
    // A mistake is told as the whole spec shows it.
    if (!(error instanceof TooNarrow || (error instanceof PravoError && error.failure === "invalid-spec")))
      throw error;
  }
  return planOf(workspace, asked, supposed);
}

interface Planned {
  readonly plan: Plan;
  readonly graph?: SpecGraph;
  readonly walked: Walked;
}

async function planOf(
  workspace: Workspace,
  asked: PlanOptions,
  given?: Snapshot,
  narrowing?: Narrowing,
): Promise<Planned> {
  const [whole, , state] = await Promise.all([workspace.spec(), workspace.packages(), workspace.state()]);
  const [snapshot, readTimes] = await Promise.all([
    given ?? state.snapshot({ isThorough: isThorough(asked.refresh) }),
    ReadTimes.load(state.objects),
  ]);
  const { retired } = await state.rulebook.home.read("known");
  const options = (snapshot.notice ?? retired) ? { ...asked, noWrite: true } : asked;
  const packages = await workspace.packages(providersIn(snapshot));

  const spec = { begin: () => (narrowing?.part ?? whole).begin(packages), settings: () => whole.settings() };
  const first = new SpecGraph(spec.begin(), narrowing?.part.ranges);
  const declared = first.resources();
  if (!narrowing || goesByAge(narrowing, first, whole.settings().refresh)) await readTimes.complete();
  await checkSteps(first.evaluation, workspace);
  // A tap that looks at the resources is shown them all.
  let all: SpecGraph | undefined;
  const verdict = await judgeResources(workspace, () =>
    narrowing ? (all = new SpecGraph(whole.begin(packages))).resources() : declared,
  );
  if (all) throw new TooNarrow();
  enforce(verdict);

  const unsettled = await findUnsettled(state, snapshot);
  if (narrowing) requireNoStrays(narrowing, first, unsettled);
  const warnings = [...unsettled.map((finding) => warnOf(finding, workspace.now())), ...verdict.warnings];
  const warn = (warning: Diagnostic) => void warnings.push(warning);
  if (snapshot.notice) warn(snapshot.notice);
  else if (state.custodian && (narrowing ?? !given)) warnings.push(...(await state.custodian.objections()));

  const passes = new Passes({ workspace, options, spec, packages, snapshot, readTimes, warn }, first);
  let removals: Removals;
  let unfound: Address[];
  let isAbandoned = false;
  try {
    if (!options.destroy) await passes.settle();
    removals = await withRemovals(passes);
    if (narrowing) requireWithinBounds(narrowing, passes.walk, removals.drafts, passes.context);
    unfound = await unfoundIn(removals, passes.walk, passes.context, packages);
  } catch (error) {
    isAbandoned = error instanceof TooNarrow;
    throw error;
  } finally {
    await passes.close();
    // What the reads found holds whether or not a plan comes of it.
    const { refresher } = passes.context;
    await refresher
      .excuseRunningApplies(state)
      .then(() => (options.noWrite || isAbandoned ? undefined : refresher.save(state)))
      .catch((error: unknown) => warn(unsaved(error)));
  }
  const { walk, context } = passes;
  const { graph } = walk;

  // What a deferred part has revealed is judged too.
  if (graph.resources().length > declared.length) {
    const second = await judgeResources(workspace, () => graph.resources());
    enforce(second);
    warnings.push(...second.warnings);
  }
  const resources = options.replace ? graph.resources().map(({ address }) => address) : [];
  const replacing = replacingAmong(context, resources, walk.coverage.has);
  const strays = [...replacing.strays, ...walk.coverage.strays()];
  // A mistyped exclusion would destroy what it was meant to spare.
  const isLenient =
    workspace.language.habits?.ignoresStrayReplace && !(options.destroy && options.exclude?.length);
  if (strays.length > 0 && !isLenient) throw new PravoError("failed", strays);
  warnings.push(...strays);
  if (replacing.spared.length > 0) throw new PravoError("failed", replacing.spared);
  const drafts = [...removals.drafts.values()];
  unfound = unfound.filter((address) => !context.refresher.changing.has(address));
  warnings.push(
    ...[...walk.lagging].sort().map(lagging),
    ...walk.warnings,
    ...context.refresher.warnings(),
    ...hazardsOf(removals, context, packages),
    ...warnOfUnfound(unfound),
    ...renameHints(drafts, context.snapshot, workspace.language.spell),
  );
  const refusals = refusalsOf(removals, graph, context);
  if (!options.advisory) throwAll(refusals);
  const assembled = await assemble(
    walk,
    removals,
    [...warnings, ...refusals.flatMap(({ diagnostics }) => diagnostics)],
    { ...context, options: { ...options, replace: replacing.addresses } },
  );
  const stats = narrowing
    ? await wholeStats(assembled.stats, narrowing, context, readTimes)
    : assembled.stats;
  const made = snapshot.notice ? withoutRestated(assembled) : { ...assembled, stats };
  announceDrift(workspace, made);
  const plan = await withUndoing(unfound.length > 0 ? { ...made, unfound } : made, walk, context);
  // Any other walk has left some providers without the values that they read.
  if (!options.destroy && !isPartial(options))
    providersWalked.set(
      plan.changes,
      declaredProviders(graph.nodes, (at) => graph.latest(at), plan.changes),
    );
  // The apply supplies other values, which must not change the nodes, and must see none that is closed.
  const isReusable = graph.isFixed && ![...graph.nodes.values()].some(({ kind }) => kind === "ephemeral");
  const isEnough = !narrowing || (graph === first && touchesNoOther(plan, graph, packages));
  const walked = { graph, workspace, connections: context.connections };
  return { plan, graph: isReusable && isEnough ? graph : undefined, walked };
}

/** Adds to the walk's changes those that only the records call for. */
async function withRemovals({ walk, context, waiting }: Passes): Promise<Removals> {
  const undeclared = await removeUndeclared(walk, waiting, context);
  const removals = await withMovesAndDeposed(undeclared, walk, context);
  const { graph } = walk;
  return withSteps(withProtection(removals, graph, context.snapshot), graph.evaluation, context);
}

function lagging(address: Address): Diagnostic {
  return {
    address,
    summary: "its new settings are known only after apply, so its resources were planned under the old ones",
    next: "Plan again after this apply, to see what the new settings change.",
  };
}

function unsaved(error: unknown): Diagnostic {
  return {
    summary: `what the reads found could not be saved: ${messageOf(error)}`,
    next: "With read-only access to the state, pass --no-write.",
  };
}
