import type { Address } from "../model/address.ts";
import { digestOf } from "../model/digest.ts";
import { is, nullable, shaped, type Shape } from "../model/format.ts";
import type { Timestamp } from "../model/time.ts";
import type { RemoteObject } from "../ports/provider.ts";
import { READS } from "./keys.ts";
import type { Objects } from "./objects.ts";
import { REMOTE_OBJECT } from "./records.ts";

/** What a read found, where that differs from the record. It counts only while the record has this stamp. */
export interface Mark {
  readonly address: Address;
  readonly stamp: string;
  readonly time: Timestamp;
  readonly found: RemoteObject | null;
}

export const MARK: Shape<Mark> = {
  address: is.string,
  stamp: is.string,
  time: is.time,
  found: nullable(shaped(REMOTE_OBJECT)),
};

/** The same for two reads that found the same thing. */
export function findingOf(mark: Pick<Mark, "found"> | undefined): string | null {
  return mark ? digestOf(mark.found?.attributes ?? null) : null;
}

interface ReadTimes {
  readonly reads: Readonly<Record<Address, Timestamp>>;
}

export const READ_TIMES: Shape<ReadTimes> = { reads: is.struct };

export type ReadTimeOf = (address: Address) => Timestamp | undefined;

export async function loadReadTimes(objects: Objects): Promise<ReadTimeOf> {
  const { reads = {} } = (await objects.read(READ_TIMES, READS))?.data ?? {};
  return (address) => (Object.hasOwn(reads, address) ? reads[address] : undefined);
}

/** Merges with what other runs wrote meanwhile, and drops the resources that are gone. */
export async function saveReadTimes(
  objects: Objects,
  times: ReadonlyMap<Address, Timestamp>,
  isGone: (address: Address) => boolean,
): Promise<void> {
  await objects.update(READ_TIMES, READS, (current) => {
    // With no prototype, any address is an ordinary key.
    const reads = Object.create(null) as Record<Address, Timestamp>;
    for (const [address, time] of Object.entries(current?.reads ?? {}) as [Address, Timestamp][])
      if (!isGone(address)) reads[address] = time;
    for (const [address, time] of times) if (time > (reads[address] ?? "")) reads[address] = time;
    return { reads };
  });
}
