import { PravoError } from "../model/diagnostics.ts";
import type { Change } from "../model/plan/change.ts";
import { isFreshlyImported } from "../model/record.ts";
import { listSome } from "../model/words.ts";
import type { Workspace } from "../run/workspace.ts";
import type { Snapshot } from "../state/snapshot.ts";

/**
 * Another tool's state holds no provider settings. If an object that it listed is missing at the first apply,
 * the provider is more likely looking in the wrong place, and a create would make a second one there.
 */
export async function requireImportsSeen(
  workspace: Workspace,
  changes: readonly Change[],
  snapshot: Snapshot,
): Promise<void> {
  const missing = changes.flatMap(({ action, address, from, type }) => {
    const recorded = action === "create" && snapshot.resources.get(from ?? address);
    return recorded && isFreshlyImported(recorded) ? { address, type, provider: recorded.provider } : [];
  });
  if (missing.length === 0) return;

  const packages = new Map((await workspace.packages()).map((each) => [each.source, each]));
  const risky = missing.filter(
    ({ type, provider }) => !packages.get(provider.source)?.schemas.schema("resource", type)?.isRepeatable,
  );
  if (risky.length === 0) return;
  const providers = [...new Set(risky.map(({ provider }) => provider.address))];
  throw new PravoError("refused", {
    summary: `these were imported and are not found, so creating them may make a second object: ${listSome(risky.map(({ address }) => address))}`,
    detail: "Nothing was changed.",
    next: `Check the account, region and credentials of ${listSome(providers)}. For an object that is really gone, add --allow-create ADDR.`,
  });
}
