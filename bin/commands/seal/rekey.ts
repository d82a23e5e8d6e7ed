import { rekeyState } from "../../../plugins/sealing/commands/members.ts";
import { BaseCommand } from "../../base-command.ts";
import { json } from "../../flags.ts";
import { COMMIT_PIN, sealDocument } from "../../render/seal.ts";

export default class SealRekey extends BaseCommand<typeof SealRekey> {
  static override summary = "Encrypt the sealed state under a new data key, or finish doing so";
  static override examples = [{ description: "Change the data key", command: "pravo seal rekey" }];
  static override flags = json;

  async run(): Promise<void> {
    const report = await this.inRoot(rekeyState);
    this.answer(
      () => sealDocument(report),
      () => [`Rekeyed ${report.location}: it is under data key ${report.dataKey}.`, COMMIT_PIN],
    );
  }
}
