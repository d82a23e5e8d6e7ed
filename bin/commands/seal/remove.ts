import { Args } from "@oclif/core";
import { removeMember } from "../../../plugins/sealing/commands/members.ts";
import { BaseCommand } from "../../base-command.ts";
import { json } from "../../flags.ts";
import { COMMIT_PIN, sealDocument, unfinishedLines } from "../../render/seal.ts";

export default class SealRemove extends BaseCommand<typeof SealRemove> {
  static override summary = "Remove a member from the sealed state, and rekey it";
  static override examples = [
    { description: "Remove someone who has left", command: 'pravo seal remove bob --reason "Left the team"' },
  ];
  static override args = {
    name: Args.string({ required: true, description: 'The member, as "pravo seal status" lists them' }),
  };
  static override flags = json;

  async run(): Promise<void> {
    const { name } = this.args;
    const report = await this.inRoot((workspace) => removeMember(workspace, name));
    this.answer(
      () => sealDocument(report),
      () => [
        `Removed ${name} from ${report.location}${report.unfinished ? "" : ", and rekeyed it"}.`,
        ...unfinishedLines(report),
        `${name} may still know the secrets that it held: change those.`,
        COMMIT_PIN,
      ],
    );
  }
}
