import { expect, test } from "vitest";
import { forget, PravoError, recover, verifyState, type Address } from "../../../kernel/host.ts";
import { seeded } from "../../kernel/rig/clock.ts";
import { isChange, outage, type Gate } from "../../kernel/rig/steps.ts";
import type { Checkout } from "./checkout.ts";
import { CueCheckout } from "./cue-checkout.ts";
import { HclCheckout } from "./hcl-checkout.ts";
import { Site } from "./site.ts";

// For a longer search, or another: PRAVO_PARTS_RUNS=200 PRAVO_PARTS_SEED=7 npx vitest run same-plan
const runs = Number(process.env.PRAVO_PARTS_RUNS ?? 5);
const firstSeed = Number(process.env.PRAVO_PARTS_SEED ?? 1);
const STEPS = 20;

function refusal(error: unknown) {
  if (error instanceof PravoError) return { failure: error.failure, diagnostics: error.diagnostics };
  throw error;
}

/** After so many writes and changes, nothing more gets through. */
function dyingAfter(steps: number): Gate {
  return (step, perform) => {
    if (step.call === "put" || isChange(step)) steps--;
    return steps < 0 ? Promise.reject(outage()) : perform();
  };
}

const withoutNotes: Gate = ({ call, target }, perform) =>
  call === "put" && target === "cache/settled" ? Promise.reject(outage()) : perform();

/** Returns how many of its plans with changes left a part of the spec alone. */
async function follow(Root: new (random: () => number) => Checkout, seed: number): Promise<number> {
  const [site, random] = [new Site(), seeded(seed)];
  let checkout = new Root(random);
  const apply = (own: Checkout, gate?: Gate) => {
    own.write(site.root);
    return site.apply({ ...own, refresh: undefined, gate }).catch(refusal);
  };
  const as = () => ({ given: checkout.given, version: checkout.version });
  const events = {
    apply: () => apply(checkout),
    async colleague() {
      const other = checkout.copy();
      for (let edits = 0; edits < 3; edits++) other.edit();
      await apply(other, random() < 0.5 ? withoutNotes : undefined);
    },
    async kill() {
      await apply(checkout, dyingAfter(4 + Math.floor(random() * 12)));
      site.now += 120_000;
    },
    async drift() {
      site.cloud.tamper(`r${Math.floor(random() * 12)}`, checkout.pick([{ size: 7 }, { etag: "new" }, null]));
      await site
        .plan({ ...as(), refresh: checkout.pick(["all", "age"] as const), noWrite: false })
        .catch(refusal);
    },
    forget: () => site.run((root) => forget(root, [checkout.leaf as Address]), as()).catch(refusal),
    recover: () => site.run((root) => recover(root), as()).catch(refusal),
    wait: async () => void (site.now += 3_000_000),
  };

  let partial = 0;
  const trace: string[] = [];
  await events.apply();
  for (let step = 0; step < STEPS; step++) {
    const before = checkout.copy();
    if (random() < 0.85) trace.push(checkout.edit());
    checkout.write(site.root);
    const planOf = (isPlain: boolean) => site.plan({ ...as(), isPlain }).catch(refusal);
    const [cached, plain] = [await planOf(false), await planOf(true)];
    expect({ ...cached, isWhole: true }, `seed ${seed}: ${trace.join(", ")}`).toEqual({
      ...plain,
      isWhole: true,
    });
    if (!("plan" in cached)) checkout = before;
    else if (!cached.isWhole && cached.plan.changes.length > 0) partial++;

    const [name, event] = checkout.pick(Object.entries(random() < 0.6 ? { apply: events.apply } : events));
    trace.push(name.toUpperCase());
    await event();
  }
  expect((await site.run(async (root) => verifyState(await root.state()), as())).problems).toEqual([]);
  return partial;
}

test.each([
  ["HCL", HclCheckout],
  ["CUE", CueCheckout],
])(
  "whatever is edited, applied, killed or drifts in %s, a plan is the same with the caches as without",
  async (_, Root) => {
    let partial = 0;
    for (let seed = firstSeed; seed < firstSeed + runs; seed++) partial += await follow(Root, seed);
    // Plans that all fell back on the whole spec would prove nothing.
    expect(partial).toBeGreaterThan((runs * STEPS) / 5);
  },
);
