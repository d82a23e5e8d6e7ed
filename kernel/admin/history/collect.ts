import { mapLimited } from "../../model/schedule.ts";
import { requireRole } from "../../ports/trust.ts";
import { repairing } from "../../run/claiming.ts";
import type { Workspace } from "../../run/workspace.ts";
import { listHistory } from "../../state/history/files.ts";
import { expiredIn, scrubHistory } from "../../state/history/upkeep.ts";

/** In files, each of which holds the revisions that some changes took the place of. */
export interface HistoryCollection {
  readonly removed: number;
  readonly kept: number;
  readonly scrubbed: number;
}

/** What applies do on their way, for a state that sees none. */
export async function collectHistory(
  workspace: Workspace,
  { dryRun = false }: { readonly dryRun?: boolean } = {},
): Promise<HistoryCollection> {
  const [state, { history: span }] = [await workspace.state(), await workspace.settings()];
  if (!dryRun) requireRole(state.seal?.trust, "applier", "collect earlier revisions");
  const listing = await listHistory(state.objects);
  const expired = expiredIn(listing, span, workspace.now());
  const counts = { removed: expired.length, kept: listing.files.length - expired.length };
  if (dryRun || listing.files.length + listing.reminders.length === 0) return { ...counts, scrubbed: 0 };

  // The claim holds no address. It keeps a sealing from starting meanwhile.
  return repairing(workspace, [], undefined, async () => {
    await mapLimited(expired, (file) => state.objects.remove(file));
    return { ...counts, scrubbed: await scrubHistory(state, workspace.run) };
  });
}
