import { Args, Flags } from "@oclif/core";
import { leaveGroups, removeMember } from "../../../plugins/sealing/commands/members.ts";
import { BaseCommand } from "../../base-command.ts";
import { json, repeated } from "../../flags.ts";
import { COMMIT_PIN, sealDocument, unfinishedLines } from "../../render/seal.ts";

export default class SealRemove extends BaseCommand<typeof SealRemove> {
  static override summary = "Remove a member from the sealed state and rekey it, or only from a group";
  static override examples = [
    { description: "Remove someone who has left", command: 'pravo seal remove bob --reason "Left the team"' },
    { description: "Take Carol out of a group", command: "pravo seal remove carol --group dba" },
  ];
  static override args = {
    name: Args.string({ required: true, description: 'The member, as "pravo seal status" lists them' }),
  };
  static override flags = {
    group: Flags.string({
      ...repeated,
      helpValue: "NAME",
      summary: "Only take them out of this group; repeatable",
    }),
    ...json,
  };

  async run(): Promise<void> {
    const [{ name }, { group: groups }] = [this.args, this.flags];
    if (groups) return this.#ungroup(name, groups);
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

  async #ungroup(name: string, groups: readonly string[]): Promise<void> {
    const report = await this.inRoot((workspace) => leaveGroups(workspace, name, groups));
    this.answer(
      () => sealDocument(report),
      () => [
        `${name} has left ${groups.join(", ")}, and is still a member of ${report.location}.`,
        ...unfinishedLines(report),
        COMMIT_PIN,
      ],
    );
  }
}
