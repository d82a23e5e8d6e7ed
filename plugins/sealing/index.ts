import type { Plugin } from "../../kernel/index.ts";
import type { IdentitySource } from "./identity/index.ts";
import { MemberSealer } from "./member-sealer.ts";

/** Encrypts and signs the objects of a sealed state. */
export function sealing(source: IdentitySource): Plugin {
  return {
    name: "sealing",
    apiVersion: 1,
    apply(host) {
      const load = async () => (await import("./identity/passphrase.ts")).passphraseHolder(source);
      host.keyHolders.register({
        name: "passphrase",
        lock: async (...args) => (await load()).lock(...args),
        unlock: async (...args) => (await load()).unlock(...args),
      });
      host.sealer.register(new MemberSealer(source, host));
    },
  };
}
