import {
  byFirstStep,
  coversWhole,
  isAttributes,
  isList,
  isSet,
  partsOf,
  toJson,
  typeOfPart,
  type Marked,
  type Path,
  type Type,
  type Value,
  type Workspace,
} from "../../../../kernel/host.ts";
import { reference, text, type Expr, type Piece } from "./cue.ts";
import { isEmpty } from "./drafts.ts";
import type { Holder, Place, Reader } from "./holders.ts";
import type { Matcher } from "./matching.ts";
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
  /** Knows the secrets of the whole state. */
  readonly redactor: Workspace["redactor"];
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
  { matcher, redactor, reader, mayRead, standIn }: Wording,
) {
  const references: { at: Path; to: Holder }[] = [];

  function piecesOf(part: Value, place: Place): (string | Holder)[] | undefined {
    const whole = matcher.whole(part, reader, place);
    if (whole && mayRead(whole.entry)) return [whole];
    const pieces = typeof part === "string" ? matcher.within(part, reader, place) : undefined;
    return pieces?.every((piece) => typeof piece === "string" || mayRead(piece.entry)) ? pieces : undefined;
  }

  /** The text around a secret may be another secret, so only punctuation may stand between references. */
  function givesNothingAway(part: Value, place: Place): boolean {
    if (isEmpty(part)) return true;
    if (isList(part) || isAttributes(part))
      return partsOf(part).every(([step, inner]) =>
        givesNothingAway(inner, { ...place, path: [...place.path, step] }),
      );
    const pieces = piecesOf(part, place) ?? [];
    const literal = pieces.filter((piece) => typeof piece === "string");
    return literal.length < pieces.length && literal.every((piece) => /^[\s\p{P}]{1,3}$/u.test(piece));
  }

  /** Of text that nobody marked: whether any of a secret in it would stand outside its references. */
  function spillsSecret(part: Value, place: Place): boolean {
    if (isList(part) || isAttributes(part)) return false;
    const masked = redactor.text(String(part));
    if (masked === String(part)) return false;
    const pieces = piecesOf(part, place) ?? [];
    return (
      masked !==
      pieces.map((piece) => (typeof piece === "string" ? piece : redactor.text(piece.text))).join("")
    );
  }

  function write(part: Value, type: Type, marks: readonly Path[], at: Place, set?: Path): Expr | undefined {
    const { path } = at;
    const place = { path, isSecret: at.isSecret || coversWhole(marks) };
    if ((coversWhole(marks) || spillsSecret(part, place)) && !givesNothingAway(part, place))
      return standIn({ path, value: part, ignored: set ?? path });
    if (!isList(part) && !isAttributes(part)) return scalar(part, place);

    const inner = coversWhole(marks) ? undefined : byFirstStep(marks);
    const enclosing = set ?? (isSet(type) ? path : undefined);
    const parts = partsOf(part).flatMap(([step, each]) => {
      const partType = typeOfPart(type, step) ?? "dynamic";
      const expr = write(
        each,
        partType,
        inner?.get(step) ?? [],
        { ...place, path: [...path, step] },
        enclosing,
      );
      return expr ? [[String(step), expr] as const] : [];
    });
    return isList(part) ? { list: parts.map(([, expr]) => expr) } : { fields: parts };
  }

  function scalar(part: Value, place: Place): Expr {
    const pieces = piecesOf(part, place) ?? [];
    const [only] = pieces;
    for (const piece of pieces) if (typeof piece !== "string") references.push({ at: place.path, to: piece });
    if (pieces.length === 1 && typeof only === "object") {
      const { source, roots = [] } = reference(pathOf(only));
      if (only.isNumber === (typeof part !== "string")) return { source, roots };
      if (!only.isNumber) return { source: `json.Unmarshal(${source})`, roots: [...roots, "json"] };
    }
    if (typeof part !== "string") return { source: toJson(part) };
    return text(
      only ? pieces.map((piece): Piece => (typeof piece === "string" ? piece : pathOf(piece))) : [part],
    );
  }

  const expr = write(value, root, sensitive, { path: [], isSecret: false });
  return { expr, references, reads: new Set(references.map(({ to }) => to.entry)) };
}
