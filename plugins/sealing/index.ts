import type { Plugin } from "../../kernel/index.ts";
import type { IdentitySource } from "./identity/index.ts";
import { passphraseHolder } from "./identity/passphrase.ts";
import { MemberSealer } from "./member-sealer.ts";

/** Encrypts and signs the objects of a sealed state. */
export function sealing(source: IdentitySource): Plugin {
  return {
    name: "sealing",
    apiVersion: 1,
    apply(host) {
      host.keyHolders.register(passphraseHolder(source));
      host.sealer.register(new MemberSealer(source, host));
    },
  };
}
