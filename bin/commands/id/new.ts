import { Flags } from "@oclif/core";
import { AWS_KMS } from "../../../plugins/key-aws-kms/index.ts";
import { createIdentity } from "../../../plugins/sealing/identity/index.ts";
import { BaseCommand } from "../../base-command.ts";
import { json } from "../../flags.ts";

export default class IdNew extends BaseCommand<typeof IdNew> {
  static override summary = "Make your identity: the key file that opens sealed states and signs approvals";
  static override examples = [
    { description: "Make your key file, with a passphrase", command: "pravo id new --name alice" },
    {
      description: "Make one for a pipeline, which only AWS KMS can open",
      command: 'pravo id new --name ci --kms "$KEY_ARN"',
    },
    { description: "Make one that is not encrypted", command: "pravo id new --name ci --no-passphrase" },
  ];
  static override flags = {
    name: Flags.string({ summary: "What others will know you as", required: true, helpValue: "NAME" }),
    "no-passphrase": Flags.boolean({ summary: "Leave the key file unencrypted" }),
    kms: Flags.string({
      summary: "Encrypt the key file with this key of AWS KMS",
      helpValue: "KEY_ARN",
      exclusive: ["no-passphrase", "holder"],
    }),
    holder: Flags.string({
      summary: "Encrypt the key file with this key holder",
      helpValue: "NAME",
      exclusive: ["no-passphrase"],
    }),
    "holder-key": Flags.string({
      summary: "Which of that holder's keys",
      helpValue: "KEY",
      dependsOn: ["holder"],
    }),
    ...json,
  };

  async run(): Promise<void> {
    const { crypto, keyHolders } = await this.kernel();
    const suites = crypto.names().flatMap((name) => crypto.find(name) ?? []);
    const { name, "no-passphrase": isDeclined } = this.flags;
    const source = { configDir: this.config.configDir, env: process.env, keyHolders };
    const holder = this.#holder();
    const identity = await createIdentity(source, { name, suites, isLocked: !isDeclined, holder });
    const key = await identity.publicKeys(suites);
    const guard = isDeclined ? ", with no passphrase" : holder ? `, locked by ${holder.name}` : "";
    const care =
      holder?.name === AWS_KMS
        ? "Whoever has that file and may decrypt with the KMS key is this identity."
        : "Keep that file to yourself, and back it up.";
    this.answer(
      () => ({ name, key, file: identity.origin }),
      () => [
        `Made the identity ${name} in ${identity.origin}${guard}.`,
        `${care} To join a sealed state, give an admin your public key:`,
        `  ${key}`,
      ],
    );
  }

  #holder() {
    const { kms, holder, "holder-key": key } = this.flags;
    if (kms !== undefined) return { name: AWS_KMS, key: kms };
    return holder === undefined ? undefined : { name: holder, key };
  }
}
