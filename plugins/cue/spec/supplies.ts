import {
  partAt,
  partOf,
  type Address,
  type Attributes,
  type Marked,
  type Path,
} from "../../../kernel/index.ts";
import { UNKNOWN, type HostData } from "../eval/data.ts";
import type { Supplier } from "../eval/host.ts";
import { addressOf } from "./addresses.ts";
import { isTyped, type Role } from "./role.ts";
import { toCue } from "./values.ts";

/**
 * The values of resources and data sources, by address. Until one is supplied, it has the attributes of its
 * schema, all unknown, so that a misspelt read fails before a plan.
 */
export class Supplies implements Supplier<Role> {
  readonly values = new Map<Address, Marked<Attributes>>();
  hasEchoes = false;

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
    return partOf(supplied.value, name) === undefined ? undefined : toCue(partAt(supplied, [name]));
  }
}
