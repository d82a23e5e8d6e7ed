import type { Address } from "../model/address.ts";
import { digestOf } from "../model/digest.ts";
import { is, nullable, shaped, type Shape } from "../model/format.ts";
import type { Timestamp } from "../model/time.ts";
import type { RemoteObject } from "../ports/provider.ts";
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
