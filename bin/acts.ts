import { withRuleActs, type Act, type Workspace } from "../kernel/host.ts";
import { withPolicyActs } from "../plugins/policy-sandbox/commands/acts.ts";
import { readActs } from "../plugins/sealing/commands/acts.ts";

/** What has been done to the state's members, policies and rules, oldest first. */
export async function readAllActs(workspace: Workspace): Promise<Act[]> {
  return withRuleActs(workspace, await withPolicyActs(workspace, await readActs(workspace)));
}
