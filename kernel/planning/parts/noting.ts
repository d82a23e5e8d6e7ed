import type { Address } from "../../model/address.ts";
import { sortedSet } from "../../model/collections.ts";
import type { Plan } from "../../model/plan/plan.ts";
import { markedOf } from "../../model/record.ts";
import type { Part } from "../../ports/spec.ts";
import { Connections } from "../../run/providers/connections.ts";
import type { Workspace } from "../../run/workspace.ts";
import { ReadTimes } from "../../state/read-times.ts";
import type { Snapshot } from "../../state/snapshot.ts";
import type { Glance } from "../../state/state.ts";
import { looksOf } from "../assemble.ts";
import type { PlanContext } from "../context.ts";
import { Declarer, hasValue, outputOf } from "../declaration.ts";
import { reasonsToPlan } from "../reasons.ts";
import { Refresher } from "../refresher.ts";
import { SpecGraph } from "../spec-graph.ts";
import { hasSameProviders, narrowed, providersOf } from "./settled.ts";
import { searchFor, unrecordedOf } from "./unrecorded.ts";

/**
 * After an apply or a push, notes which resources and outputs a plan would leave alone. It takes nobody's word for that: it
 * evaluates the spec with the records as they stand, and asks no provider. It is only a cache, so a failure is none
 * of the run's.
 */
export async function noteSettled(
  workspace: Workspace,
  { data = {}, destroy }: Partial<Plan> = {},
): Promise<void> {
  const note = async () => {
    const [spec, state] = [await workspace.spec(), await workspace.state()];
    if (destroy || !spec.divide || !state.logHead) return;
    const narrowing = await narrowed(workspace);
    if (narrowing) {
      const found = await compare(workspace, narrowing.part, narrowing.snapshot, data).catch(() => undefined);
      if (found && hasSameProviders(narrowing.settled, found.providers))
        return write(workspace, narrowing.glance, {
          ...found,
          hasOwnAges: found.hasOwnAges ?? narrowing.settled.hasOwnAges,
        });
    }
    const [part, glance] = [spec.divide()?.part([]), await state.glance()];
    const snapshot = part && (await glance?.snapshot());
    if (part && glance && snapshot)
      await write(workspace, glance, await compare(workspace, part, snapshot, data));
  };
  await note().catch(() => undefined);
}

async function write(
  workspace: Workspace,
  { shards, front }: Glance,
  found: Awaited<ReturnType<typeof compare>>,
) {
  const { notes, doubts, providers, hasOwnAges } = found;
  if (notes === undefined) return;
  const [state, packages] = [await workspace.state(), await workspace.packages()];
  await state.settled.write({
    shards,
    front: front.map(({ key, version, data }) => [key, data.address, version]),
    versions: packages.map(({ source, version }) => [source, version]),
    providers: [...providers],
    doubts,
    hasOwnAges,
    notes,
  });
}

async function compare(workspace: Workspace, part: Part, snapshot: Snapshot, data: Plan["data"]) {
  const packages = await workspace.packages();
  const evaluation = part.begin(packages);
  for (const [address, value] of Object.entries(data)) evaluation.supply(address as Address, value);
  for (const [address, resource] of snapshot.resources) evaluation.supply(address, markedOf(resource));
  const graph = new SpecGraph(evaluation);
  evaluation.check();

  const connections = new Connections(workspace, packages, snapshot, () => part.begin(packages), {
    locate: () => undefined,
    lateIn: () => [],
    warn: () => undefined,
  });
  const readTimes = ReadTimes.none((await workspace.state()).objects);
  const refresher = new Refresher(workspace, snapshot, readTimes, "false", 0);
  const context = { workspace, options: {}, snapshot, connections, refresher };
  const declarer = new Declarer(
    graph.nodes,
    (at) => graph.latest(at),
    connections,
    workspace.redactor,
    snapshot,
  );
  const all = sortedSet([...graph.nodes.keys(), ...snapshot.resources.keys(), ...snapshot.outputs.keys()]);
  const unsettled = all.filter((address) => !isSettled(address, graph, declarer, context));
  const providers = providersOf(graph, declarer);
  const secrets = [...unsettled, ...providers.keys()].flatMap((at) => unrecordedOf(at, graph, context));
  return {
    doubts: [...unsettled, ...graph.deferred.map(({ address }) => address)],
    providers,
    hasOwnAges: [...snapshot.resources.values()].some(({ refresh }) => refresh) || undefined,
    notes: part.notes(
      graph.resources().map(({ address }) => address),
      searchFor(secrets),
    ),
  };
}

function isSettled(address: Address, graph: SpecGraph, declarer: Declarer, context: PlanContext): boolean {
  const { resources, outputs, marks } = context.snapshot;
  const [node, resource, output] = [graph.nodes.get(address), resources.get(address), outputs.get(address)];
  if (!node || node.kind === "provider") return node !== undefined;
  const evaluated = graph.latest(address);
  if (evaluated.deferred) return false;
  if (node.kind === "output")
    return hasValue(evaluated)
      ? output !== undefined && looksOf(output) === looksOf(outputOf(evaluated))
      : !output;
  if (node.kind !== "resource" || !resource || marks.has(address)) return false;

  const declaration = declarer.declare(node, evaluated);
  return (
    reasonsToPlan(declaration, [], context).length === 0 &&
    // A plan learns the secrets of what it leaves alone from the records.
    unrecordedOf(address, graph, context).length === 0 &&
    (graph.evaluation.destinationOf?.(address)?.to ?? address) === address
  );
}
