import {
  byFirstStep,
  coversWhole,
  isAttributes,
  isList,
  isSet,
  partsOf,
  toJson,
  typeOfPart,
} from "../../../kernel/index.ts";
import type { Marked, Path, Type, Value } from "../../../kernel/index.ts";
import { reference, text, type Expr, type Piece } from "./cue.ts";
import { isEmpty } from "./drafts.ts";
import type { Holder, Matcher, Reader } from "./matching.ts";
import type { Entry } from "./objects.ts";

/** A secret that no reference gives. */
export interface Loose {
  readonly path: Path;
  readonly value: Value;
  /** What `ignore_changes` must name, which cannot be inside a set. */
  readonly ignored: Path;
}

export interface Wording {
  readonly matcher: Matcher;
  readonly reader: Reader;
  readonly mayRead: (other: Entry) => boolean;
  /** What stands for a secret, or undefined to leave it out. */
  readonly standIn: (secret: Loose) => Expr | undefined;
}

const pathOf = ({ entry, path }: Holder): Path => [...entry.path, ...path];

/** A value as CUE, with references where they fit and no secret in clear. */
export function express(
  { value, sensitive }: Marked,
  root: Type,
  { matcher, reader, mayRead, standIn }: Wording,
) {
  const reads = new Set<Entry>();

  function piecesOf(part: Value): (string | Holder)[] | undefined {
    const whole = matcher.whole(part, reader);
    if (whole && mayRead(whole.entry)) return [whole];
    const pieces = typeof part === "string" ? matcher.within(part, reader) : undefined;
    return pieces?.every((piece) => typeof piece === "string" || mayRead(piece.entry)) ? pieces : undefined;
  }

  /** The text around a secret may be another secret, so only punctuation may stand between references. */
  function givesNothingAway(part: Value): boolean {
    if (isEmpty(part)) return true;
    if (isList(part) || isAttributes(part))
      return partsOf(part).every(([, inner]) => givesNothingAway(inner));
    const pieces = piecesOf(part) ?? [];
    const literal = pieces.filter((piece) => typeof piece === "string");
    return literal.length < pieces.length && literal.every((piece) => /^[\s\p{P}]{1,3}$/u.test(piece));
  }

  function write(
    part: Value,
    type: Type,
    secrets: readonly Path[],
    path: Path,
    set?: Path,
  ): Expr | undefined {
    if (coversWhole(secrets) && !givesNothingAway(part))
      return standIn({ path, value: part, ignored: set ?? path });
    if (!isList(part) && !isAttributes(part)) return scalar(part);

    const inner = coversWhole(secrets) ? undefined : byFirstStep(secrets);
    const enclosing = set ?? (typeof type === "object" && isSet(type) ? path : undefined);
    const parts = partsOf(part).flatMap(([step, each]) => {
      const partType = (typeof type === "object" && typeOfPart(type, step)) || "dynamic";
      const expr = write(each, partType, inner?.get(step) ?? [], [...path, step], enclosing);
      return expr ? [[String(step), expr] as const] : [];
    });
    return isList(part) ? { list: parts.map(([, expr]) => expr) } : { fields: parts };
  }

  function scalar(part: Value): Expr {
    const pieces = piecesOf(part) ?? [];
    const [only] = pieces;
    for (const piece of pieces) if (typeof piece !== "string") reads.add(piece.entry);
    if (pieces.length === 1 && typeof only === "object") return reference(pathOf(only));
    if (typeof part !== "string") return { source: toJson(part) };
    return text(
      only ? pieces.map((piece): Piece => (typeof piece === "string" ? piece : pathOf(piece))) : [part],
    );
  }

  return { expr: write(value, root, sensitive, []), reads };
}
