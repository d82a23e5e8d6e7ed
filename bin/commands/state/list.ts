import { Args } from "@oclif/core";
import { listResources } from "../../../kernel/host.ts";
import { BaseCommand } from "../../base-command.ts";
import { json, toAddress } from "../../flags.ts";
import { warnIfMistyped } from "../../strays.ts";

export default class StateList extends BaseCommand<typeof StateList> {
  static override summary = "List the resources in the state, one address a line";
  static override examples = [
    { description: "List every resource", command: "pravo state list" },
    { description: "List those in one module", command: "pravo state list module.app" },
  ];
  static override args = { address: Args.string({ description: "Just this resource, group or module" }) };
  static override flags = json;

  async run(): Promise<void> {
    const resources = await this.inRoot(async (workspace) => {
      const group = this.args.address === undefined ? undefined : toAddress(workspace, this.args.address);
      const { addresses } = workspace.language;
      const all = await listResources(workspace);
      if (group)
        warnIfMistyped(
          workspace,
          group,
          all.map(([address]) => address),
        );
      return all.filter(([address]) => !group || addresses.isUnder(address, group));
    });
    this.answer(
      () => ({ resources: resources.map(([addr, { type, tainted = false }]) => ({ addr, type, tainted })) }),
      () => resources.map(([address]) => address),
    );
  }
}
