import { sortedSet } from "../model/collections.ts";
import { reversed } from "../model/graph.ts";
import type { ResourceRecord } from "../model/record.ts";
import { listSome } from "../model/words.ts";
import type { Snapshot } from "../state/snapshot.ts";
import type { Workspace } from "./workspace.ts";

/** Names the resources that these edits leave depending on one that is not in the state. */
export function warnOfDangling(
  workspace: Workspace,
  { resources }: Snapshot,
  edits: readonly Pick<ResourceRecord, "address" | "resource">[],
): void {
  const after = new Map([
    ...resources,
    ...edits.map(({ address, resource }) => [address, resource] as const),
  ]);
  const dependentsOf = reversed(after.keys(), (address) => after.get(address)?.edges ?? []);
  const touched = edits.flatMap(({ address, resource }) => resource?.edges ?? [address]);
  for (const address of sortedSet(touched).filter((other) => !after.get(other))) {
    const dependents = sortedSet(dependentsOf(address));
    if (dependents.length > 0)
      workspace.warn({ address, summary: `these still depend on it: ${listSome(dependents)}` });
  }
}
