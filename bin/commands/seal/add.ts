import { Args, Flags } from "@oclif/core";
import { ROLES } from "../../../kernel/host.ts";
import { addMember } from "../../../plugins/sealing/commands/members.ts";
import { BaseCommand } from "../../base-command.ts";
import { json } from "../../flags.ts";
import { COMMIT_PIN, sealDocument, unfinishedLines } from "../../render/seal.ts";

export default class SealAdd extends BaseCommand<typeof SealAdd> {
  static override summary = "Add a member to the sealed state, or change a member's role";
  static override description =
    "A reader reads, plans and stores plans. A writer also applies and approves. An admin also changes the members, pushes policies and edits the state directly.";
  static override examples = [
    { description: "Let Bob apply and approve", command: 'pravo seal add bob "$BOB_KEY" --role writer' },
  ];
  static override args = {
    name: Args.string({ required: true, description: "What plans, approvals and the log will call them" }),
    key: Args.string({ required: true, description: 'What "pravo id show" prints for them' }),
  };
  static override flags = {
    role: Flags.option({ options: ROLES, required: true, summary: "What they may do" })(),
    ...json,
  };

  async run(): Promise<void> {
    const [{ name, key }, { role }] = [this.args, this.flags];
    const report = await this.inRoot((workspace) => addMember(workspace, { name, key, role }));
    this.answer(
      () => sealDocument(report),
      () => [
        `${name} is ${role === "admin" ? "an" : "a"} ${role} of ${report.location}.`,
        ...unfinishedLines(report),
        COMMIT_PIN,
      ],
    );
  }
}
