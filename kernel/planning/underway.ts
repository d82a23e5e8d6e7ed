import type { Address } from "../model/address.ts";
import { mapLimited } from "../model/schedule.ts";
import { unlessOvertaken } from "../ports/store.ts";
import { holds } from "../ports/trust.ts";
import { isLive, readClaims } from "../state/claims.ts";
import type { Snapshot } from "../state/snapshot.ts";
import type { State } from "../state/state.ts";

/**
 * Of the resources that a plan has read, those that an apply is changing, or has changed since `before` was
 * taken. What a read found there may be that apply's work. Only those that `differ` are worth a new snapshot.
 */
export async function beingChanged(
  state: State,
  before: Snapshot,
  read: readonly Address[],
  differ: boolean,
): Promise<Address[]> {
  // The claims come first: an apply that ends in between has then left its records for the snapshot to see.
  const running = (await readClaims(state.objects))
    .map(({ data }) => data)
    .filter((claim) => claim.kind === "apply" && isLive(claim, state.runtime.now()));
  const after = differ ? await state.snapshot() : undefined;
  const held = new Set(running.flatMap(({ exclusive }) => exclusive));
  const txns = new Set(running.map(({ id }) => id));

  return read.filter((address) => {
    const home = before.storedAt(address);
    if (held.has(home) || (after ?? before).owedOn(home).some(({ txn }) => txns.has(txn))) return true;
    return (
      after !== undefined &&
      (after.record(home)?.stamp !== before.record(address)?.stamp ||
        after.effects.get(home)?.data.counter !== before.effects.get(address)?.data.counter)
    );
  });
}

/**
 * These objects are as recorded, and no running apply is near them, so whatever a killed one owed is paid. From
 * here on, a difference in them is drift again.
 */
export async function clearOwed(
  state: State,
  snapshot: Snapshot,
  addresses: readonly Address[],
): Promise<void> {
  if (state.seal && !holds(state.seal.trust.me, "applier")) return;
  const owing = addresses.filter(
    (address) => snapshot.owedOn(address).length > 0 && !snapshot.moves.has(address),
  );
  await mapLimited(
    owing.flatMap((address) => snapshot.effects.get(address) ?? []),
    (effects) =>
      unlessOvertaken(
        state.objects.write(
          effects.key,
          { ...effects.data, counter: effects.data.counter + 1, owed: [] },
          effects,
        ),
      ),
  );
}
