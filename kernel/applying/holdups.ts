import type { Workspace } from "../run/workspace.ts";
import { clashBetween, isLive, readClaims, withReads, type Clash } from "../state/claims.ts";
import { previewed } from "../verdict/estate/asked.ts";
import { outlineOf } from "../verdict/outline.ts";
import type { SavedPlan } from "../verdict/saved-plan.ts";
import { judge } from "../verdict/status.ts";
import { claimFor, select } from "./selection.ts";

/**
 * The claims that would stop the caller from applying what still applies of a plan. It claims nothing. After
 * `previewPlan`, it also counts what the policies have read of the estate.
 */
export async function holdupsOf(workspace: Workspace, saved: SavedPlan): Promise<Clash[]> {
  const state = await workspace.state();
  const claims = (await readClaims(state.objects)).filter(({ data }) => isLive(data, workspace.now()));
  if (claims.length === 0) return [];

  const snapshot = await state.snapshot();
  const judgement = judge(outlineOf(saved.plan), await saved.progress(), snapshot, workspace.now());
  const only = judgement.status === "partly-stale" ? judgement.applicable : undefined;
  const wanted = await claimFor(workspace, saved, select(saved.plan, judgement, only));
  const reads = previewed.get(saved.plan.changes);
  const request = {
    ...(reads ? withReads(wanted, reads) : wanted),
    actor: await workspace.actor(),
    command: "",
  };
  return claims.flatMap(({ data }) => clashBetween(request, data) ?? []);
}
