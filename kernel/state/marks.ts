import type { Address } from "../model/address.ts";
import { digestOf } from "../model/digest.ts";
import { is, nullable, oneOf, optional, shaped, type Shape } from "../model/format.ts";
import type { RemoteObject, Resource } from "../model/record.ts";
import type { Redactor } from "../model/secrets/redactor.ts";
import { distinctPaths, joined } from "../model/secrets/sensitivity.ts";
import type { Timestamp } from "../model/time.ts";
import { equal, type Marked, type Path } from "../model/value.ts";
import { markKey } from "../ports/keys.ts";
import type { Fetched, Objects } from "./objects.ts";
import { REMOTE_OBJECT } from "./records.ts";

/** What a read found, where a plan must act on that. It counts only while the record has this stamp. */
export interface DriftMark {
  readonly address: Address;
  readonly stamp: string;
  readonly time: Timestamp;
  readonly found: RemoteObject | null;
  /** A change is due, but nobody drifted: the object went with another, or its provider plans a change to it. */
  readonly pending?: true;
  /** The digest of the first `found`, once a side effect has been added to that. */
  readonly finding?: string;
  /**
   * Where `found` repeats a secret that a run which read it knew. The state alone may not tell, as for one from a
   * data source. Absent if no run has searched it.
   */
  readonly echoes?: readonly Path[];
}

export const DRIFT_MARK: Shape<DriftMark> = {
  address: is.string,
  stamp: is.string,
  time: is.time,
  found: nullable(shaped(REMOTE_OBJECT)),
  pending: optional(oneOf(true)),
  finding: optional(is.string),
  echoes: optional(is.paths),
};

/** What plans rely on. It is the same for two reads that found the same, and null if the record holds. */
export function findingOf(mark: DriftMark | undefined): string | null {
  if (!mark || (mark.pending && mark.found)) return null;
  return mark.finding ?? digestOf(mark.found?.attributes ?? null);
}

export function isDrift(mark: DriftMark | undefined): boolean {
  return mark !== undefined && !mark.pending;
}

export function saysTheSame(a: DriftMark, b: DriftMark): boolean {
  return a.pending === b.pending && equal(a.found?.attributes, b.found?.attributes);
}

/** `resource`, hidden also where its real object repeats a secret. */
export function withEchoesOf({ echoes }: DriftMark, resource: Resource): Resource {
  return echoes ? joined(resource, { sensitive: echoes, echoes }) : resource;
}

/** `mark` with the echoes of this run's secrets too. It is `mark` itself if the search tells nothing new. */
export function searched(mark: DriftMark, redactor: Redactor): DriftMark {
  if (!mark.found) return mark;
  const seen = redactor.markEchoes<Marked>({ value: mark.found.attributes, sensitive: mark.echoes ?? [] });
  const echoes = distinctPaths(seen.sensitive);
  return echoes.length === mark.echoes?.length ? mark : { ...mark, echoes };
}

/** A standing mark stays if it is later, or if it says the same. In the second case it may gain echoes. */
export function leaveMark(
  { objects, redactor }: { readonly objects: Objects; readonly redactor: Redactor },
  mark: DriftMark,
): Promise<Fetched<DriftMark> | undefined> {
  return objects.update(DRIFT_MARK, markKey(mark.address, mark.stamp), (standing) => {
    const isSame = standing !== undefined && saysTheSame(standing, mark);
    if (!isSame && standing && standing.time > mark.time) return undefined;
    const next = searched(isSame ? standing : mark, redactor);
    return next === standing ? undefined : next;
  });
}
