import { allowUnsealed } from "../../../plugins/sealing/commands/members.ts";
import { BaseCommand } from "../../base-command.ts";
import { json } from "../../flags.ts";

export default class SealAllowUnsealed extends BaseCommand<typeof SealAllowUnsealed> {
  static override summary = "List the state in pravo.trust as one that is meant to be unsealed";
  static override examples = [
    {
      description: "Keep the state of one workspace unsealed",
      command: "pravo seal allow-unsealed --workspace sandbox",
    },
  ];
  static override flags = json;

  async run(): Promise<void> {
    const location = await this.inRoot(allowUnsealed);
    this.answer(
      () => ({ sealed: false, state: location }),
      () => [`${location} may be used unsealed. Commit pravo.trust, so that every checkout accepts it.`],
    );
  }
}
