import { PravoError, shaped, type KeyHolder } from "../../../kernel/index.ts";
import { lock, LOCKED, unlock, type Locked } from "./lock.ts";

export interface PassphraseSource {
  readonly env: Readonly<Record<string, string | undefined>>;
  /** Absent where nobody can answer. */
  readonly askPassphrase?: ((prompt: string) => Promise<string>) | undefined;
}

export const PASSPHRASE = "passphrase";

export const isLocked = shaped(LOCKED);

/** The key holder that is its owner's memory. */
export function passphraseHolder(source: PassphraseSource): KeyHolder {
  return {
    name: PASSPHRASE,
    lock: async (seed) => ({ ...lock(seed, await choosePassphrase(source)) }),

    async unlock(locked, { name, origin }) {
      const given = source.env.PRAVO_PASSPHRASE;
      const passphrase = given ? given : await source.askPassphrase?.(`Passphrase for ${name}: `);
      if (passphrase === undefined) {
        throw new PravoError("bad-state", {
          summary: `the identity ${name} in ${origin} needs its passphrase`,
          next: "Set PRAVO_PASSPHRASE, or run this in a terminal.",
        });
      }
      const seed = isLocked(locked) && unlock(locked as unknown as Locked, passphrase);
      if (seed) return seed;
      throw new PravoError("bad-state", {
        summary: `wrong passphrase for the identity ${name} in ${origin}`,
        next: given ? "Correct PRAVO_PASSPHRASE, or unset it to be asked." : "Run the command again.",
      });
    },
  };
}

async function choosePassphrase({ env, askPassphrase }: PassphraseSource): Promise<string> {
  if (env.PRAVO_PASSPHRASE) return env.PRAVO_PASSPHRASE;
  const passphrase = await askPassphrase?.("New passphrase: ");
  if (!askPassphrase || !passphrase) {
    throw new PravoError("failed", {
      summary: "the key file needs a passphrase, and none was given",
      next: "Type one in a terminal, set PRAVO_PASSPHRASE, or decline with --no-passphrase.",
    });
  }
  if (passphrase === (await askPassphrase("Once more: "))) return passphrase;
  throw new PravoError("failed", { summary: "the two passphrases differ", next: "Run the command again." });
}
