import type { Plugin } from "../../kernel/index.ts";

export const AWS_KMS = "aws-kms";

/** Has AWS KMS encrypt the seed of an identity, so that whoever may use the KMS key is that identity. */
export const awsKmsKeys: Plugin = {
  name: "key-aws-kms",
  apiVersion: 1,
  apply({ keyHolders }) {
    keyHolders.register({
      name: AWS_KMS,
      lock: async (...args) => (await import("./holder.ts")).lock(...args),
      unlock: async (...args) => (await import("./holder.ts")).unlock(...args),
    });
  },
};
