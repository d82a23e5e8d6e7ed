import { mapParts, type Value } from "../model/value.ts";

/** So that no tap can alter what is applied, or what the next tap judges. */
export function frozenCopy<T>(document: T): T {
  const frozen = (value: Value): Value => Object.freeze(mapParts(value, frozen));
  return frozen(document as Value) as T;
}
