import assert from "node:assert/strict";
import fc from "fast-check";
import { messageOf, PravoError, type Address } from "../../kernel/host.ts";
import { output, thing, type Blueprint } from "../kernel/rig/blueprint.ts";
import { seeded } from "../kernel/rig/clock.ts";
import { Tangle } from "../kernel/rig/tangle.ts";
import { HOUR, Team } from "../kernel/rig/team.ts";
import { LEASE } from "./scenario.ts";
import { Process, Scheduler } from "./scheduler.ts";

// A team takes one spec through several revisions. Whoever's apply fails just runs it again, or does what the
// error advises. Each run that succeeds is held to the cloud itself, and not to the records.

const SLOTS = ["x", "y", "z"];
/** After this many tries the faults end, and as many again must be enough. */
const TRIES = 5;

/** What a revision says of one real object. Under a new `version` it has another address, and no `$from`. */
const sketch = fc.record({
  isAbsent: fc.constantFrom(false, false, false, true),
  version: fc.nat(1),
  size: fc.nat(1),
  zone: fc.constantFrom("east", "east", "east", "west"),
  /** What it takes from the object before it: a value, or a membership that alters that object. */
  tie: fc.constantFrom("name", "id", "link", undefined),
  createsFirst: fc.constantFrom(false, false, false, true),
  /** Someone has made it by hand, if it is not there yet. */
  isImported: fc.constantFrom(false, false, true),
});

export const rollout = fc.record({
  seed: fc.noShrink(fc.noBias(fc.nat())),
  revisions: fc.array(fc.tuple(...SLOTS.map(() => sketch)), { minLength: 2, maxLength: 3 }),
  clients: fc.constantFrom(1, 1, 2),
  refresh: fc.constantFrom(0, HOUR),
  parallelism: fc.constantFrom(1, 10),
  faultRate: fc.constantFrom(0, 0.002, 0.005),
  stickiness: fc.constantFrom(0, 0.9),
});

export type Rollout = typeof rollout extends fc.Arbitrary<infer Value> ? Value : never;

/** Runs one rollout, and returns what happened in it. Throws, with its trace, if a promise was broken. */
export async function rollOut(scenario: Rollout): Promise<Set<string>> {
  const cloud = new Tangle();
  const team = new Team({}, scenario.seed, cloud);
  Object.assign(team.settings, { lease: LEASE, refresh: scenario.refresh });
  const seen = new Set<string>();
  const weather = { ...scenario };
  const scheduler = new Scheduler(weather, team.clock, seeded(scenario.seed + 1), async () => {});
  let running = 0;

  async function attempt(actor: string, allowCreate: Address[]): Promise<unknown> {
    const process = new Process(actor);
    const { parallelism } = scenario;
    const run = { actor, gate: scheduler.gateOf(process), signal: process.stop.signal, parallelism };
    running++;
    const applying = team.apply({ ...run, justMade: true, allowCreate, lockTimeout: 3 * LEASE });
    const error = await Promise.race([applying, process.death.then(() => Promise.reject(KILLED))]).then(
      () => undefined,
      (thrown) => thrown,
    );
    running--;
    for (const fault of process.faults) seen.add(fault);
    scheduler.trace.push(`${actor} ends: ${error ? messageOf(error) : "exit 0"}`);
    return error;
  }

  async function client(actor: string) {
    let allowCreate: Address[] = [];
    for (let tries = 0; tries < 2 * TRIES; tries++) {
      if (tries === TRIES) weather.faultRate = 0;
      const error = await attempt(actor, allowCreate);
      if (!error) {
        if (tries > 0) seen.add("retry");
        // A colleague's run may be between a delete and the create that it will report on.
        if (running === 0) requireAsDeclared(team);
        return;
      }
      if (!(error instanceof PravoError) || error.failure === "bad-state") throw error;
      seen.add(error.failure);
      await team.clock.sleep(4 * LEASE);
      allowCreate = [];
      if (error.failure !== "refused") continue;
      // One person looks into it, once nobody else is at work.
      if (actor !== "client0") return;
      while (running > 0) await team.clock.sleep(HOUR);
      allowCreate = followAdvice(error);
    }
    assert.fail("no retry succeeds");
  }

  /** Looks for what the interrupted create may have made. One that is there is imported. */
  function followAdvice({ diagnostics }: PravoError): Address[] {
    return diagnostics.flatMap(({ address }) => {
      const [stray] = straysOf(team, address);
      if (!stray || team.record(address)?.resource) {
        if (stray) cloud.objects.delete(stray.id);
        seen.add("create allowed");
        return address;
      }
      seen.add("stray imported");
      team.spec = { ...team.spec, [address]: { ...team.spec[address], import: stray.id } };
      return [];
    });
  }

  try {
    for (const sketches of scenario.revisions) {
      team.spec = specOf(sketches, team, seen);
      weather.faultRate = scenario.faultRate;
      const clients = Array.from({ length: scenario.clients }, (_, i) => client(`client${i}`));
      await scheduler.finish(Promise.all(clients));
      team.clock.jump(LEASE);
    }
    assert.deepEqual((await team.drift()).drifted, []);
  } catch (error) {
    const trace = scheduler.trace.filter((line) => !/ (get|list|wake|put|remove) \S* $/.test(line));
    throw new Error([messageOf(error), ...trace].join("\n"), { cause: error });
  }
  if (team.notes().some((note) => note.includes("so it is created again"))) seen.add("made again");
  if (team.notes().some((note) => note.includes("side effect"))) seen.add("side effect");
  return seen;
}

const KILLED = new PravoError("failed", { summary: "killed" });

function specOf(sketches: Rollout["revisions"][number], { cloud }: Team, seen: Set<string>): Blueprint {
  const spec = {};
  let previous: string | undefined;
  for (const [i, { isAbsent, version, size, zone, tie, createsFirst, isImported }] of sketches.entries()) {
    if (isAbsent) continue;
    const [slot, name] = [SLOTS[i], `${SLOTS[i]}${version}`];
    const ties = tie === "link" ? { links: [`@${previous}.id`] } : { secret: `@${previous}.${tie}` };
    const lifecycle = createsFirst ? { createBeforeDestroy: true } : {};
    spec[name] = thing({ slot, size, zone, ...(previous && tie && ties) }, { lifecycle });
    spec[`${name}_id`] = output(`@${name}.id`);
    previous = name;

    if (!isImported || [...cloud.objects.values()].some((object) => object.slot === slot)) continue;
    const id = `by-hand-${cloud.changes.length}-${name}`;
    const unset = { links: null, secret: null, parent: null, members: [] };
    cloud.objects.set(id, { ...unset, name, slot, size, zone, id, etag: id });
    spec[name].import = id;
    seen.add("import");
  }
  return spec;
}

/** The objects of this resource that its record does not know. */
function straysOf(team: Team, address: string) {
  const { resource } = team.record(address) ?? {};
  const known = resource
    ? [resource, ...(resource.deposed ?? [])].map(({ attributes }) => attributes.id)
    : [];
  return team.cloud.named(address).filter(({ id }) => !known.includes(id));
}

function requireAsDeclared(team: Team): void {
  for (const [address, { kind, config }] of Object.entries(team.spec)) {
    if (kind !== "resource") continue;
    const objects = team.cloud.named(address);
    assert.equal(objects.length, 1, `the cloud has ${objects.length} of ${address}`);
    assert.deepEqual([objects[0].size, objects[0].zone], [config.size, config.zone]);
    assert.equal(JSON.parse(team.text(`outputs/${address}_id.json`)).output.value, objects[0].id);
  }
}
