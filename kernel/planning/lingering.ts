import { differences, isAlikeAt, wholePaths } from "../model/differences.ts";
import { withParts } from "../model/merging.ts";
import type { RemoteObject } from "../model/record.ts";
import { isWhollyKnown, valueAt, type Attributes, type Path } from "../model/value.ts";
import type { Proposal } from "../ports/provider.ts";
import type { Declaration } from "./declaration.ts";

/** A drift that an apply will not undo stays out of the record, and so goes on being reported. */
export interface Sorted {
  /** Where the real object will go on differing from its record. */
  readonly lingering: readonly Path[];
  /** What the record is to hold if the object is left as it is. */
  readonly attributes: Attributes;
}

interface Drifted {
  readonly recorded: RemoteObject;
  readonly real: RemoteObject;
  /** What its provider plans for the real object. */
  readonly proposal: Proposal;
  /** What it would plan had nothing drifted. Undefined if the declaration is the one last applied. */
  readonly undrifted: () => Promise<Proposal | undefined>;
}

/** Tells the differences that the plan undoes, or that the spec was edited to match, from the rest. */
export async function sortDrift({ schema, lifecycle }: Declaration, drifted: Drifted): Promise<Sorted> {
  const [recorded, real] = [drifted.recorded.attributes, drifted.real.attributes];
  const found = differences(schema, recorded, real, lifecycle.ignoreChanges ?? []);
  const loud = wholePaths(
    schema,
    found.filter(({ quiet }) => !quiet),
  );
  const changes = ({ after }: Proposal, from: Attributes, path: Path) =>
    after !== null && isWhollyKnown(valueAt(after, path) ?? null) && !isAlikeAt(schema, after, from, path);

  const left = loud.filter((path) => !changes(drifted.proposal, real, path));
  const edit = left.length > 0 ? await drifted.undrifted() : undefined;
  // A new object differs from the old one in much that the spec never mentions.
  const isMatched = (path: Path) =>
    edit !== undefined &&
    changes(edit, recorded, path) &&
    (edit.action !== "replace" || !changes(edit, real, path));

  const lingering = left.filter((path) => !isMatched(path));
  const attributes = lingering.length === 0 ? real : withParts(recorded, real, left.filter(isMatched));
  return { lingering, attributes };
}
