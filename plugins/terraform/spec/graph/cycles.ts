import { cycles, describeCycle } from "../../../../kernel/index.ts";
import type { Report } from "../../syntax/problem.ts";
import type { Graph } from "./blocks.ts";

export function checkCycles(graph: Graph, report: Report): void {
  const edgesOf = (name: string) => graph.get(name)?.edges ?? [];
  for (const group of cycles(graph.keys(), edgesOf))
    report(describeCycle(group, edgesOf, (name) => graph.get(name)?.at));
}
