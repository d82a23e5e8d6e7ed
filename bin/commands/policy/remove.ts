import { Args } from "@oclif/core";
import { removePolicy } from "../../../plugins/policy-sandbox/commands/policies.ts";
import { BaseCommand } from "../../base-command.ts";
import { COMMIT_PIN } from "../../render/seal.ts";

export default class PolicyRemove extends BaseCommand<typeof PolicyRemove> {
  static override summary = "Remove a pushed policy from the state";
  static override examples = [{ description: "Remove one", command: "pravo policy remove protect-types" }];
  static override args = {
    name: Args.string({ required: true, description: 'Its name, as "pravo policy list" prints it' }),
  };

  async run(): Promise<void> {
    const trust = await this.inRoot(async (workspace) => {
      await removePolicy(workspace, this.args.name);
      return workspace.trust();
    });
    this.print([
      `Removed ${this.args.name} from the state. A copy in a policy folder stays in force.`,
      ...(trust ? [COMMIT_PIN] : []),
    ]);
  }
}
