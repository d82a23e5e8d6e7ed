import { Args } from "@oclif/core";
import { readLog } from "../../../kernel/host.ts";
import { readAllActs } from "../../acts.ts";
import { BaseCommand } from "../../base-command.ts";
import { json, toAddress } from "../../flags.ts";
import { actDocument, historyDocument, historiesOf, readFirstPage, withObjections } from "../../history.ts";
import { logLines } from "../../render/log.ts";
import { warnIfUnrecorded } from "../../strays.ts";

export default class StateLog extends BaseCommand<typeof StateLog> {
  static override summary = "Print who changed what, when and why, oldest first";
  static override examples = [
    { description: "Print the whole log", command: "pravo state log" },
    { description: "Print what touched one resource", command: "pravo state log aws_instance.web" },
  ];
  static override args = { address: Args.string({ description: "Just this resource, or this group" }) };
  static override flags = json;

  async run(): Promise<void> {
    await this.inRoot(async (workspace) => {
      const address = this.args.address === undefined ? undefined : toAddress(workspace, this.args.address);
      const acts = address === undefined ? await readAllActs(workspace) : [];

      // One that has gained another end since is shown again.
      const shown = new Map<string, number>();
      let told = 0;
      for await (const page of this.flags.json ? [] : readFirstPage(workspace, address)) {
        const later = acts.findIndex(({ time }) => time > (page.at(-1)?.begin.time ?? ""));
        const between = acts.slice(told, later < 0 ? undefined : later);
        told += between.length;
        for (const { begin, ends } of page) shown.set(begin.txn, ends.length);
        this.answer(
          () => null,
          () => logLines(page.map(historyDocument), between.map(actDocument)),
        );
      }

      const entries = await readLog(workspace);
      const histories = historiesOf(entries, workspace.language, address);
      if (address && histories.length === 0) await warnIfUnrecorded(workspace, [address]);
      const log = {
        transactions: histories
          .filter(({ begin, ends }) => shown.get(begin.txn) !== ends.length)
          .map(historyDocument),
        acts: withObjections(acts.slice(told), address === undefined ? entries : []).map(actDocument),
      };
      this.answer(
        () => log,
        () => {
          const lines = logLines(log.transactions, log.acts);
          const isEmpty = lines.length + shown.size === 0;
          return isEmpty ? [`The log holds nothing${address ? ` on ${address}` : ""}.`] : lines;
        },
      );
    });
  }
}
