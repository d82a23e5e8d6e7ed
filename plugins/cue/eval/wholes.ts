/** The structs and lists that a value takes as wholes, so that it would change if a member left them. */
import { declaredBy } from "./hosted.ts";
import { follow } from "./lookup.ts";
import { expand } from "./machine.ts";
import { lookAhead, type Source, subexpressions } from "./syntactic.ts";
import type { State, Vertex } from "./vertex.ts";

/** Thousands of values may each take one large table. */
const known = new WeakMap<State, readonly Vertex[]>();

/** Those that the regular fields of the main package lead to, whether taken directly or through other fields. */
export function wholesTakenBy(vertex: Vertex): Set<Vertex> {
  const wholes = targetsOf(vertex.conjuncts).flatMap((target) => {
    if (target === vertex || target.isBelow(vertex)) return [];
    const state = expand(target);
    const found = known.get(state) ?? wholesBehind(target);
    known.set(state, found);
    return found;
  });
  return new Set(wholes);
}

function wholesBehind(start: Vertex): Vertex[] {
  const wholes = [];
  const reached = new Set([start]);
  for (const vertex of reached) {
    const state = vertex.rooted ? follow(vertex, false) : undefined;
    if (state && declaredBy(state)) continue;
    if (vertex.regular && (state?.isStruct || state?.isList)) wholes.push(vertex);
    // What its members read is their own affair. A copy leads on to its original.
    if (vertex.holds && !state?.shape?.copies) continue;
    for (const target of targetsOf(vertex.conjuncts)) reached.add(target);
  }
  return wholes;
}

/** The vertices that some expressions name, other than to pick one part of them. */
function targetsOf(sources: readonly Source[]): Vertex[] {
  const targets = new Set<Vertex>();
  const lets = new Set<unknown>();
  const pending = sources.map((source) => ({ source, isPickedFrom: false }));
  for (const { source, isPickedFrom } of pending) {
    const { expr, env } = source;
    if (expr.op === "possible" || lets.has(expr)) continue;
    if (expr.op === "let") lets.add(expr);
    env.vertex.machine.spend(1, env.vertex);
    const target = lookAhead(source);
    if (target && !isPickedFrom) targets.add(target);
    if (target) continue;
    const picks = expr.op === "select" || expr.op === "index";
    for (const [index, part] of subexpressions(source).entries())
      pending.push({ source: part, isPickedFrom: picks && index === 0 });
  }
  return [...targets];
}
