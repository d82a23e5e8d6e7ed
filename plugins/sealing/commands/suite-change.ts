import { isOpen, listPlans, listSome, type Workspace } from "../../../kernel/host.ts";
import { SignedKeys } from "../signed-keys.ts";
import { administer, leaveIfDamaged, requireNoRun, type SealReport } from "./members.ts";

/** `words` are what "pravo id show --signed" prints for the other members. A change that has begun needs none. */
export async function changeSuite(
  workspace: Workspace,
  suite: string,
  words: readonly string[],
): Promise<SealReport & { wasInSuite: boolean }> {
  const offered = words.map((word, i) => SignedKeys.require(word, `--key number ${i + 1}`));
  let wasInSuite = false;
  const report = await administer(workspace, "change the crypto suite", async (seal, reason) => {
    const before = seal.status();
    wasInSuite = before.suite === suite && !before.unfinished;
    if (before.suite === suite) return;
    // A run on a machine that lacks the new suite could not record what it has done.
    await requireNoRun(await workspace.state(), `pravo seal rekey --crypto ${suite}`);
    await seal.admin.changeSuite(suite, offered, reason);
  });
  await leaveIfDamaged(workspace, warnOfPlans(workspace, suite));
  return { ...report, wasInSuite };
}

async function warnOfPlans(workspace: Workspace, suite: string): Promise<void> {
  const ids = (await listPlans(workspace))
    .filter(({ judgement }) => isOpen(judgement.status))
    .filter(({ meta }) => !meta.provenance?.authorKey.startsWith(`${suite}:`))
    .map(({ meta }) => meta.id);
  if (ids.length === 0) return;
  workspace.warn({
    summary: `no approval counts on the open plans from before the change to ${suite}: ${listSome(ids, 20)}`,
    next: 'If one needs approvals, store it again with "pravo plan --store", and have that plan approved.',
  });
}
