import { pushPolicies } from "../../../plugins/policy-sandbox/commands/policies.ts";
import { BaseCommand } from "../../base-command.ts";
import { json } from "../../flags.ts";
import { COMMIT_PIN } from "../../render/seal.ts";

export default class PolicyPush extends BaseCommand<typeof PolicyPush> {
  static override summary = "Store this root's policies in the state, where they bind every checkout";
  static override examples = [
    {
      description: "Bind every checkout to this root's policies",
      command: 'pravo policy push --reason "Protect the databases"',
    },
  ];
  static override flags = json;

  async run(): Promise<void> {
    const [policies, trust] = await this.inRoot(
      async (workspace) => [await pushPolicies(workspace), await workspace.trust()] as const,
    );
    this.answer(
      () => ({ policies }),
      () => [...policies.map(({ name, outcome }) => `${name}: ${outcome}`), ...(trust ? [COMMIT_PIN] : [])],
    );
  }
}
