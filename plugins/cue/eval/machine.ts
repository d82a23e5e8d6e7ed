/** Decides when a vertex is computed, and when what was computed is dropped. */
import type { Position } from "../syntax/source.ts";
import { Scope } from "./closedness.ts";
import type { CompiledPackage } from "./expr.ts";
import { LIMITS, refusal } from "./limits.ts";
import { arcOf } from "./lookup.ts";
import { type Hooks, Host } from "./places.ts";
import { join, type Taint } from "./trace.ts";
import { unify } from "./unify.ts";
import { DIRECT, Env, scoped, type State, Vertex } from "./vertex.ts";

/** One evaluation. */
export class Machine {
  readonly root: Vertex;
  readonly host: Host;
  /** The states being computed, each for the one before. */
  readonly stack: State[] = [];
  /** Finished states that looked into unfinished ones. */
  readonly provisional: State[] = [];
  /** What the computation under way has depended on so far. */
  trace: Taint;
  /** For each place that passes a schema to a builtin, the calls from there that are under way. */
  readonly calls = new Map<Position | undefined, number>();
  readonly #packages = new Map<CompiledPackage, Vertex>();
  #values = 0;
  #steps = 0;

  constructor(main: CompiledPackage, hooks: Hooks) {
    this.host = new Host(this, hooks);
    this.root = this.package(main);
  }

  package(compiled: CompiledPackage): Vertex {
    let root = this.#packages.get(compiled);
    if (!root) {
      this.#packages.set(compiled, (root = new Vertex(this, undefined, undefined, [])));
      const env = new Env(undefined, root, DIRECT);
      // The files are one literal, so that a definition that one embeds admits the fields of the others.
      const embeds = compiled.conjuncts.some((file) => file.op === "struct" && file.embedded.length > 0);
      const derivation = embeds ? scoped(DIRECT, new Scope("literal", undefined, root)) : DIRECT;
      root.conjuncts = compiled.conjuncts.map((expr) => ({ expr, env, derivation }));
    }
    return root;
  }

  /** Serves one request of the host, with a budget of its own. */
  serve<T>(request: () => T): T {
    this.#values = this.#steps = 0;
    this.trace = undefined;
    try {
      return request();
    } catch (error) {
      // Deep expressions within deep values can outrun the count of `nesting`.
      const overflow = error instanceof RangeError && error.message.includes("call stack");
      throw overflow ? tooDeep(this.root) : error;
    }
  }

  note(taint: Taint): void {
    if (taint) this.trace = join(this.trace, taint);
  }

  /** Runs `compute` and returns what it depended on, which is not noted. */
  apart<T>(compute: () => T): [result: T, trace: Taint] {
    const outer = this.trace;
    this.trace = undefined;
    try {
      return [compute(), this.trace];
    } finally {
      this.trace = outer;
    }
  }

  count(vertex: Vertex, values = 1): void {
    if (vertex.depth > LIMITS.depth) {
      const message = `values are nested more than ${LIMITS.depth} deep; look for a recursion without an end`;
      throw refusal("limit", message, vertex.path.slice(0, 8), vertex.parent?.at);
    }
    if ((this.#values += values) > LIMITS.values) throw tooLarge(vertex, `${LIMITS.values} values`);
  }

  spend(steps: number, vertex: Vertex): void {
    if ((this.#steps += steps) > LIMITS.steps) throw tooLarge(vertex, `${LIMITS.steps} steps`);
  }
}

function tooLarge(vertex: Vertex, limit: string): Error {
  const message = `evaluation takes more than ${limit}; look for comprehensions, disjunctions or references that multiply`;
  return refusal("limit", message, vertex.path.slice(0, 8), vertex.at);
}

function tooDeep(vertex: Vertex): Error {
  const message = "references and expressions are nested too deeply; look for a long cycle or a recursion";
  return refusal("limit", message, vertex.path.slice(0, 8), vertex.at);
}

/** Unwinds the stack down to `height`, so that `vertex` can be computed from there first. */
class Detour extends Error {
  constructor(
    readonly vertex: Vertex,
    readonly height: number,
  ) {
    super();
  }
}

/** The state of a vertex: its own value and the labels of its fields, but not their values. It may be unfinished. */
export function expand(vertex: Vertex): State {
  if (vertex.detached) reattach(vertex);
  const state = vertex.state ?? computeWithDetours(vertex);
  if (state.work ?? state.awaits) dependOn(state);
  return state;
}

export function reattach(vertex: Vertex): void {
  if (!vertex.parent || vertex.label === undefined) return;
  arcOf(expand(vertex.parent), vertex.label);
  vertex.detached = false;
}

function dependOn(state: State): void {
  let unfinished: State | undefined = state;
  while (unfinished && !unfinished.work) unfinished = unfinished.awaits;
  if (!state.work) state.awaits = unfinished;
  const current = state.vertex.machine.stack.at(-1);
  if (current && unfinished && heightOf(unfinished) < heightOf(current.awaits ?? current)) {
    current.awaits = unfinished;
  }
}

const heightOf = (state: State | undefined): number => state?.work?.height ?? -1;

/** A chain of references of any length is computed a stretch at a time, from its far end. */
function computeWithDetours(vertex: Vertex): State {
  const height = vertex.machine.stack.length;
  let waiting: Vertex[] | undefined;
  for (let next = vertex; ;) {
    try {
      if (next.detached) reattach(next);
      const state = next.state ?? compute(next);
      const resumed = waiting?.pop();
      if (!resumed) return state;
      next = resumed;
    } catch (error) {
      if (!(error instanceof Detour) || error.height !== height) throw error;
      if ((waiting ??= []).includes(error.vertex)) throw tooDeep(vertex);
      waiting.push(next);
      next = error.vertex;
    }
  }
}

function detour({ stack, root }: Machine): Error {
  const candidates = stack.slice(-LIMITS.nesting / 4).map(({ vertex }) => vertex);
  for (const vertex of [
    ...candidates.filter(({ rooted }) => !rooted),
    ...candidates.filter(({ rooted }) => rooted),
  ].reverse()) {
    // Unwinding a vertex drops all that is below it, so the stack must keep those above this one.
    let height = LIMITS.nesting / 4;
    for (let above = vertex.trial?.of ?? vertex.parent; above; above = above.trial?.of ?? above.parent) {
      height = Math.max(height, heightOf(above.state) + 1);
    }
    if (height <= LIMITS.nesting / 2) return new Detour(vertex, height);
  }
  return tooDeep(candidates[0] ?? root);
}

function compute(vertex: Vertex): State {
  const { machine } = vertex;
  const { stack, provisional, trace } = machine;
  if (stack.length >= LIMITS.nesting) throw detour(machine);
  const mark = provisional.length;
  let state: State | undefined;
  try {
    state = unify(vertex);
  } finally {
    machine.trace = trace;
    if (!state) {
      stack.pop();
      dropProvisional(machine, mark);
      reset(vertex);
    }
  }
  if (state.awaits) provisional.push(state);
  else if (provisional.length > mark) provisional.length = mark;
  if (state.trace?.expired) machine.host.outdate(vertex);
  else state.trace?.usedBy(vertex);
  return state;
}

/** Drops what was finished since `mark` on the strength of unfinished states, except at or below `kept`. */
export function dropProvisional({ provisional }: Machine, mark: number, kept?: Vertex): void {
  for (const state of provisional.splice(mark)) {
    const { vertex } = state;
    if (kept && (vertex === kept || vertex.isBelow(kept))) provisional.push(state);
    else if (vertex.state === state) reset(vertex);
  }
}

/** Forgets the state of a vertex, and of all below it. */
export function reset(vertex: Vertex): void {
  const arcs = vertex.state?.shape?.arcs;
  vertex.state = vertex.plain = undefined;
  if (!arcs) return;
  vertex.retired = arcs;
  for (const arc of arcs.values()) {
    arc.detached = true;
    reset(arc);
  }
}
