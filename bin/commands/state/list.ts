import { listResources } from "../../../kernel/host.ts";
import { BaseCommand } from "../../base-command.ts";
import { json } from "../../flags.ts";

export default class StateList extends BaseCommand<typeof StateList> {
  static override summary = "List the resources in the state, one address a line";
  static override flags = json;

  async run(): Promise<void> {
    const resources = await this.inRoot(listResources);
    this.answer(
      () => ({ resources: resources.map(([addr, { type, tainted = false }]) => ({ addr, type, tainted })) }),
      () => resources.map(([address]) => address),
    );
  }
}
