import { PravoError } from "../../model/diagnostics.ts";
import { digestOf, sha256 } from "../../model/digest.ts";
import { mapLimited } from "../../model/schedule.ts";
import {
  CLAIMS,
  EARLIER_READS,
  EFFECTS,
  HISTORY,
  isObjectKey,
  LATE,
  LOG,
  MARKS,
  META,
  OUTPUTS,
  PLANS,
  PLUGINS,
  READS,
  RESOURCES,
} from "../../ports/keys.ts";
import type { Reopen } from "../../ports/rules.ts";
import type { Seal, SealedStore } from "../../ports/sealer.ts";
import { unlessOvertaken, type Store, type Version } from "../../ports/store.ts";
import { within } from "../../state/confined.ts";
import { amended } from "../../state/meta.ts";
import { outputRecords, resourceRecords } from "../../state/records.ts";
import type { State } from "../../state/state.ts";

const MAX_PASSES = 5;

/**
 * Each group is copied before the next, so that a copy cut short can be run again. The last takes the place of
 * what `beginCopy` wrote. Claims stay behind with their holders, and the cache is rebuilt.
 */
const GROUPS = [
  [LOG],
  [RESOURCES, OUTPUTS, MARKS, EFFECTS, PLANS, LATE, READS, EARLIER_READS, HISTORY, PLUGINS],
  [META],
];

/** A copy may fill an empty state, or bring an earlier copy of the same state forward. Nothing else. */
export async function requireFastForward(from: State, to: State): Promise<void> {
  const [source, target] = [await from.meta(), await to.meta()];
  const refuse = (summary: string, next: string) => new PravoError("failed", { summary, next });
  if (!source) throw refuse(`${from.store.location} holds no state`, "Check the location.");
  const lineage = target?.data.lineage ?? to.seal?.trust.lineage;
  if (lineage ? lineage !== source.data.lineage : (await to.store.list("")).length > 0) {
    throw refuse(
      `${to.store.location} is neither empty nor a copy of this state`,
      "Copy into an empty place.",
    );
  }

  const first = await firstDeparture(from, to);
  if (first === undefined) return;
  throw refuse(
    `${to.store.location} has history that ${from.store.location} lacks, from ${first} on`,
    "Copying would forget those changes. Start from a newer copy, or copy into an empty place.",
  );
}

/** The first entry of the target's log that the source lacks. */
export async function firstDeparture(from: State, to: State): Promise<string | undefined> {
  const departures = await mapLimited(await to.objects.list(LOG), async ({ key }) =>
    (await hashOf(from.store, key)) === (await hashOf(to.store, key)) ? [] : [key],
  );
  return departures.flat()[0];
}

export async function hashOf(store: Store, key: string): Promise<string | undefined> {
  const found = await store.get(key);
  return found && sha256(found.body);
}

/** Marks an empty folder as a copy of this state that nothing may use yet. */
export async function beginCopy(from: State, to: State): Promise<void> {
  const source = await from.meta();
  await to.metaFile.update((current) =>
    current ? undefined : source && { ...source.data, isArriving: true },
  );
}

/**
 * Makes an empty target an unfinished copy of the same lineage, before a claim on it would start one of its own. The
 * target takes the source's rules unless it has changed its own since, and never takes a retirement.
 */
export async function copyMeta(from: State, to: State, reopen: Reopen): Promise<void> {
  const source = await from.meta();
  if (!source) return;
  const { acts = [], rules = {} } = source.data;
  await to.metaFile.update((current) => {
    const own = current?.acts ?? [];
    const isBehind = own.length < acts.length && digestOf(own) === digestOf(acts.slice(0, own.length));
    const hasRejections = current?.hasRejections ?? source.data.hasRejections;
    if (!current || isBehind) {
      const opening = reopen(rules);
      const isArriving = current ? current.isArriving : true;
      return { ...(opening ? amended(source.data, opening) : source.data), hasRejections, isArriving };
    }
    return hasRejections && !current.hasRejections ? { ...current, hasRejections } : undefined;
  });
}

/** Lets what `copyMeta` began be used. False if it had begun nothing. */
export async function endCopy({ metaFile }: State): Promise<boolean> {
  let wasArriving = false;
  await metaFile.update((current) => {
    if (!current?.isArriving) return undefined;
    wasArriving = true;
    return { ...current, isArriving: undefined };
  });
  return wasArriving;
}

/** An earlier copy may hold marks and late results that have been settled since, and revisions that have been collected. */
export async function dropSettled(from: State, to: State): Promise<void> {
  for (const prefix of [MARKS, LATE, HISTORY]) {
    const standing = new Set((await from.objects.list(prefix)).map(({ key }) => key));
    const settled = (await to.objects.list(prefix)).filter(({ key }) => !standing.has(key));
    await mapLimited(settled, (object) => to.objects.remove(object));
  }
}

/**
 * Makes `to` hold the ciphertext of a sealed state, and nothing else of it: what the state has since dropped may
 * bear the signature of someone who is no longer a member. A rekeying changes the bytes of the log too.
 */
export async function mirrorSealed({ raw, chainKey }: Seal, to: State): Promise<number> {
  const copied = await copyObjects(raw, to.store, { first: chainKey, mayReplace: () => true });
  const standing = new Set((await raw.list("")).map(({ key }) => key));
  const dropped = (await to.store.list("")).filter(
    ({ key }) => isObjectKey(key) && (key.startsWith(CLAIMS) || !standing.has(key)),
  );
  await mapLimited(dropped, (object) => to.objects.remove(object));
  return copied.size;
}

/** A sealed store in which a damaged object reads as empty, so that it can be replaced. */
export function repairable({ store, raw }: Seal): SealedStore {
  return {
    ...within(store, ""),
    location: store.location,
    put: (...args) => store.put(...args),
    get: (key) =>
      store.get(key).catch(async (error: unknown) => {
        if (!(error instanceof PravoError) || error.failure !== "bad-state") throw error;
        const damaged = await raw.get(key);
        return damaged && { body: new Uint8Array(), version: damaged.version };
      }),
  };
}

/** The log does not cover these, so nothing shows that a copy's are the newer. */
export function isUnlogged(key: string): boolean {
  return key.startsWith(PLANS) || key.startsWith(PLUGINS);
}

/** A plugin may keep any bytes. */
function isWhole(key: string, body: Uint8Array): boolean {
  if (!key.endsWith(".json")) return body.length > 0;
  try {
    JSON.parse(new TextDecoder().decode(body));
    return true;
  } catch {
    return false;
  }
}

interface Copying {
  /** One more object, which comes before all others. */
  readonly first?: string;
  /** Asked about each object that the target holds otherwise. */
  readonly keeps?: (key: string) => boolean;
  /** By default no log entry is ever overwritten. */
  readonly mayReplace?: (key: string) => boolean;
}

/** For each key, the versions under which the two stores hold it. */
export type Copies = ReadonlyMap<string, { readonly from: Version; readonly to: Version }>;

/** Copies until the source holds still for a whole pass. */
export async function copyObjects(
  from: Store,
  to: SealedStore,
  { first, keeps, mayReplace = (key) => !key.startsWith(LOG) }: Copying = {},
): Promise<Copies> {
  const copied = new Map<string, { from: Version; to: Version }>();
  for (let pass = 0; pass < MAX_PASSES; pass++) {
    const changed = (await from.list("")).filter(({ key, version }) => copied.get(key)?.from !== version);
    const groups = [first ? [first] : [], ...GROUPS].map((prefixes) =>
      changed.filter(({ key }) => prefixes.some((prefix) => key.startsWith(prefix))),
    );
    if (groups.flat().length === 0) return copied;

    const present = new Set((await to.list("")).map(({ key }) => key));
    for (const group of groups) {
      await mapLimited(group, async ({ key }) => {
        const [source, target] = await Promise.all([
          from.get(key),
          present.has(key) ? to.get(key) : undefined,
        ]);
        if (!source) return;
        const stays =
          target &&
          (sha256(target.body) === sha256(source.body) || (isWhole(key, target.body) && keeps?.(key)));
        // After a conflict, which may be a lost reply, the next pass looks again.
        const expected = target && mayReplace(key) ? target.version : "absent";
        const version = stays
          ? target.version
          : await unlessOvertaken(to.put(key, source.body, expected, source.signer ?? null));
        if (version) copied.set(key, { from: source.version, to: version });
      });
    }
  }
  throw new PravoError("failed", {
    summary: `${from.location} or ${to.location} kept changing during the copy`,
    next: "Run the command again once the applies have ended.",
  });
}

/** The source's index holds the records that were copied, so the target's needs none of them read back. */
export async function copyIndex(from: State, to: State, copies: Copies): Promise<void> {
  for (const records of [await from.index.load(resourceRecords), await from.index.load(outputRecords)]) {
    for (const record of records) {
      const copy = copies.get(record.key);
      if (copy?.from === record.version) to.index.remember({ ...record, version: copy.to });
    }
  }
  await to.refreshIndex();
}
