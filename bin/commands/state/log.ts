import { Args } from "@oclif/core";
import { withPolicyActs } from "../../../plugins/policy-sandbox/commands/acts.ts";
import { readActs } from "../../../plugins/sealing/commands/acts.ts";
import { BaseCommand } from "../../base-command.ts";
import { json, toAddress } from "../../flags.ts";
import { actDocument, historyDocument, readHistory } from "../../history.ts";
import { logLines } from "../../render/log.ts";

export default class StateLog extends BaseCommand<typeof StateLog> {
  static override summary = "Print who changed what, when and why, oldest first";
  static override args = { address: Args.string({ description: "Just this resource, or this group" }) };
  static override flags = json;

  async run(): Promise<void> {
    const { address, ...log } = await this.inRoot(async (workspace) => {
      const address = this.args.address === undefined ? undefined : toAddress(workspace, this.args.address);
      const acts = address === undefined ? await withPolicyActs(workspace, await readActs(workspace)) : [];
      const histories = await readHistory(workspace, address);
      return { address, transactions: histories.map(historyDocument), acts: acts.map(actDocument) };
    });
    this.answer(
      () => log,
      () => {
        const lines = logLines(log.transactions, log.acts);
        return lines.length > 0 ? lines : [`The log holds nothing${address ? ` on ${address}` : ""}.`];
      },
    );
  }
}
