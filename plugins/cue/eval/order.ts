/** The order of a struct's fields, which shows in what a comprehension makes of them. */
import type { Position } from "../syntax/source.ts";
import { compareStrings } from "./atoms.ts";
import type { Expr } from "./expr.ts";
import { refusal } from "./limits.ts";
import { constrain, type Literal, type Shape } from "./structs.ts";
import type { State, Vertex } from "./vertex.ts";

/** The elements of a list, or the regular fields of a struct. */
export function partsOf({ shape, work, isList, vertex }: State): readonly Vertex[] {
  if (!shape) return [];
  if (shape.lazy) {
    const message = "a built-in or generated package cannot be used as a whole; select from it";
    throw refusal("unsupported", message, vertex.path, vertex.at);
  }
  if (shape.ordered) return shape.ordered;
  const present = (arc: Vertex | undefined): arc is Vertex => arc?.presence === "regular";
  const labels = isList ? Array.from({ length: shape.length ?? 0 }, (_, index) => index) : orderLabels(shape);
  const parts = labels.map((label) => shape.arcs.get(label)).filter(present);
  if (work) for (const part of parts) constrain(shape, part);
  else shape.ordered = parts;
  return parts;
}

/**
 * Follows `cue`: fields come in the order in which their literals are written, except that the operands of
 * `&` have no order between them. Their fields are merged so as to keep the order of each, and else by name.
 */
function orderLabels({ literals, arcs }: Shape): string[] {
  const labelsOf = ({ order }: Literal) => [
    ...new Set(order.filter((label): label is string => typeof label === "string" && arcs.has(label))),
  ];
  const written = literals.filter(({ order }) => order.length > 0);
  if (arcs.size < 2) return [...arcs.keys()].filter((label) => typeof label === "string");
  if (written.length < 2) return written.flatMap(labelsOf);
  const placed = written.map((literal) => ({ literal, places: placesOf(literal) }));
  const groups = new Map<Expr | Literal, string[][]>();
  for (const { literal } of placed.sort((a, b) => comparePlaces(a.places, b.places))) {
    const key = literal.joint ?? literal;
    const group = groups.get(key) ?? [];
    group.push(labelsOf(literal));
    groups.set(key, group);
  }
  return [...new Set([...groups.values()].flatMap(merge))];
}

/** The references that a literal came through, the first first, and then its last field. */
function placesOf({ expr, derivation }: Literal): Position[] {
  const places = [expr.op === "struct" ? expr.last : expr.at];
  for (let step = derivation.trail; step; step = step.earlier) places.push(step.at);
  return places.filter((place) => place !== undefined).reverse();
}

function comparePlaces(a: readonly Position[], b: readonly Position[]): number {
  for (const [index, { source, offset }] of a.entries()) {
    const other = b[index];
    const order =
      other &&
      (source === other.source ? offset - other.offset : compareStrings(source.name, other.source.name));
    if (order) return order;
  }
  return 0;
}

/** Past this many operands, merging would cost too much, and they come one after the other. */
const MOST_MERGED = 16;

function merge(sequences: readonly string[][]): string[] {
  if (sequences.length === 1 || sequences.length > MOST_MERGED) return sequences.flat();
  const merged = new Set<string>();
  const cursors = sequences.map((labels) => ({ labels, members: new Set(labels), next: 0 }));
  const headOf = (cursor: (typeof cursors)[number]) => {
    while (cursor.next < cursor.labels.length && merged.has(cursor.labels[cursor.next] ?? "")) cursor.next++;
    return cursor.labels[cursor.next];
  };
  for (;;) {
    const heads = cursors.flatMap((cursor) => headOf(cursor) ?? []).sort(compareStrings);
    if (heads.length === 0) return [...merged];
    const free = heads.find((head) =>
      cursors.every((cursor) => !cursor.members.has(head) || headOf(cursor) === head),
    );
    if (free !== undefined) {
      merged.add(free);
      continue;
    }
    // The orders contradict each other. All that is caught up in that goes by name.
    const tangled = new Set(heads.slice(0, 1));
    for (const label of tangled) {
      for (const cursor of cursors) {
        const end = cursor.members.has(label) ? cursor.labels.indexOf(label, cursor.next) : -1;
        for (; cursor.next < end; cursor.next++) tangled.add(cursor.labels[cursor.next] ?? label);
      }
    }
    for (const label of [...tangled].sort(compareStrings)) merged.add(label);
  }
}
