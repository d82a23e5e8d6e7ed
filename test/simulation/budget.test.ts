import fc from "fast-check";
import { expect, test } from "vitest";
import * as pravo from "../../kernel/host.ts";
import { thing } from "../kernel/rig/blueprint.ts";
import { seeded } from "../kernel/rig/clock.ts";
import { gatedStore, open } from "../kernel/rig/steps.ts";
import { Team } from "../kernel/rig/team.ts";
import { LEASE } from "./scenario.ts";
import { Process, Scheduler } from "./scheduler.ts";

const numRuns = Number(process.env.PRAVO_SIMULATION_RUNS ?? 80);
const seed = Number(process.env.PRAVO_SIMULATION_SEED ?? 1);

/** Each client adds one vm at an address of its own, and there is room for one. */
const race = fc.record({
  seed: fc.noShrink(fc.nat()),
  clients: fc.array(
    fc.record({ way: fc.constantFrom("now", "stored", "reserved"), isPatient: fc.boolean() }),
    { minLength: 2, maxLength: 3 },
  ),
  question: fc.constantFrom("ofType", "dependents", "get"),
  /** The question is put off until the vm's parent is made. */
  isLate: fc.boolean(),
  faultRate: fc.constantFrom(0, 0, 0.003),
  stickiness: fc.constantFrom(0, 0.8, 0.95),
});

const QUESTIONS = {
  ofType: (estate) => estate.ofType("vm"),
  dependents: (estate) => estate.dependents("net"),
  get: async (estate) => (await Promise.all([0, 1, 2].map((i) => estate.get(`vm${i}`)))).filter(Boolean),
};

/** How each client's run has ended. */
async function run(chosen, sabotage = (store) => store): Promise<string[]> {
  const team = new Team({ net: thing() }, chosen.seed);
  team.settings.lease = LEASE;
  if (chosen.seed % 2 !== 0) team.largeState = 1;
  await team.apply();
  team.tap("cap", ({ beforeApply }) =>
    beforeApply.tap("cap", ({ eachChange }) =>
      eachChange(async ({ change, estate, undecided, deny }) => {
        if (change.type !== "vm") return;
        if (change.unknown.includes("parent")) undecided();
        else if ((await QUESTIONS[chosen.question](estate)).length > 1) deny("over budget");
      }),
    ),
  );
  const scheduler = new Scheduler(chosen, team.clock, seeded(chosen.seed + 1), async () => undefined);
  const store = sabotage(gatedStore(team.store, open));

  const outcomes = chosen.clients.map(({ way, isPatient }, i: number) => {
    const process = new Process(`client${i}`);
    const vm = thing({ links: ["@net.id"], parent: chosen.isLate ? `@host${i}.id` : null }, { type: "vm" });
    const spec = { net: thing(), [`host${i}`]: thing(), [`vm${i}`]: vm };
    const options = { target: [`vm${i}`], lockTimeout: isPatient ? 10 * LEASE : 0, justMade: way === "now" };
    const job = async (root) => {
      const plan = await pravo.makePlan(root, options);
      if ((await pravo.reviewPlan(root, plan)).denials.length > 0) return "refused";
      const storing = { reserveFor: way === "reserved" ? 3 * LEASE : undefined };
      const saved = options.justMade
        ? pravo.inMemory(plan)
        : await pravo.openStoredPlan(root, (await pravo.storePlan(root, plan, storing)).id);
      await pravo.applyPlan(root, saved, options);
      return "applied";
    };
    const gate = scheduler.gateOf(process);
    const ended = team.run(job, { actor: process.name, spec, store, gate, signal: process.stop.signal });
    return Promise.race([ended, process.death.then(() => "killed")]).catch((error) => {
      if (!(error instanceof pravo.PravoError) || error.failure === "bad-state") throw error;
      return error.failure;
    });
  });
  await scheduler.finish(Promise.all(outcomes));
  return Promise.all(outcomes);
}

const winners = (outcomes: string[]) => outcomes.filter((outcome) => outcome === "applied").length;

test(`in ${numRuns} races for the last of a budget, no two runs win`, async () => {
  const seen = new Set<string>();
  const holds = fc.asyncProperty(race, async (chosen) => {
    const outcomes = await run(chosen);
    for (const outcome of outcomes) seen.add(outcome);
    expect(winners(outcomes)).toBeLessThanOrEqual(1);
  });
  await fc.assert(holds, { numRuns, seed, unbiased: true, endOnFailure: true });
  expect([...seen]).toEqual(expect.arrayContaining(["applied", "claimed", "refused"]));
});

test("two do win where the store hides the claims", async () => {
  const blind = (store) => ({
    ...store,
    list: async (prefix) => (prefix === "claims/" ? [] : store.list(prefix)),
  });
  const holds = fc.asyncProperty(race, async (chosen) => winners(await run(chosen, blind)) <= 1);
  const { failed, errorInstance } = await fc.check(holds, {
    numRuns: 50,
    seed,
    unbiased: true,
    endOnFailure: true,
  });
  expect([failed, String(errorInstance)]).toEqual([true, expect.stringContaining("returning false")]);
});
