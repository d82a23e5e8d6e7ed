import type { Plan } from "../model/plan/plan.ts";
import type { Spec } from "../ports/spec.ts";
import type { SpecGraph } from "./spec-graph.ts";

// An apply that follows its plan in one run would otherwise search the whole spec for its nodes a second time.

const graphs = new WeakMap<Plan, { readonly spec: Spec; readonly graph: SpecGraph }>();

/** Only a graph whose nodes depend on no value is kept, since the apply supplies other values. */
export function leaveGraph(plan: Plan, spec: Spec, graph: SpecGraph): void {
  if (graph.isFixed) graphs.set(plan, { spec, graph });
}

/** The graph that `plan` was made from, if that was of this very spec. It is given once. */
export function takeGraph(plan: Plan, spec: Spec): SpecGraph | undefined {
  const left = graphs.get(plan);
  graphs.delete(plan);
  return left?.spec === spec ? left.graph : undefined;
}
