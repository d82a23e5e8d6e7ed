/** Checks what is unified with a reference to a declared struct. */
import { sameAtom } from "./atoms.ts";
import { Failure } from "./failure.ts";
import { arcOf, follow, resolve } from "./lookup.ts";
import { expand } from "./machine.ts";
import { partsOf } from "./order.ts";
import { formatPath } from "./problem.ts";
import { type State, Vertex } from "./vertex.ts";

/** A reference to a declared struct may be given a type, but no value that the struct does not have. */
export function addedInput(state: State): Failure | undefined {
  const { hosting, vertex } = state;
  if (!hosting?.original || !state.shape) return undefined;
  const { original, copied } = hosting;

  function firstAdded(ours: State, theirs: State | undefined): Vertex | undefined {
    if (ours.isStruct || ours.isList) {
      for (const arc of partsOf(ours)) {
        const twin = theirs && arcOf(theirs, arc.label ?? "");
        const given = copied ? resolve(arc, undefined) : withoutDefault(arc);
        const added = firstAdded(given, twin?.presence === "regular" ? resolve(twin, undefined) : undefined);
        if (added) return added.rooted && added.isBelow(vertex) ? added : arc;
      }
      return undefined;
    }
    if (ours.failure && !ours.failure.incomplete) return theirs?.failure ? undefined : ours.vertex;
    if (ours.unknown) return theirs?.unknown ? undefined : ours.vertex;
    if (ours.atom === undefined || ours.alternatives) return undefined;
    return theirs?.atom !== undefined && sameAtom(ours.atom, theirs.atom) ? undefined : ours.vertex;
  }

  const [added] = vertex.machine.apart(() => firstAdded(state, follow(original)));
  if (!added) return undefined;
  const [name, field] = [original.path, added.shownPath.slice(vertex.path.length)].map(formatPath);
  const advice = `set it on ${name}, or put what is shared in a definition or a hidden field`;
  const message = `this refers to ${name}, which is declared already, so it cannot set ${field}; ${advice}`;
  return new Failure("conflict", message, [added.conjuncts.at(-1)?.expr.at, hosting.at, original.at]).at(
    vertex,
    false,
  );
}

function withoutDefault(vertex: Vertex): State {
  const state = expand(vertex);
  return (state.alternatives?.length ?? 1) > 1 ? state : resolve(vertex, undefined);
}
