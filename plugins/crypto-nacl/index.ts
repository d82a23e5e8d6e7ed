import type { Plugin } from "../../kernel/index.ts";

export const naclCrypto: Plugin = {
  name: "crypto-nacl",
  apiVersion: 1,
  apply({ crypto }) {
    crypto.register({ name: "nacl", load: async () => (await import("./suite.ts")).nacl });
  },
};
