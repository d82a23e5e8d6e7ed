import {
  config as defaults,
  createMessage,
  enums,
  PublicKey,
  readKeys,
  readSignature,
  verify,
} from "openpgp";
import { messageOf, PravoError } from "../../../../kernel/index.ts";

/** Registries take DSA keys, which OpenPGP.js would refuse. */
const config = { ...defaults, rejectPublicKeyAlgorithms: new Set([enums.publicKey.elgamal]) };

/** Which of `armoredKeys` made this detached signature. Fails if none did, or if that key is revoked. */
export async function signerOf(
  name: string,
  sums: Uint8Array,
  binarySignature: Uint8Array,
  armoredKeys: readonly string[],
): Promise<{ id: string; expired: boolean }> {
  try {
    // A key that cannot be read may not be the one that signed.
    const read = armoredKeys.map((armored) => readKeys({ armoredKeys: armored, config }).catch(() => []));
    const keys = (await Promise.all(read)).flat().map((key) => key.toPublic());
    const { signatures } = await verify({
      message: await createMessage({ binary: sums }),
      signature: await readSignature({ binarySignature, config }),
      verificationKeys: keys.map(timeless),
      format: "binary",
      date: null,
      config,
    });
    const keyID = await Promise.any(signatures.map(({ verified, keyID }) => verified.then(() => keyID)));
    const signer = keys.find((key) => key.getKeys(keyID).length > 0);
    const current = await signer?.getSigningKey(keyID, new Date(), {}, config).catch(() => undefined);
    return { id: (signer?.getKeyID() ?? keyID).toHex().toUpperCase(), expired: !current };
  } catch (cause) {
    throw new PravoError("failed", {
      summary: `the signature of ${name} is not valid, and it was not installed`,
      detail: messageOf(
        cause instanceof AggregateError ? (cause.errors[0] ?? "It holds no signature.") : cause,
      ),
      next: "Its SHA256SUMS file is not signed by a key that the registry lists. Tell the provider's author, or use another version.",
    });
  }
}

/**
 * A registry keeps one copy of a key. When its author extends it, that copy is either stale or newer than
 * old releases, so whether it was valid on the day of signing says nothing.
 */
function timeless(key: PublicKey): PublicKey {
  const copy = new PublicKey(key.toPacketList());
  copy.getSigningKey = (keyID) => key.getSigningKey(keyID, null, {}, config);
  return copy;
}
