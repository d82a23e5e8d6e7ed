import type { Plugin, Sealer } from "../../kernel/index.ts";
import type { Caller } from "./caller.ts";
import type { IdentitySource } from "./identity/index.ts";
import { CHAIN, Expectations } from "./expectations.ts";

/** Encrypts and signs the objects of a sealed state. For an unsealed one it costs one read, and loads no more. */
export function sealing(source: IdentitySource): Plugin {
  return {
    name: "sealing",
    apiVersion: 1,
    apply({ sealer, crypto, adminDocuments }) {
      let caller: Caller | undefined;
      async function load() {
        const [opening, { Caller }] = await Promise.all([import("./opening.ts"), import("./caller.ts")]);
        return { ...opening, caller: (caller ??= new Caller(source, crypto)) };
      }

      sealer.register({
        async open(store, context) {
          // What is expected is read first, so that another run's progress cannot pass for a rollback.
          const expected = new Expectations(store.location, context, source.configDir);
          const found = await store.get(CHAIN);
          if (!found) {
            expected.requireNone();
            expected.requireNamed("is not sealed");
            return undefined;
          }
          expected.requireNamed("is sealed");
          const { openSeal, caller } = await load();
          return openSeal(store, found, expected, caller, adminDocuments.names());
        },

        async create(store, context, state) {
          const { createSeal, caller } = await load();
          await createSeal(
            store,
            new Expectations(store.location, context, source.configDir),
            caller,
            adminDocuments.names(),
            state,
          );
        },

        allowUnsealed(store, context) {
          new Expectations(store.location, context, source.configDir).allowUnsealed();
        },

        async restore(store, context, copy) {
          const { restoreSeal, caller } = await load();
          await restoreSeal(store, new Expectations(store.location, context, source.configDir), caller, copy);
        },

        async decrypt(encrypted, name) {
          const { decryptFile } = await import("./files.ts");
          return decryptFile(encrypted, name, (await load()).caller);
        },
      } satisfies Sealer);
    },
  };
}
