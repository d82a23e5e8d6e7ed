import { Args, Flags } from "@oclif/core";
import { aRole, listSome, ROLES } from "../../../kernel/host.ts";
import { addMember } from "../../../plugins/sealing/commands/members.ts";
import { BaseCommand } from "../../base-command.ts";
import { json, repeated } from "../../flags.ts";
import { COMMIT_PIN, sealDocument, unfinishedLines } from "../../render/seal.ts";

export default class SealAdd extends BaseCommand<typeof SealAdd> {
  static override summary = "Add a member to the sealed state, or change a member's role or groups";
  static override description =
    "A reader reads, plans and stores plans. An applier also applies and rejects. A writer also approves. An admin also changes the members, pushes policies and edits the state directly.";
  static override examples = [
    { description: "Let Bob apply and approve", command: 'pravo seal add bob "$BOB_KEY" --role writer' },
    {
      description: "Let Carol approve for the group dba",
      command: 'pravo seal add carol "$CAROL_KEY" --role writer --group dba',
    },
    {
      description: "Let a pipeline apply, and never approve",
      command: 'pravo seal add ci "$CI_KEY" --role applier',
    },
  ];
  static override args = {
    name: Args.string({ required: true, description: "What plans, approvals and the log will call them" }),
    key: Args.string({ required: true, description: 'What "pravo id show" prints for them' }),
  };
  static override flags = {
    role: Flags.option({ options: ROLES, required: true, summary: "What they may do" })(),
    group: Flags.string({
      ...repeated,
      helpValue: "NAME",
      summary: "Also put them in this group, for policies to ask for; repeatable",
    }),
    ...json,
  };

  async run(): Promise<void> {
    const [{ name, key }, { role, group: groups }] = [this.args, this.flags];
    const report = await this.inRoot((workspace) => addMember(workspace, { name, key, role, groups }));
    const joined = report.members.find((member) => member.name === name)?.groups ?? [];
    const where =
      joined.length > 0 ? `, in the group${joined.length > 1 ? "s" : ""} ${listSome(joined)}` : "";
    this.answer(
      () => sealDocument(report),
      () => [
        `${name} is ${aRole(role)} of ${report.location}${where}.`,
        ...unfinishedLines(report),
        COMMIT_PIN,
      ],
    );
  }
}
