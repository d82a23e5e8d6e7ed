import { Args } from "@oclif/core";
import { listSome, unlock } from "../../../kernel/host.ts";
import { BaseCommand } from "../../base-command.ts";

export default class StateUnlock extends BaseCommand<typeof StateUnlock> {
  static override summary = "Break a claim now, without waiting for its lease to end";
  static override description = "If its holder still runs, it starts nothing more and overwrites no record.";
  static override examples = [
    { description: "Break the claim of a job that is dead", command: "pravo state unlock f4fea85da04df49e" },
  ];
  static override args = {
    id: Args.string({ required: true, description: 'The claim, as "pravo state locks" lists it' }),
  };

  async run(): Promise<void> {
    const { id, actor, exclusive } = await this.inRoot((workspace) => unlock(workspace, this.args.id));
    this.print([
      `Broke the claim ${id} of ${actor}${exclusive.length > 0 ? ` on ${listSome(exclusive)}` : ""}.`,
    ]);
  }
}
