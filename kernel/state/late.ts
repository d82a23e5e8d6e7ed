import type { Address } from "../model/address.ts";
import { is, nullable, shaped, type Shape } from "../model/format.ts";
import type { Attribution, Resource } from "../model/record.ts";
import { LATE, lateKey } from "../ports/keys.ts";
import type { Objects, Versioned } from "./objects.ts";
import { ATTRIBUTION, RESOURCE } from "./records.ts";
import type { State } from "./state.ts";

/** What a provider returned, when it could not be written to its record. */
export interface LateResult extends Attribution {
  readonly lineage: string;
  readonly address: Address;
  /** The stamp of the record that it should have replaced. */
  readonly stamp: string | null;
  /** Null after a delete. */
  readonly resource: Resource | null;
}

export const LATE_RESULT: Shape<LateResult> = {
  ...ATTRIBUTION,
  lineage: is.string,
  address: is.string,
  stamp: nullable(is.string),
  resource: nullable(shaped(RESOURCE)),
};

export interface KeptResult extends Versioned<LateResult> {
  readonly home: Objects;
}

/** Keeps it in the state or, failing that, on this machine. Undefined if neither would take it. */
export async function keepLate(state: State, result: LateResult): Promise<KeptResult | undefined> {
  const key = lateKey(state.runtime.randomId());
  for (const home of [state.objects, state.rescue]) {
    const written = await home?.write(key, result, undefined).catch(() => undefined);
    if (home && written) return { ...written, home };
  }
  return undefined;
}

/** One root may serve several states, so those on this machine are told apart by lineage. */
export async function readLate(state: State, lineage: string | null): Promise<KeptResult[]> {
  const homes = [state.objects, state.rescue, state.earlierRescue].filter((home) => home !== undefined);
  const kept = await Promise.all(
    homes.map(async (home) => (await home.readAll(LATE_RESULT, LATE)).map((late) => ({ ...late, home }))),
  );
  return kept.flat().filter(({ data }) => data.lineage === lineage);
}

export function placeOf({ home, key }: KeptResult): string {
  return `${home.store.location}/${key}`;
}
