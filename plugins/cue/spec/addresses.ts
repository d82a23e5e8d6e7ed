import { formatPath, parsePath, type Address, type Path } from "../../../kernel/index.ts";

// An address is the path of a node in the spec: `port`, `web.sg`, `servers[0]`, `"vpc-main"`.

/** The empty path gives the address of the root, under which every other lies. */
export function addressOf(path: Path): Address {
  return formatPath(path) as Address;
}

export function parseAddress(text: string): Address | undefined {
  const path = parsePath(text);
  return path && addressOf(path);
}

export function isUnder(address: Address, group: Address): boolean {
  if (group === "" || address === group) return true;
  return address.startsWith(group) && ".[".includes(address.charAt(group.length));
}
