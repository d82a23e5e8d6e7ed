import type { ResourceRecord } from "../model/record.ts";
import { removalOf, shortHash, type Declarations, type Trail, type Trails } from "../model/trail.ts";

const MOST_EARLIER = 500;

interface Begun {
  readonly sequence: number;
  readonly declarations?: Declarations;
}

/** A record from before there were trails still tells the value in force. */
export function trailsOf({ declared, resource }: Partial<ResourceRecord> = {}): Trails {
  return declared ?? (resource?.hash ? { value: { hash: shortHash(resource.hash) } } : {});
}

/** The trails of a record that was `before` when its transaction began, and is about to be written as `after`. */
export function trailsAfter(
  before: ResourceRecord | undefined,
  after: ResourceRecord,
  begun: Begun | undefined,
): Trails | undefined {
  const trails = advanced(before, after, begun);
  if (!trails?.value || !(hasSecrets(before) || hasSecrets(after))) return trails;
  const { hash, entry, earlier, withheld } = trails.value;
  const isInForce = hash === shortHash(after.resource?.hash ?? "");
  const value = isInForce ? { hash, entry, withheld: earlier ? true : withheld } : undefined;
  return { form: trails.form, value };
}

const hasSecrets = (record: ResourceRecord | undefined) => Boolean(record?.resource?.sensitive.length);

function advanced(
  before: ResourceRecord | undefined,
  { address, stamp, resource }: ResourceRecord,
  begun: Begun | undefined,
): Trails | undefined {
  const isUntouched = stamp === (before?.stamp ?? null) && resource?.hash === before?.resource?.hash;
  if (!begun || isUntouched) return before?.declared;

  const { sequence: entry, declarations = {} } = begun;
  const form = Object.hasOwn(declarations, address) ? declarations[address] : undefined;
  // Whoever makes the object anew answers for it, though its declaration is an old one.
  const isNew = resource !== null && !before?.resource;
  const advance = (trail: Trail | undefined, declared: string | null | undefined): Trail | undefined => {
    const hash = form === null ? trail && removalOf(trail) : declared;
    if (!hash || (hash === trail?.hash && !isNew)) return trail;
    const earlier = trail ? [...(trail.earlier ?? []), trail.hash].filter((old) => old !== hash) : [];
    return { hash, entry, earlier: earlier.length > 0 ? earlier.slice(-MOST_EARLIER) : undefined };
  };
  const trails = trailsOf(before);
  return {
    form: advance(trails.form, form),
    value: advance(trails.value, resource?.hash && shortHash(resource.hash)),
  };
}
