import { randomUUID } from "node:crypto";
import type { Resource } from "./resource.ts";

export const value: Resource = {
  schema: {
    version: 0,
    description: "Keeps a value in the state.",
    isRepeatable: true,
    hasNoSideEffects: true,
    isRecordOnly: true,
    attributes: {
      input: { type: "dynamic", optional: true, description: "Any value." },
      output: { type: "dynamic", computed: true, description: "Equal to `input`, once that is applied." },
      id: { type: "string", computed: true, description: "A random id that updates keep." },
    },
  },
  stable: ["id"],

  write: ({ input = null, id }) => ({ output: input, id: typeof id === "string" ? id : randomUUID() }),
};
