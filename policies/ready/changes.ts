import type { Change } from "pravo/policy";
import { matcher } from "../runtime/patterns.ts";

export const destroys = ({ action }: Change) => action === "delete" || action === "replace";

/** A forgotten object is out of every policy's sight, and could be imported elsewhere to be destroyed. */
export const loses = (change: Change) => destroys(change) || change.action === "forget";

/** A replace or a move may change the type, and it is the old one that counts. */
export const destroyedType = (change: Change) => change.before_type ?? change.type;

export const writes = ({ action }: Change) => ["create", "update", "replace"].includes(action);

/** Judges by `except`, which a move must not be a way into: both ends count. */
export function exceptions(except: readonly string[]) {
  const matches = matcher(except);
  return {
    isExcepted: ({ addr, from }: Change) => matches(addr) && matches(from ?? addr),
    /** Once there, a later plan could do what this one may not. */
    isMovingIn: ({ addr, from }: Change) => matches(addr) && !matches(from ?? addr),
  };
}

export function listSome(addrs: readonly string[]): string {
  return addrs.slice(0, 5).join(", ") + (addrs.length > 5 ? ` and ${addrs.length - 5} more` : "");
}
