import { randomBytes } from "node:crypto";
import { UNKNOWN } from "../../kernel/index.ts";
import type { Resource } from "./resource.ts";

const MOST_BYTES = 1024;

export const random: Resource = {
  schema: {
    version: 0,
    description: "Random bytes that are drawn once and kept, for names. They are not treated as a secret.",
    isRepeatable: true,
    hasNoSideEffects: true,
    isRecordOnly: true,
    attributes: {
      bytes: { type: "number", required: true, description: `How many, from 1 to ${MOST_BYTES}.` },
      hex: { type: "string", computed: true, description: "Two lower-case digits for each byte." },
    },
  },
  replacedBy: ["bytes"],

  check({ bytes }) {
    const fits = typeof bytes === "number" && Number.isInteger(bytes) && bytes >= 1 && bytes <= MOST_BYTES;
    if (fits || bytes === UNKNOWN) return undefined;
    return { summary: `expected a whole number from 1 to ${MOST_BYTES}`, path: ["bytes"] };
  },

  write: ({ bytes }) => ({ hex: randomBytes(bytes as number).toString("hex") }),
};
