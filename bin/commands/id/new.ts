import { Flags } from "@oclif/core";
import { createIdentity } from "../../../plugins/sealing/identity/index.ts";
import { BaseCommand } from "../../base-command.ts";
import { json } from "../../flags.ts";
import { identitySource } from "../../terminal/passphrase.ts";

export default class IdNew extends BaseCommand<typeof IdNew> {
  static override summary = "Make your identity: the key file that opens sealed states and signs approvals";
  static override examples = [
    { description: "Make your key file, with a passphrase", command: "pravo id new --name alice" },
    { description: "Make one for a pipeline", command: "pravo id new --name ci --no-passphrase" },
  ];
  static override flags = {
    name: Flags.string({ summary: "What others will know you as", required: true, helpValue: "NAME" }),
    "no-passphrase": Flags.boolean({ summary: "Leave the key file unencrypted, as for a pipeline" }),
    ...json,
  };

  async run(): Promise<void> {
    const { crypto } = await this.kernel();
    const suites = crypto.names().flatMap((name) => crypto.find(name) ?? []);
    const { name, "no-passphrase": isDeclined } = this.flags;
    const source = identitySource(this.config.configDir);
    const identity = await createIdentity(source, { name, suites, isLocked: !isDeclined });
    const key = await identity.publicKeys(suites);
    this.answer(
      () => ({ name, key, file: identity.origin }),
      () => [
        `Made the identity ${name} in ${identity.origin}${isDeclined ? ", with no passphrase" : ""}.`,
        "Keep that file to yourself, and back it up. To join a sealed state, give an admin your public key:",
        `  ${key}`,
      ],
    );
  }
}
