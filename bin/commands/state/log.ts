import { Args } from "@oclif/core";
import { historyDocument, listSome, readHistory, type HistoryDocument } from "../../../kernel/index.ts";
import { BaseCommand } from "../../base-command.ts";
import { json, toAddress } from "../../flags.ts";
import { toned, type Line } from "../../terminal/screen.ts";

export default class StateLog extends BaseCommand<typeof StateLog> {
  static override summary = "Print who changed what, when and why, oldest first";
  static override args = { address: Args.string({ description: "Just this resource, or this group" }) };
  static override flags = json;

  async run(): Promise<void> {
    const address = this.args.address === undefined ? undefined : toAddress(this.args.address);
    const transactions = (await this.inRoot((workspace) => readHistory(workspace, address))).map(
      historyDocument,
    );
    this.answer(
      () => ({ transactions }),
      () =>
        transactions.length > 0
          ? transactions.flatMap(linesOf)
          : [`The log holds nothing${address ? ` on ${address}` : ""}.`],
    );
  }
}

function linesOf({
  txn,
  actor,
  signer,
  approvers,
  reason,
  command,
  plan,
  began,
  ended,
  addresses,
  changes,
  notes,
}: HistoryDocument): Line[] {
  return [
    toned("bold", `${began}  ${actor}  [txn ${txn}]${plan ? `  ${plan}` : ""}`),
    ...(reason ? [`  reason:  ${reason}`] : []),
    ...(command ? [`  command: ${command}`] : []),
    ...(signer ? [`  signed by: ${signer}`] : []),
    ...(approvers.length > 0 ? [`  approved by: ${approvers.join(", ")}`] : []),
    ...changes.map(
      ({ addr, outcome, revision }) => `  ${addr}: ${outcome}${revision ? ` (revision ${revision})` : ""}`,
    ),
    ...notes.map((note) => `  ${note}`),
    ...(ended
      ? []
      : [toned("yellow", `  not ended: it is running, or died. It may have changed ${listSome(addresses)}`)]),
  ];
}
