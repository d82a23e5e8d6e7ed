import fc from "fast-check";
import { expect, test } from "vitest";
import type { Store } from "../../kernel/host.ts";
import { scenario } from "./scenario.ts";
import { FAULTS } from "./scheduler.ts";
import { simulate } from "./simulate.ts";

// For a longer search, or another: PRAVO_SIMULATION_RUNS=50000 PRAVO_SIMULATION_SEED=7 npx vitest run test/simulation
const numRuns = Number(process.env.PRAVO_SIMULATION_RUNS ?? 2000);
const seed = Number(process.env.PRAVO_SIMULATION_SEED ?? 1);
const unbiased = true;

test(`${numRuns} schedules of clients, crashes and faults lose nothing`, { timeout: 0 }, async () => {
  const seen = new Set<string>();
  const holds = fc.asyncProperty(scenario, async (chosen) => {
    for (const event of await simulate(chosen)) seen.add(event);
  });
  await fc.assert(holds, { numRuns, seed, unbiased, endOnFailure: true });

  // Schedules that never got this far would prove nothing.
  const events = [
    "applyStored",
    "collect",
    "claimed",
    "stale",
    "mark",
    "broken claim",
    "late result",
    "half a move",
    "deposed object left",
  ];
  expect([...seen]).toEqual(expect.arrayContaining([...FAULTS, ...events]));
});

test("a schedule is the same each time it is run", async () => {
  for (const chosen of fc.sample(scenario, { numRuns: 10, seed, unbiased })) {
    const writesOf = async () => {
      const bodies: Uint8Array[] = [];
      await simulate(chosen, (store) => ({
        ...store,
        put: (key, body, expected) => (bodies.push(body), store.put(key, body, expected)),
      }));
      return Buffer.concat(bodies).toString();
    };
    expect(await writesOf()).toBe(await writesOf());
  }
});

test.each(["lost its write", "which was destroyed"])(
  "when runs cannot see each other's claims: %s",
  async (harm) => {
    const blind = (store: Store): Store => ({
      ...store,
      list: async (prefix) => (prefix === "claims/" ? [] : store.list(prefix)),
    });
    const isHarmless = fc.asyncProperty(scenario, (chosen) =>
      simulate({ ...chosen, faultRate: 0 }, blind).then(
        () => true,
        (error) => !error.cause.message.includes(harm),
      ),
    );
    expect(
      (await fc.check(isHarmless, { numRuns: 2000, seed: 1, unbiased, endOnFailure: true })).failed,
    ).toBe(true);
  },
);
