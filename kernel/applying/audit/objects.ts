import type { Address } from "../../model/address.ts";
import { differences, differingNames } from "../../model/differences.ts";
import { objectOf, unfinished, type RemoteObject, type Resource } from "../../model/record.ts";
import type { Schema } from "../../model/schema.ts";
import { equal, partOf, type Attributes } from "../../model/value.ts";
import { listSome } from "../../model/words.ts";
import { findingOf } from "../../state/marks.ts";
import { departed } from "../agreement.ts";
import type { ApplyContext } from "../context.ts";
import { ObjectReader } from "../reads/reader.ts";

export interface Testimony {
  /** It has no value but those that the record, a mark or a read gave. */
  readonly object: RemoteObject;
  /** The attributes in which the plan cannot be right. */
  readonly refuted: readonly string[];
}

/** Checks what a plan says of real objects against the state, and where that does not bear it out, by a read. */
export class Witnesses {
  readonly #reader: ObjectReader;

  constructor(private readonly context: ApplyContext) {
    this.#reader = new ObjectReader(context);
  }

  recorded(address: Address, resource: Resource): Promise<RemoteObject> {
    return this.#reader.recorded(address, resource);
  }

  /** It reads by the record, so that no plan chooses which object that is. */
  async read(address: Address, resource: Resource): Promise<RemoteObject | null> {
    return (await this.#reader.read(address, resource, Infinity)).found;
  }

  /** What a mark says that the object is, where that is not its record. */
  marked(address: Address): RemoteObject | null | undefined {
    const mark = this.context.snapshot.marks.get(address)?.data;
    return findingOf(mark) === null ? undefined : mark?.found;
  }

  async hear(address: Address, resource: Resource, claimed: Attributes): Promise<Testimony> {
    const marked = this.marked(address);
    const known = await this.recorded(
      address,
      marked ? unfinished({ ...resource, ...objectOf(marked) }) : resource,
    );
    if (marked !== null && equal(known.attributes, claimed)) return { object: known, refuted: [] };

    // If it is gone, the read before the change says so, and leaves a mark.
    const found = await this.read(address, resource);
    if (!found) return { object: known, refuted: [] };

    const schema = this.context.schemaOf(resource);
    const attributes = bornOut(claimed, found.attributes, known.attributes);
    const doubted = differences(schema, claimed, attributes, this.context.ignoredIn(address));
    // The plan may have seen a third value only of what keeps changing, and only where that is no drift.
    const isChanging = new Set(differingNames(schema, known.attributes, found.attributes));
    const isOwed = this.context.snapshot.owedOn(address).length > 0;
    const refuted = doubted
      .filter(({ path: [name], quiet }) => !((quiet || isOwed) && isChanging.has(String(name))))
      .map(({ path: [name] }) => String(name));
    return { object: { ...objectOf(found), attributes }, refuted: [...new Set(refuted)] };
  }

  async require(address: Address, resource: Resource, claimed: Attributes): Promise<RemoteObject> {
    const { object, refuted } = await this.hear(address, resource, claimed);
    if (refuted.length > 0) throw notAsShown(address, refuted);
    return object;
  }

  async requireGone(address: Address, resource: Resource, toForget: boolean): Promise<void> {
    if (this.marked(address) === null) return;
    const { found, isElsewhere } = await this.#reader.read(address, resource);
    if (found) throw departed(address, "it exists, though the plan has it as gone");
    if (isElsewhere && toForget)
      throw departed(address, "it seems gone only under other provider settings than it was applied with");
  }
}

/** An object that has no record yet. A provider may make up what it computes anew with each import. */
export function asImported(
  address: Address,
  schema: Schema,
  claimed: Attributes,
  found: RemoteObject,
): RemoteObject {
  const loud = differences(schema, claimed, found.attributes, []).filter(({ quiet }) => !quiet);
  if (loud.length > 0) throw notAsShown(address, [...new Set(loud.map(({ path: [name] }) => String(name)))]);
  return objectOf(found);
}

/** `found`, but for the attributes where the plan has what was known before. */
function bornOut(claimed: Attributes, found: Attributes, known: Attributes): Attributes {
  const kept = Object.entries(known).filter(([name, value]) => equal(partOf(claimed, name), value));
  return { ...found, ...Object.fromEntries(kept) };
}

function notAsShown(address: Address, names: readonly string[]) {
  return departed(
    address,
    `its ${listSome(names)} is not what the plan has, in the state or in the real object`,
  );
}
