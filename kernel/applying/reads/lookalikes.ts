import type { Address } from "../../model/address.ts";
import { ensure } from "../../model/collections.ts";
import type { Resource } from "../../model/record.ts";

/** A value that more resources have, such as a region, names no object. */
const MOST_BEARERS = 4;

/** Gives a function that tells which of the resources that stay could be the very object that is destroyed. */
export function lookalikesAmong(
  resources: readonly (readonly [Address, Resource])[],
  stays: (address: Address) => boolean,
): (doomed: Resource) => Address[] {
  const bearers = new Map<string, Address[]>();
  for (const [address, resource] of resources)
    for (const name of namesIn(resource)) ensure(bearers, name, () => []).push(address);
  return (doomed) =>
    namesIn(doomed)
      .map((name) => bearers.get(name) ?? [])
      .filter((addresses) => addresses.length <= MOST_BEARERS)
      .flat()
      .filter(stays);
}

/** Any string may be a name. Its last step, in any case, is what different spellings of one have in common. */
function namesIn({ attributes }: Resource): string[] {
  const texts = Object.values(attributes).filter((value) => typeof value === "string");
  const names = texts.map((text) =>
    text.slice(text.lastIndexOf("/", text.length - 2) + 1).replace(/\/$/, ""),
  );
  return [...new Set(names.filter((name) => name !== "").map((name) => name.toLowerCase()))];
}
