import type { Address } from "../address.ts";
import { ensure } from "../collections.ts";
import type { Resource } from "../record.ts";
import type { ProviderSchemas } from "../schema.ts";
import { destroys, mutates, type Draft } from "./change.ts";

/** By type, the attributes that tell one real object from another. They only order changes, so a miss loses nothing. */
export type Naming = Readonly<Record<string, readonly string[]>>;

/** For the types of these objects. */
export function namingOf(
  objects: readonly Resource[],
  packages: readonly { readonly source: string; readonly schemas: ProviderSchemas }[],
): Naming | undefined {
  const entries = objects.flatMap(({ provider, type }) => {
    const { schemas } = packages.find(({ source }) => source === provider.source) ?? {};
    const names = schemas?.schema("resource", type)?.namedBy ?? [];
    return names.length > 0 ? [[type, names] as const] : [];
  });
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

/** Such as "note path motd.txt". An object with several is told by all of them together. */
export function namesOf(
  { type, attributes }: Pick<Resource, "type" | "attributes">,
  naming: Naming,
): string[] {
  return ((Object.hasOwn(naming, type) && naming[type]) || []).flatMap((attribute) => {
    const name = attributes[attribute];
    return typeof name === "string" ? `${type} ${attribute} ${name}` : [];
  });
}

export function namesTaken(change: Draft, naming: Naming): string[] {
  return "after" in change && mutates(change)
    ? namesOf({ type: change.type, attributes: change.after.value }, naming)
    : [];
}

/** The objects that a change destroys, deposed ones too. */
export function doomedBy(change: Draft): Resource[] {
  return [...("prior" in change && destroys(change) ? [change.prior] : []), ...(change.retires ?? [])];
}

/** Gives a function that tells which of `objects` bear just the names that a change takes. */
export function namesakesAmong(
  objects: readonly (readonly [Address, Resource])[],
  naming: Naming = {},
): (change: Draft) => Address[] {
  const bearers = new Map<string, Address[]>();
  for (const [address, object] of objects) {
    const names = namesOf(object, naming);
    if (names.length > 0) ensure(bearers, JSON.stringify(names), () => []).push(address);
  }
  return (change) => {
    const found = bearers.size > 0 ? bearers.get(JSON.stringify(namesTaken(change, naming))) : undefined;
    return found?.filter((address) => address !== change.address) ?? [];
  };
}
