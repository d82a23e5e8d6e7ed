import fc from "fast-check";
import { checkoutsOf } from "../kernel/rig/arbitraries.ts";
import { renamed, thing, type Blueprint } from "../kernel/rig/blueprint.ts";
import { DAY, HOUR, SECOND } from "../kernel/rig/team.ts";

export const NAMES = ["a", "b", "c"];
export const LEASE = 2 * SECOND;

/** How often each kind of command is run. */
const WEIGHTS = {
  apply: 6,
  insist: 1,
  reconcile: 2,
  destroy: 3,
  store: 2,
  applyStored: 4,
  drift: 1,
  collect: 1,
  recover: 2,
  unlock: 2,
  verify: 1,
  tamper: 1,
};

const kinds = Object.entries(WEIGHTS).flatMap(([kind, weight]) => Array(weight).fill(kind));

const command = fc.record({
  kind: fc.constantFrom<keyof typeof WEIGHTS>(...kinds),
  pause: fc.constantFrom(0, 0, 0, 0, 0, LEASE / 10, LEASE / 2, 1.1 * LEASE, 1.1 * LEASE, 2 * HOUR, 2 * DAY),
  /** Between making a plan and applying it. */
  hesitation: fc.constantFrom(0, 0, LEASE / 2, 2 * LEASE),
  /** Chooses the checkout, the stored plan, the claim or the object. */
  pick: fc.nat(11),
  only: fc.constantFrom(false, false, true),
  patient: fc.boolean(),
  parallelism: fc.constantFrom(1, 10),
});

/** One checkout removes what two others build on. Random edits seldom come to that. */
const TUG_OF_WAR: Blueprint[] = [
  { a: thing() },
  {},
  { a: thing(), b: thing({ parent: "@a.id" }) },
  { a: thing(), c: thing({}, { dependsOn: ["a"] }) },
];

/** Each checkout replaces what the others made, and does so by creating first. */
const ROTATION: Blueprint[] = ["north", "east", "south", "west"].map((zone, turn) => ({
  a: thing({ zone }, { lifecycle: { createBeforeDestroy: turn < 3 } }),
  b: thing({ links: ["@a.id"] }),
  c: thing({ parent: "@a.id" }),
}));

/** The first checkout is the one that the state must come to match in the end, so it stays as it is. */
const withRenames = ([[first = {}, ...others], names]: [Blueprint[], (string | undefined)[]]) => [
  first,
  ...others.map((checkout, i) => {
    const name = names[i];
    return name ? renamed(checkout, name, `${name}2`) : checkout;
  }),
];

const checkouts = fc
  .tuple(
    fc.oneof(
      { weight: 2, arbitrary: checkoutsOf(NAMES, 3) },
      fc.constantFrom(TUG_OF_WAR, TUG_OF_WAR, ROTATION),
    ),
    fc.oneof(
      fc.constant([]),
      fc.array(fc.constantFrom("a", "a", "b", undefined), { minLength: 3, maxLength: 3 }),
    ),
  )
  .map(withRenames);

/** All that decides one schedule. */
export const scenario = fc.record({
  seed: fc.noShrink(fc.noBias(fc.nat())),
  checkouts,
  startsApplied: fc.constantFrom(true, true, false),
  clients: fc.array(fc.array(command, { minLength: 1, maxLength: 3 }), { minLength: 2, maxLength: 4 }),
  /** The chance of a fault at a read of the store. Writes and provider calls are struck more often. */
  faultRate: fc.constantFrom(0, 0.002, 0.005, 0.005, 0.01),
  /** The chance that the run which took the last step takes the next. */
  stickiness: fc.constantFrom(0, 0.8, 0.95),
  likeMinio: fc.boolean(),
  recoversFirst: fc.constantFrom(true, true, false),
});

export type Scenario = typeof scenario extends fc.Arbitrary<infer Value> ? Value : never;
export type Command = Scenario["clients"][number][number];
