import { Args } from "@oclif/core";
import { BaseCommand } from "../base-command.ts";
import { explain } from "../causes.ts";
import { json, parallelism, refresh, toAddress } from "../flags.ts";
import { toned } from "../terminal/screen.ts";

export default class Why extends BaseCommand<typeof Why> {
  static override summary = "Explain why a plan would change a resource, back to the first cause";
  static override examples = [
    { description: "Trace a change to its cause", command: "pravo why aws_instance.web" },
  ];
  static override args = { address: Args.string({ required: true, description: "The resource" }) };
  static override flags = { ...refresh, ...parallelism, ...json };

  async run(): Promise<void> {
    const { addr, chain } = await this.inRoot(async (workspace) => {
      const addr = toAddress(workspace, this.args.address);
      return { addr, chain: await explain(workspace, addr, { refresh: this.flags.refresh }) };
    });
    this.answer(
      () => ({
        addr,
        action: chain[0]?.action ?? "none",
        chain: chain.map(({ address, ...cause }) => ({ addr: address, ...cause })),
      }),
      () =>
        chain.length === 0
          ? [`${addr}: no change`]
          : chain.flatMap(({ address, action, reasons }) => [
              toned("bold", `${address}: ${action === "none" ? "no change" : action}`),
              ...reasons.map((reason) => `  - ${reason}`),
            ]),
    );
  }
}
