import fc from "fast-check";
import { expect, test } from "vitest";
import { rollOut, rollout } from "./rollout.ts";

const numRuns = Number(process.env.PRAVO_SIMULATION_RUNS ?? 400);
const seed = Number(process.env.PRAVO_SIMULATION_SEED ?? 1);

test(
  `in ${numRuns} rollouts, no run succeeds with an object missing or doubled`,
  { timeout: 0 },
  async () => {
    const seen = new Set<string>();
    const holds = fc.asyncProperty(rollout, async (chosen) => {
      for (const event of await rollOut(chosen)) seen.add(event);
    });
    await fc.assert(holds, { numRuns, seed, unbiased: true, endOnFailure: true });

    // Rollouts that never got this far would prove nothing.
    const events = [
      "import",
      "made again",
      "side effect",
      "outage",
      "crash",
      "retry",
      "create allowed",
      "stray imported",
    ];
    expect([...seen]).toEqual(expect.arrayContaining(events));
  },
);
