import { sealState } from "../../../plugins/sealing/commands/members.ts";
import { BaseCommand } from "../../base-command.ts";
import { json } from "../../flags.ts";
import { COMMIT_PIN, sealDocument } from "../../render/seal.ts";

export default class SealInit extends BaseCommand<typeof SealInit> {
  static override summary = "Encrypt and sign the state, with you as its admin, and write pravo.trust";
  static override description =
    "Run again, it finishes a sealing that was cut short, and pins the state anew.";
  static override examples = [
    { description: 'Seal the state, after "pravo id new"', command: "pravo seal init" },
  ];
  static override flags = json;

  async run(): Promise<void> {
    const report = await this.inRoot(sealState);
    const { location, suite, me, wasSealed } = report;
    this.answer(
      () => sealDocument(report),
      () => [
        wasSealed
          ? `${location} is already sealed.`
          : `Sealed ${location} with ${suite}. ${me.name} is its admin.`,
        COMMIT_PIN,
      ],
    );
  }
}
