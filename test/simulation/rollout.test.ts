import fc from "fast-check";
import { expect, test } from "vitest";
import { rollOut, rollout } from "./rollout.ts";

const numRuns = Number(process.env.PRAVO_SIMULATION_RUNS ?? 500);
const seed = Number(process.env.PRAVO_SIMULATION_SEED ?? 1);

test(`in ${numRuns} rollouts, no run succeeds with an object missing or doubled`, { timeout: 0 }, async () => {
  const counts = new Map<string, number>();
  const holds = fc.asyncProperty(rollout, async (chosen) => {
    for (const event of await rollOut(chosen)) counts.set(event, (counts.get(event) ?? 0) + 1);
  });
  await fc.assert(holds, { numRuns, seed, unbiased: true, endOnFailure: true });

  // Rollouts that never got this far would prove nothing.
  const events = ["import", "made again", "side effect", "outage", "crash", "retry", "create allowed", "stray imported"];
  expect([...counts.keys()]).toEqual(expect.arrayContaining(events));
  expect(counts.get("given up") ?? 0).toBeLessThan(numRuns / 50);
});
