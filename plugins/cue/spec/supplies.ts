import {
  addressOf,
  partOf,
  type Address,
  type Attributes,
  type Marked,
  type Path,
} from "../../../kernel/index.ts";
import { UNKNOWN, type HostData } from "../eval/data.ts";
import type { Supplier } from "../eval/host.ts";
import { isTyped, type Role } from "./role.ts";
import { toCue } from "./values.ts";

/**
 * The values of resources and data sources, by address. Until one is supplied, it has the attributes of its
 * schema, all unknown, so that a misspelt read fails before a plan.
 */
export class Supplies implements Supplier<Role> {
  readonly values = new Map<Address, Marked<Attributes>>();

  nameOf(path: Path): Address {
    return addressOf(path);
  }

  value(address: Address, role: Role): HostData {
    const supplied = this.values.get(address);
    if (supplied) return toCue(supplied);
    return isTyped(role)
      ? new Map(Object.keys(role.schema.attributes).map((name) => [name, UNKNOWN]))
      : UNKNOWN;
  }

  field(address: Address, role: Role, name: string): HostData | undefined {
    const supplied = this.values.get(address);
    if (!supplied) return !isTyped(role) || Object.hasOwn(role.schema.attributes, name) ? UNKNOWN : undefined;
    const value = partOf(supplied.value, name);
    if (value === undefined) return undefined;
    const sensitive = supplied.sensitive.filter((path) => path.length === 0 || path[0] === name);
    return toCue({ value, sensitive: sensitive.map((path) => path.slice(1)) });
  }
}
