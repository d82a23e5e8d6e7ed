import type { Address } from "../model/address.ts";
import { markAnswer } from "../model/secrets/echoes.ts";
import { DISTINCTIVE, Finder, TELLING } from "../model/secrets/finder.ts";
import { reachable, reversed } from "../model/graph.ts";
import type { BaseRecord, OutputRecord, Resource, ResourceRecord } from "../model/record.ts";
import {
  isMasked,
  joined,
  leavesOf,
  marksIn,
  secretPaths,
  secretsAndMingled,
} from "../model/secrets/sensitivity.ts";
import { isAttributes, partsOf } from "../model/value.ts";
import type { Marks, Path, Value } from "../model/value.ts";
import type { Versioned } from "./objects.ts";

// Format 1 has no mask for the echo of a short secret, so its records get theirs as they are read. With no schema
// and no spec at hand, nothing tells a computed value from a given one, and both are searched.

export function predatesEchoes(record: BaseRecord | undefined): boolean {
  return record !== undefined && "format" in record && record.format === 1;
}

/** An old record, with the echoes of its own secrets masked. */
export function withOwnEchoes(record: ResourceRecord): ResourceRecord {
  return remarked(record, ownEchoes);
}

/** Also masks what the dependents and the outputs have taken from those. */
export function withOldEchoes(
  stored: readonly Versioned<ResourceRecord>[],
  outputs: readonly Versioned<OutputRecord>[],
): { records: typeof stored; outputs: typeof outputs } {
  const holdsSecret = ({ data }: Versioned<ResourceRecord>) => Boolean(data.resource?.sensitive.length);
  const isOld = ({ data }: Versioned<BaseRecord>) => predatesEchoes(data);
  if (!stored.some(holdsSecret) || !(stored.some(isOld) || outputs.some(isOld)))
    return { records: stored, outputs };

  const records = stored.map((record) => ({ ...record, data: withOwnEchoes(record.data) }));
  const resources = new Map<Address, Resource>();
  for (const { data } of records) if (data.resource) resources.set(data.address, data.resource);
  const finder = finderOf(resources.values());
  const dependents = reversed(resources.keys(), (address) => resources.get(address)?.edges ?? []);
  const holders = stored.filter(holdsSecret).map(({ data }) => data.address);
  const readers = reachable(holders.flatMap(dependents), dependents);

  const handedOn = (resource: Resource) => {
    const paths = partsOf(resource.attributes).flatMap(([name, part]) => holding(finder, part, [name]));
    return ownEchoes(withEchoesAt(resource, paths));
  };
  return {
    records: records.map((record) =>
      readers.has(record.data.address) ? { ...record, data: remarked(record.data, handedOn) } : record,
    ),
    outputs: outputs.map((record) => {
      const { output } = record.data;
      if (!output || !isOld(record)) return record;
      const marked = withEchoesAt(output, holding(finder, output.value, []));
      return { ...record, data: { ...record.data, output: marked } };
    }),
  };
}

function remarked(record: ResourceRecord, mark: (resource: Resource) => Resource): ResourceRecord {
  if (!record.resource || !predatesEchoes(record)) return record;
  const { deposed } = record.resource;
  return {
    ...record,
    resource: { ...mark(record.resource), ...(deposed && { deposed: deposed.map(mark) }) },
  };
}

function ownEchoes(resource: Resource): Resource {
  if (resource.sensitive.length === 0) return resource;
  const found = markAnswer({ attributes: {} }, resource.attributes, { value: {}, ...marksIn(resource) });
  return withEchoesAt(resource, found.echoes ?? []);
}

function withEchoesAt<T extends Marks>(marked: T, echoes: readonly Path[]): T {
  const paths = echoes.filter((path) => !isMasked(marked, path));
  return paths.length > 0 ? joined(marked, { sensitive: paths, echoes: paths }) : marked;
}

/** Finds every echo, and the secrets that are too short to be masked everywhere. */
function finderOf(resources: Iterable<Resource>): Finder {
  const finder = new Finder({ ignoresCase: true });
  for (const resource of resources) {
    const textsAt = (sensitive: readonly Path[]) =>
      secretsAndMingled({ value: resource.attributes, sensitive }).secrets;
    for (const echo of textsAt(resource.echoes ?? []))
      finder.addSecret(echo, { asWord: echo.length < TELLING });
    for (const secret of textsAt(secretPaths(resource)))
      if (secret.length >= TELLING && secret.length < DISTINCTIVE) finder.addSecret(secret, { asWord: true });
  }
  return finder;
}

/** A struct with a find in one of its labels counts as a whole. */
function holding(finder: Finder, value: Value, path: Path): Path[] {
  if (isAttributes(value) && Object.keys(value).some((label) => finder.isIn(label))) return [path];
  const parts = partsOf(value);
  if (parts.length > 0) return parts.flatMap(([step, part]) => holding(finder, part, [...path, step]));
  return leavesOf(value).some(({ text }) => finder.isIn(text)) ? [path] : [];
}
