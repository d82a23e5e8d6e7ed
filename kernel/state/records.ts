import type { Address } from "../model/address.ts";
import { FormatError, is, listOf, nullable, oneOf, optional, shaped, type Shape } from "../model/format.ts";
import type {
  Attribution,
  BaseRecord,
  Intent,
  FormerHome,
  Output,
  OutputRecord,
  RemoteObject,
  Resource,
  ResourceRecord,
} from "../model/record.ts";
import type { Trail, Trails } from "../model/trail.ts";
import { outputKey, OUTPUTS, resourceKey, RESOURCES } from "../ports/keys.ts";
import type { Fetched, Objects } from "./objects.ts";

export const ATTRIBUTION: Shape<Attribution> = { txn: is.string, actor: is.string, time: is.time };

export const REMOTE_OBJECT: Shape<RemoteObject> = {
  attributes: is.struct,
  schemaVersion: is.integer,
  private: is.anything,
};

export const RESOURCE: Shape<Resource> = {
  ...REMOTE_OBJECT,
  type: is.string,
  provider: shaped<Resource["provider"]>({
    address: is.string,
    source: is.string,
    version: is.string,
    settings: nullable(is.string),
  }),
  sensitive: is.paths,
  echoes: optional(is.paths),
  edges: is.strings,
  hash: nullable(is.string),
  tainted: optional(oneOf(true)),
  unsettled: optional(oneOf(true)),
  triggers: optional(is.struct),
  preventDestroy: optional(oneOf(true)),
  refresh: optional(is.integer),
  origin: optional(is.struct),
  deposed: optional(listOf((old) => shaped(RESOURCE)(old))),
};

const isIntent = shaped<Intent>({
  ...ATTRIBUTION,
  action: is.string,
  type: is.string,
  edges: is.strings,
  asked: optional(is.string),
  repeated: optional(oneOf(true)),
});

const isTrail = optional(
  shaped<Trail>({
    hash: is.string,
    entry: optional(is.integer),
    earlier: optional(is.strings),
    withheld: optional(oneOf(true)),
  }),
);

export const BASE_RECORD: Shape<BaseRecord> = { address: is.string, counter: is.integer, txn: is.string };

/** Where the records of one kind are, and what they look like. */
export interface RecordKind<T extends BaseRecord> {
  readonly prefix: string;
  readonly shape: Shape<T>;
  readonly keyOf: (address: Address) => string;
}

export const resourceRecords: RecordKind<ResourceRecord> = {
  prefix: RESOURCES,
  keyOf: resourceKey,
  shape: {
    ...BASE_RECORD,
    resource: nullable(shaped(RESOURCE)),
    revision: is.integer,
    stamp: nullable(is.string),
    changed: optional(shaped(ATTRIBUTION)),
    intent: optional(isIntent),
    interrupted: optional(listOf(isIntent)),
    formerly: optional(listOf(shaped<FormerHome>({ address: is.string, stamp: is.string }))),
    imported: optional(is.string),
    declared: optional(shaped<Trails>({ form: isTrail, value: isTrail })),
  },
};

export const outputRecords: RecordKind<OutputRecord> = {
  prefix: OUTPUTS,
  keyOf: outputKey,
  shape: {
    ...BASE_RECORD,
    output: nullable(
      shaped<Output>({
        value: is.anything,
        sensitive: is.paths,
        echoes: optional(is.paths),
        type: optional(is.type),
      }),
    ),
  },
};

export async function readRecord<T extends BaseRecord>(
  objects: Objects,
  kind: RecordKind<T>,
  key: string,
): Promise<Fetched<T> | undefined> {
  const found = await objects.read(kind.shape, key);
  if (found && kind.keyOf(found.data.address) !== key) {
    throw objects.unreadable(
      key,
      new FormatError(`is damaged: it holds the record of ${found.data.address}`),
    );
  }
  return found;
}
