import { sortedSet, type Member } from "../../../kernel/host.ts";
import { sealStatus, type SealReport } from "../../../plugins/sealing/commands/members.ts";
import { BaseCommand } from "../../base-command.ts";
import { json } from "../../flags.ts";
import { sealDocument, unfinishedLines } from "../../render/seal.ts";
import { toned, type Line } from "../../terminal/screen.ts";

export default class SealStatus extends BaseCommand<typeof SealStatus> {
  static override summary = "Say whether the state is sealed, and list its members";
  static override examples = [{ description: "See who the members are", command: "pravo seal status" }];
  static override flags = json;

  async run(): Promise<void> {
    const report = await this.inRoot(sealStatus);
    this.answer(
      () => (report ? sealDocument(report) : { sealed: false }),
      () => (report ? linesOf(report) : ['The state is not sealed. "pravo seal init" seals it.']),
    );
  }
}

function linesOf(report: SealReport): Line[] {
  const { location, suite, dataKey, members, me, links, pinned, pinnedLog } = report;
  const width = Math.max(...members.map(({ name }) => name.length));
  const roleWidth = Math.max("writer".length, ...members.map(({ role }) => role.length));
  const behind = `pravo.trust pins ${pinned} of ${links} changes to the members and pushed policies. Get the latest from an admin.`;
  return [
    `${location} is sealed with ${suite}, under data key ${dataKey}. You are ${me.name}.`,
    ...members.map(({ name, role, key }) => `  ${name.padEnd(width)}  ${role.padEnd(roleWidth)}  ${key}`),
    ...groupLines(members),
    ...(pinnedLog === null ? [] : [`pravo.trust pins the log at entry ${pinnedLog}.`]),
    ...unfinishedLines(report),
    ...(pinned < links ? [toned("yellow", behind)] : []),
  ];
}

function groupLines(members: readonly Member[]): Line[] {
  return sortedSet(members.flatMap(({ groups = [] }) => groups)).map((group) => {
    const names = members.filter(({ groups }) => groups?.includes(group)).map(({ name }) => name);
    return `Group ${group}: ${names.join(", ")}`;
  });
}
