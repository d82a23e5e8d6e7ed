import type { Address } from "../address.ts";
import { destroys, mutates, type Draft } from "./change.ts";
import { ensure } from "../collections.ts";
import type { Resource } from "../record.ts";

/** The attributes by which providers commonly tell one real object from another of its type. */
const NAMING = ["name", "path", "filename", "bucket", "key", "identifier"];

/** Such as "local_file filename motd.txt". An object with several is told by all of them together. */
export function namesOf({ type, attributes }: Pick<Resource, "type" | "attributes">): string[] {
  return NAMING.flatMap((attribute) => {
    const name = attributes[attribute];
    return typeof name === "string" ? `${type} ${attribute} ${name}` : [];
  });
}

export function namesTaken(change: Draft): string[] {
  return "after" in change && mutates(change)
    ? namesOf({ type: change.type, attributes: change.after.value })
    : [];
}

/** The objects that a change destroys, deposed ones too. */
export function doomedBy(change: Draft): Resource[] {
  return [...("prior" in change && destroys(change) ? [change.prior] : []), ...(change.retires ?? [])];
}

/** Gives a function that tells which of `objects` bear just the names that a change takes. */
export function namesakesAmong(
  objects: readonly (readonly [Address, Resource])[],
): (change: Draft) => Address[] {
  const bearers = new Map<string, Address[]>();
  for (const [address, object] of objects) {
    const names = namesOf(object);
    if (names.length > 0) ensure(bearers, JSON.stringify(names), () => []).push(address);
  }
  return (change) => {
    const found = bearers.size > 0 ? bearers.get(JSON.stringify(namesTaken(change))) : undefined;
    return found?.filter((address) => address !== change.address) ?? [];
  };
}
