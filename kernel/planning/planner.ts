import type { Address } from "../model/address.ts";
import { messageOf, PravoError, throwAll, type Diagnostic } from "../model/diagnostics.ts";
import type { PlanOptions } from "../model/plan/options.ts";
import type { Plan } from "../model/plan/plan.ts";
import { enforce } from "../ports/hooks.ts";
import { Connections } from "../run/providers/connections.ts";
import type { Workspace } from "../run/workspace.ts";
import { findUnsettled, warnOf } from "../state/findings.ts";
import { ReadTimes } from "../state/read-times.ts";
import type { Moves } from "../state/snapshot.ts";
import { assemble } from "./assemble.ts";
import { judgeResources } from "./before-plan.ts";
import type { PlanContext } from "./context.ts";
import { leaveGraph } from "./handover.ts";
import { hazardsOf } from "./hazards.ts";
import { findMoves } from "./moves.ts";
import { withProtection } from "./protection.ts";
import { Refresher } from "./refresher.ts";
import { refusalsOf } from "./refusals.ts";
import { withSuccession } from "./relocations.ts";
import { removeUndeclared, type Removals } from "./removals.ts";
import { renameHints } from "./renames.ts";
import { SpecGraph } from "./spec-graph.ts";
import { withUndoing } from "./undoing/undoing.ts";
import { Walk } from "./walk.ts";

/** Compares the spec with the state. It writes no record and takes no claim. */
export async function makePlan(workspace: Workspace, options: PlanOptions = {}): Promise<Plan> {
  const [spec, packages, state] = await Promise.all([
    workspace.spec(),
    workspace.packages(),
    workspace.state(),
  ]);
  const [snapshot, readTimes] = await Promise.all([state.snapshot(), ReadTimes.load(state.objects)]);
  const begin = () => spec.begin(packages);
  let graph = new SpecGraph(begin());

  const declared = graph.resources();
  const verdict = await judgeResources(workspace, () => declared);
  enforce(verdict);
  const unsettled = await findUnsettled(state, snapshot);
  const warnings = [...unsettled.map((finding) => warnOf(finding, workspace.now())), ...verdict.warnings];

  const contextFor = (moves: Moves): PlanContext => {
    const moved = snapshot.after(moves);
    const connections = new Connections(workspace, packages, moved, begin, {
      locate: (address, path) => graph.evaluation.locate(address, path),
      warn: (warning) => warnings.push(warning),
    });
    const refresher = new Refresher(
      workspace,
      moved,
      readTimes,
      options.refresh ?? "age",
      spec.settings().refresh,
    );
    return { workspace, options, snapshot: moved, connections, refresher };
  };
  const movesIn = (revealed: SpecGraph): Moves => {
    const { moves, mistakes } = findMoves(revealed, snapshot);
    if (!options.destroy) throwAll(mistakes);
    return moves;
  };

  let context = contextFor(movesIn(graph));
  let walk = new Walk(graph, context);
  let removals: Removals;
  try {
    while (!options.destroy) {
      await walk.run();
      // A part that the walk has revealed may hold a `$from`, and was then planned as if it were new.
      const known = context.snapshot.moves;
      const late =
        graph.isFixed || walk.superseded ? [] : [...movesIn(graph)].filter(([to]) => !known.has(to));
      if (late.length > 0) context = contextFor(new Map([...known, ...late]));
      else if (!walk.superseded) break;
      walk = new Walk((graph = new SpecGraph(begin())), context);
    }
    removals = await withSuccession(await removeUndeclared(walk, context), graph, context);
    removals = withProtection(removals, graph, context.snapshot);
  } finally {
    // What the reads found holds whether or not a plan comes of it.
    const { refresher } = context;
    await refresher
      .excuseRunningApplies(state)
      .then(() => (options.noWrite ? undefined : refresher.save(state)))
      .catch((error: unknown) => warnings.push(unsaved(error)));
  }

  // What a deferred part has revealed is judged too.
  if (graph.resources().length > declared.length) {
    const second = await judgeResources(workspace, () => graph.resources());
    enforce(second);
    warnings.push(...second.warnings);
  }
  const stray = options.replace?.find((address) => graph.nodes.get(address)?.kind !== "resource");
  if (stray !== undefined) {
    throw new PravoError("failed", {
      summary: `--replace names ${stray}, which is not a resource of the spec`,
      next: '"pravo graph" lists the addresses.',
    });
  }
  const drafts = [...removals.drafts.values()];
  warnings.push(
    ...[...walk.lagging].sort().map(lagging),
    ...context.refresher.warnings(),
    ...hazardsOf(removals, context),
    ...renameHints(drafts, context.snapshot),
  );
  const refusals = refusalsOf(removals, graph, context);
  if (!options.advisory) throwAll(refusals);
  const assembled = await assemble(
    walk,
    removals,
    [...warnings, ...refusals.flatMap(({ diagnostics }) => diagnostics)],
    context,
  );
  const plan = await withUndoing(assembled, walk, context);
  leaveGraph(plan, spec, graph);
  return plan;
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
