import { pinLog } from "../../../plugins/sealing/commands/pin.ts";
import { BaseCommand } from "../../base-command.ts";
import { json } from "../../flags.ts";
import { sealDocument } from "../../render/seal.ts";

export default class SealPin extends BaseCommand<typeof SealPin> {
  static override summary =
    "Pin the log's latest entry in pravo.trust, so that no checkout accepts an older state";
  static override examples = [
    { description: "Pin the log, and then commit pravo.trust", command: "pravo seal pin" },
  ];
  static override flags = json;

  async run(): Promise<void> {
    const report = await this.inRoot(pinLog);
    const { location, pinnedLog } = report;
    this.answer(
      () => sealDocument(report),
      () =>
        pinnedLog === null
          ? [`The log of ${location} is empty, so pravo.trust pins only its members.`]
          : [
              `Pinned the log of ${location} at entry ${pinnedLog}.`,
              "Commit pravo.trust: every checkout then refuses a state that is older than this.",
            ],
    );
  }
}
