import { pluginPrefix, type Act, type Workspace } from "../../../kernel/host.ts";
import { KEY, PLUGIN, readRevisions } from "../pushed.ts";

const isOfPolicies = ({ document }: Act) => document === pluginPrefix(PLUGIN) + KEY;

/**
 * `acts`, with each change to the pushed policies spelt out. In a sealed state every such change has a signed
 * link, so one that the policies' own history lacks still shows.
 */
export async function withPolicyActs(workspace: Workspace, acts: readonly Act[]): Promise<Act[]> {
  const all: Act[][] = acts.map((act) => [isOfPolicies(act) ? { ...act, action: "policies changed" } : act]);
  const unsealed: Act[] = [];
  let next = 0;
  for (const { actor, time, reason, changes } of await readRevisions(await workspace.storageOf(PLUGIN))) {
    const told = changes.map(({ name, outcome, digest }): Act => {
      return { action: `policy ${outcome}`, policy: { name, digest }, actor, time, reason };
    });
    const isSealed = acts[0] !== undefined && acts[0].time <= time;
    const at = acts.findIndex(
      (act, i) => i >= next && isOfPolicies(act) && act.actor === actor && act.time >= time,
    );
    if (!isSealed || at < 0) unsealed.push(...told);
    else {
      all[at] = told.map((act) => ({ ...act, key: acts[at]?.key }));
      next = at + 1;
    }
  }
  return [...unsealed, ...all.flat()];
}
