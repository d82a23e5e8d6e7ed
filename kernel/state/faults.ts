import { sha256 } from "../model/digest.ts";
import type { StoredObject } from "../ports/store.ts";
import { logKey } from "../ports/keys.ts";
import type { Floor } from "./floors.ts";

/** Where the state departs from its log. The second part completes a sentence about the first. */
export type Fault = readonly [key: string, fault: string];

export const FAULTS = {
  edited: "was edited after it was logged",
  missing: "is in the log, but missing",
  unlogged: "was written by no logged transaction",
  notFollowedBy: (key: string) => `is not the entry that ${key} follows`,
  older: (counter: number, logged: number) => `is older than the log says (write ${counter} of ${logged})`,
};

/** `entry` is what the log now has in the place of `floor`. */
export function forgotten(
  { sequence, hash, pinnedBy }: Floor,
  entry: StoredObject | undefined,
): Fault | undefined {
  if (entry && sha256(entry.body) === hash) return undefined;
  const finding = entry
    ? `is not the entry that ${pinnedBy ? `${pinnedBy} pins` : "this client saw"}`
    : `is missing, though ${pinnedBy ? `${pinnedBy} pins it` : "this client has seen it"}`;
  return [logKey(sequence), `${finding}: the state was rolled back to an older copy`];
}
