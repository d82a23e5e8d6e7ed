import { nullable, optional, partOf, type Shape, type Value } from "../../../../kernel/host.ts";

const PULL = 'Give the file that "tofu state pull" or "terraform state pull" writes.';

/** Completes a sentence about the file. It quotes no value, since any may be a secret. */
export class Unreadable extends Error {
  constructor(
    message: string,
    readonly next = PULL,
  ) {
    super(message);
  }
}

export const omissible = (check: Parameters<typeof optional>[0]) => optional(nullable(check));

export function checked<T>(shape: Shape<T>, value: Value, place: string): T {
  for (const field in shape) if (!shape[field](partOf(value, field))) throw malformed(field, place);
  return value as T;
}

export function malformed(field: string, place: string): Unreadable {
  return new Unreadable(`is damaged: "${field}" of ${place} is missing or malformed`);
}
