import type { Address } from "../model/address.ts";
import { is, listOf, nullable, optional, shaped } from "../model/format.ts";
import type { Attribution, BaseRecord, Resource, ResourceRecord } from "../model/record.ts";
import { joined } from "../model/secrets/sensitivity.ts";
import type { Attributes, Marks } from "../model/value.ts";
import { EFFECTS, effectsKey } from "../ports/keys.ts";
import { ATTRIBUTION, BASE_RECORD, type RecordKind } from "./records.ts";

/** A read that an apply has yet to make, since a change of its own may have altered the object. */
export interface Owed extends Attribution {
  /** The attributes that differed from the record beforehand. Absent if all that matters is that it exists. */
  readonly before?: Attributes;
}

/** What changes to other resources did to this one. It is kept beside the record, so it takes no claim. */
export interface Effects extends BaseRecord, Marks {
  /** `attributes` and their marks count only while the record has this stamp. */
  readonly stamp: string | null;
  /** Each takes the place of the record's attribute of that name. */
  readonly attributes: Attributes;
  readonly owed: readonly Owed[];
}

export const effectRecords: RecordKind<Effects> = {
  prefix: EFFECTS,
  keyOf: effectsKey,
  shape: {
    ...BASE_RECORD,
    stamp: nullable(is.string),
    attributes: is.struct,
    sensitive: is.paths,
    echoes: optional(is.paths),
    owed: listOf(shaped<Owed>({ ...ATTRIBUTION, before: optional(is.struct) })),
  },
};

export function noEffects(address: Address): Effects {
  return { address, counter: 0, txn: "", stamp: null, attributes: {}, sensitive: [], owed: [] };
}

/** The record's resource as pravo has left it, side effects included. */
export function affected({ resource, stamp }: ResourceRecord, effects: Effects | undefined): Resource | null {
  if (!resource || effects?.stamp !== stamp) return resource;
  return {
    ...joined(resource, effects),
    attributes: { ...resource.attributes, ...effects.attributes },
  };
}
