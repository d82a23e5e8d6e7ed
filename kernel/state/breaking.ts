import { DAY } from "../model/duration.ts";
import { interrupt } from "../model/record.ts";
import { mapLimited } from "../model/schedule.ts";
import { resourceKey } from "../ports/keys.ts";
import { unlessOvertaken } from "../ports/store.ts";
import { CLAIM, isLive, isStanding, type Claim } from "./claims.ts";
import { remindToScrub } from "./history/files.ts";
import { appendLog, logged } from "./log.ts";
import type { Versioned } from "./objects.ts";
import { withOwnEchoes } from "./old-echoes.ts";
import { resourceRecords } from "./records.ts";
import type { State } from "./state.ts";

/**
 * Clears a claim that is no longer live, and says whether it is out of the way. A closed claim stays for a
 * day: some stores would let its frozen holder renew a deleted one.
 */
export async function clearIfDead(state: State, claim: Versioned<Claim>, actor: string): Promise<boolean> {
  const now = state.runtime.now();
  if (isLive(claim.data, now)) return false;
  if (claim.data.status !== "closed") return breakClaim(state, claim, actor);
  if (now - Date.parse(claim.data.expires) > DAY) await state.objects.remove(claim);
  return true;
}

/** False if its holder renewed it first. Any run may finish a break that another began. */
export async function breakClaim(state: State, claim: Versioned<Claim>, actor: string): Promise<boolean> {
  const { objects } = state;
  if (claim.data.kind === "reservation") {
    await objects.remove(claim);
    return true;
  }
  if (isStanding(claim.data)) {
    // Its queries would keep older releases out for the day that it stays.
    const broken: Claim = { ...claim.data, queries: undefined, status: "broken", expires: state.now() };
    if (!(await unlessOvertaken(objects.write(claim.key, broken, claim)))) return false;
  }
  await fence(state, claim.data, actor);
  await objects.update(CLAIM, claim.key, (current) =>
    current?.status === "broken" ? { ...current, status: "closed" as const } : undefined,
  );
  return true;
}

/**
 * Turns the holder's open intents into interrupted ones. That moves each record's version, so a holder that
 * wakes up later cannot write its result. Then logs the end that the holder never did.
 */
async function fence(state: State, claim: Claim, actor: string): Promise<void> {
  const txn = claim.id;
  const records = await mapLimited(claim.exclusive, (address) =>
    state.objects.update(resourceRecords.shape, resourceKey(address), (record) =>
      record?.intent?.txn === txn
        ? { ...interrupt(withOwnEchoes(record)), counter: record.counter + 1, txn }
        : undefined,
    ),
  );
  const written = records.flatMap((record) => {
    if (record?.data.txn !== txn) return [];
    const { interrupted, resource } = record.data;
    if (interrupted?.some((intent) => intent.txn === txn)) return [logged(record, "interrupted")];
    return [logged(record, resource ? "written" : "absent")];
  });
  if (written.length === 0) return;
  await remindToScrub(state.objects, txn).catch(() => undefined);
  const notes = [`${claim.actor} did not end this transaction; ${actor} broke its claim`];
  await appendLog(state.objects, { kind: "end", txn, actor, time: state.now(), records: written, notes });
}
