import { byAddress } from "../model/collections.ts";
import type { Resource } from "../model/record.ts";
import type { Block } from "../model/schema.ts";
import { markFound } from "../model/secrets/echoes.ts";
import type { Redactor } from "../model/secrets/redactor.ts";
import { partAt, upToSecrets } from "../model/secrets/sensitivity.ts";
import type { Attributes, Path } from "../model/value.ts";
import type { Drift } from "../model/plan/plan.ts";
import type { PlanContext } from "./context.ts";
import { wholePaths, type Difference } from "../model/differences.ts";
import type { Walk } from "./walk.ts";

/** The drift that a plan acts on: what its own reads found, and what earlier ones marked. */
export function driftFound(
  walk: Walk,
  { snapshot, refresher, connections, workspace }: PlanContext,
): Drift[] {
  if (!refresher.hasDivergences) return [];
  const drift = [...snapshot.resources].flatMap(([address, resource]): Drift[] => {
    const divergence = refresher.divergence(address);
    if (!divergence || !refresher.hasDrifted(address) || !walk.coverage.has(address)) return [];
    const { found, differences } = divergence;
    const reading = refresher.readings.get(address);
    const lingering = walk.lingering.get(address)?.paths;
    const head = {
      address,
      gone: !found,
      justFound: reading !== undefined,
      lingering: lingering && upToSecrets(lingering, resource),
    };
    if (!found || !reading) return [{ ...head, attributes: [] }];

    const schema = connections.schemaOf(resource.provider.source, "resource", resource.type);
    const sides = { recorded: reading.recorded.attributes, found: found.attributes };
    const attributes = recordedAgainstReal(workspace.redactor, schema, resource, sides, differences);
    return [{ ...head, attributes }];
  });
  return drift.sort(byAddress);
}

/** The differences that make a drift, with their secrets marked. The quiet ones count only if there are no others. */
export function recordedAgainstReal(
  redactor: Redactor,
  schema: Block,
  resource: Resource,
  { recorded, found }: Record<"recorded" | "found", Attributes>,
  differences: readonly Difference[],
): Drift["attributes"] {
  const real = markFound(schema, found, resource);
  // What is secret on one side is hidden on both.
  const sensitive = [...real.sensitive, ...resource.sensitive];
  const at = (value: Attributes, path: Path) => redactor.markEchoes(partAt({ value, sensitive }, path));
  const loud = differences.filter(({ quiet }) => !quiet);
  const paths = wholePaths(schema, loud.length > 0 ? loud : differences);
  return upToSecrets(paths, real, resource).map((path) => ({
    path,
    recorded: at(recorded, path),
    real: at(found, path),
  }));
}
