import { Flags } from "@oclif/core";
import { PravoError } from "../../../kernel/host.ts";
import { requireIdentity } from "../../../plugins/sealing/identity/index.ts";
import { SignedKeys } from "../../../plugins/sealing/signed-keys.ts";
import { BaseCommand } from "../../base-command.ts";
import { json } from "../../flags.ts";

export default class IdShow extends BaseCommand<typeof IdShow> {
  static override summary = "Print your public key, which an admin needs for `seal add`";
  static override examples = [
    { description: "Print the word to send to an admin", command: "pravo id show" },
    { description: "Print the word for a change of crypto suite", command: "pravo id show --signed" },
  ];
  static override flags = {
    crypto: Flags.string({ summary: "Print the key of this crypto suite alone", helpValue: "SUITE" }),
    signed: Flags.boolean({
      summary: 'Sign the keys of all installed suites with each other, for "seal rekey --crypto"',
      exclusive: ["crypto"],
    }),
    ...json,
  };

  async run(): Promise<void> {
    const { crypto, keyHolders } = await this.kernel();
    const source = { configDir: this.config.configDir, env: process.env, keyHolders };
    const identity = await requireIdentity(source, "failed");
    const wanted = this.flags.crypto;
    const suite = wanted === undefined ? undefined : crypto.find(wanted);
    if (wanted !== undefined && !suite) {
      throw new PravoError("failed", {
        summary: `no plugin registers the crypto suite "${wanted}"`,
        next: `Install its plugin, or choose among: ${crypto.names().join(", ")}.`,
      });
    }
    const installed = crypto.names().flatMap((name) => crypto.find(name) ?? []);
    const key = this.flags.signed
      ? (await SignedKeys.of(identity, installed)).word
      : await (suite ? identity.publicKey(suite) : identity.publicKeys(installed));
    this.answer(
      () => ({ name: identity.name, key, file: identity.origin }),
      () => [key],
    );
  }
}
