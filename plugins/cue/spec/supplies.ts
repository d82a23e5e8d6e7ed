import {
  addressOf,
  type Address,
  type Attributes,
  type Block,
  type Marked,
  type Path,
} from "../../../kernel/index.ts";
import { UNKNOWN, type HostData } from "../eval/data.ts";
import { isTyped, type Role } from "./role.ts";
import { toCue } from "./values.ts";

const blanks = new WeakMap<Block, HostData>();

/** The values of resources and data sources. The evaluator hears only of those that something reads. */
export class Supplies {
  readonly values = new Map<Address, Marked<Attributes>>();
  /** Those that the evaluator has asked for, and must be told of again. */
  readonly read = new Map<Address, Path>();

  firstRead(path: Path, role: Role): HostData {
    const address = addressOf(path);
    this.read.set(address, path);
    const value = this.values.get(address);
    return value ? toCue(value) : isTyped(role) ? blankOf(role.schema) : UNKNOWN;
  }
}

/** A schema's attributes, all unknown, so that a misspelt read fails before a plan. */
function blankOf(schema: Block): HostData {
  let blank = blanks.get(schema);
  if (!blank)
    blanks.set(schema, (blank = new Map(Object.keys(schema.attributes).map((name) => [name, UNKNOWN]))));
  return blank;
}
