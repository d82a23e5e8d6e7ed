import { digestOf } from "../model/digest.ts";
import type { Marked } from "../model/value.ts";
import type { Workspace } from "../run/workspace.ts";
import { rejectionOf } from "../state/objections.ts";
import { Snapshot } from "../state/snapshot.ts";
import { outlineOf } from "../verdict/outline.ts";
import { storedIdOf, type SavedPlan } from "../verdict/saved-plan.ts";
import { learnSecrets } from "../verdict/secrets.ts";
import { judge } from "../verdict/status.ts";
import { metaOf } from "./layout.ts";
import { planSummaryDocument } from "./summary.ts";

export type Examined = Awaited<ReturnType<typeof examinePlan>>;

/**
 * Judges a stored plan or a plan file by the state, and teaches the workspace its secrets. `alone` is for
 * a file whose state is out of reach: only its own progress then counts. A file's summary has an empty id.
 */
export async function examinePlan(workspace: Workspace, saved: SavedPlan, { alone = false } = {}) {
  const { plan, id = "" } = saved;
  const { redactor } = workspace;
  learnSecrets(redactor, plan);

  const digest = digestOf(plan);
  const snapshot = alone
    ? new Snapshot(plan.lineage, [], [], [])
    : await (await workspace.state()).snapshot();
  const source = alone ? undefined : storedIdOf(saved);
  const rejection =
    source === undefined ? undefined : rejectionOf(await (await workspace.state()).objections(), source);
  const progress = await saved.progress();
  const judgement = judge(
    outlineOf(alone ? { ...plan, basis: {}, outputs: [] } : plan),
    progress,
    snapshot,
    workspace.now(),
    rejection,
  );
  return {
    plan,
    digest,
    summary: planSummaryDocument({ meta: { ...metaOf(digest, plan), id }, progress, judgement }),
    markEchoes: (marked: Marked) => redactor.markEchoes(marked),
    redact: (text: string) => redactor.text(text),
  };
}
