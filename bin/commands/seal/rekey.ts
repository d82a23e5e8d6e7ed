import { Flags } from "@oclif/core";
import { rekeyState } from "../../../plugins/sealing/commands/members.ts";
import { changeSuite } from "../../../plugins/sealing/commands/suite-change.ts";
import { BaseCommand } from "../../base-command.ts";
import { json } from "../../flags.ts";
import { COMMIT_PIN, sealDocument } from "../../render/seal.ts";

export default class SealRekey extends BaseCommand<typeof SealRekey> {
  static override summary = "Encrypt the sealed state under a new data key or suite, or finish doing so";
  static override examples = [
    { description: "Change the data key", command: "pravo seal rekey" },
    {
      description: 'Change the crypto suite, with what "pravo id show --signed" printed for Bob',
      command: 'pravo seal rekey --crypto p256 --key "$BOB_KEYS"',
    },
  ];
  static override flags = {
    crypto: Flags.string({ summary: "Change to this crypto suite", helpValue: "SUITE" }),
    key: Flags.string({
      summary: 'What "pravo id show --signed" prints for another member',
      helpValue: "WORD",
      multiple: true,
      dependsOn: ["crypto"],
    }),
    ...json,
  };

  async run(): Promise<void> {
    const { crypto, key = [] } = this.flags;
    if (crypto !== undefined) return this.#changeSuite(crypto, key);
    const report = await this.inRoot(rekeyState);
    this.answer(
      () => sealDocument(report),
      () => [`Rekeyed ${report.location}: it is under data key ${report.dataKey}.`, COMMIT_PIN],
    );
  }

  async #changeSuite(suite: string, words: readonly string[]): Promise<void> {
    const report = await this.inRoot((workspace) => changeSuite(workspace, suite, words));
    const { location, dataKey, wasInSuite } = report;
    this.answer(
      () => sealDocument(report),
      () => [
        wasInSuite
          ? `${location} is already sealed with ${suite}.`
          : `Rekeyed ${location}: it is sealed with ${suite}, under data key ${dataKey}.`,
        COMMIT_PIN,
      ],
    );
  }
}
