/** Unifies values that are already computed: data, and the states of other vertices. */
import { isList, isStruct, Secret, UNKNOWN } from "./data.ts";
import { type Computed, type Expr, pointTo } from "./expr.ts";
import { handleOf, isValue } from "./handle.ts";
import { ANY_KIND, KINDS } from "./kinds.ts";
import { addElements } from "./lists.ts";
import { resolve } from "./lookup.ts";
import { partsOf } from "./order.ts";
import { addAtom, addKinds, applyBound } from "./scalars.ts";
import { insert, shapeOf } from "./structs.ts";
import { join, SENSITIVE } from "./trace.ts";
import { add } from "./unify.ts";
import { type Conjunct, type State, tainted, type Vertex } from "./vertex.ts";
import type { Work } from "./work.ts";

export function addData(state: State, work: Work, value: Computed, conjunct: Conjunct): void {
  const { expr, env, derivation } = conjunct;
  const { at } = expr;
  const part = (inner: Computed): Conjunct => ({ expr: { op: "data", at, value: inner }, env, derivation });
  if (value === UNKNOWN) state.unknown = true;
  else if (value instanceof Secret)
    add(state, work, { ...part(value.value), derivation: tainted(derivation, SENSITIVE[value.secrecy]) });
  else if (isValue(value)) add(state, work, { expr: handleOf(value).expr(at), env, derivation });
  else if (isList(value)) addParts(state, work, conjunct, value.map(part));
  else if (!isStruct(value)) addAtom(state, work, value, at);
  else addParts(state, work, conjunct, new Map(Array.from(value, ([name, field]) => [name, part(field)])));
  state.shape?.hide(derivation.taint?.sensitive);
}

function addParts(
  state: State,
  work: Work,
  { expr, env, derivation }: Conjunct,
  parts: Conjunct[] | Map<string, Conjunct>,
) {
  if (!addKinds(state, work, Array.isArray(parts) ? KINDS.list : KINDS.struct, expr.at)) return;
  if (Array.isArray(parts)) {
    addElements(state, work, parts, expr);
    return;
  }
  shapeOf(state).literals.push({
    expr,
    env,
    derivation,
    open: false,
    joint: work.joint,
    turn: work.turn,
    order: [...parts.keys()],
  });
  for (const [name, field] of parts) insert(state, work, name, "regular", field, true);
}

export function addSettled(state: State, work: Work, source: State, conjunct: Conjunct): void {
  const { expr, env, derivation } = conjunct;
  state.trace = join(state.trace, source.trace);
  if (source.failure) {
    state.fail(source.failure);
    return;
  }
  if (source.alternatives) {
    add(state, work, { expr: pointTo(source.vertex, expr.at), env, derivation });
    return;
  }
  state.unknown ||= source.unknown || source.blocked.length > 0;
  if (source.isList || source.isStruct) {
    const part = (arc: Vertex): Conjunct => {
      const [settled, taint] = arc.machine.apart(() => resolve(arc, env));
      const value: Expr = { op: "settled", at: arc.at, state: settled };
      return { expr: value, env, derivation: tainted(derivation, taint) };
    };
    const arcs = partsOf(source);
    const parts = source.isList
      ? arcs.map(part)
      : new Map(arcs.map((arc) => [arc.label as string, part(arc)]));
    addParts(state, work, conjunct, parts);
    state.shape?.hide(source.shape?.secret);
    return;
  }
  const at = source.vertex.conjuncts.at(-1)?.expr.at ?? expr.at;
  if (source.atom !== undefined) {
    addAtom(state, work, source.atom, at);
    return;
  }
  if (source.kinds === ANY_KIND) work.hasTop = true;
  else addKinds(state, work, source.kinds, at);
  state.builtin ??= source.builtin;
  for (const bound of source.bounds) applyBound(state, work, bound);
  for (const validator of source.validators) validator.constrain(state, work);
}
