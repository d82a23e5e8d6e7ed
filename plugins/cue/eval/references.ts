/** Unifies a vertex with a reference, which stands for a copy of the conjuncts that it leads to. */
import type { Position } from "../syntax/source.ts";
import { unbundled } from "./bundle.ts";
import { graft, Scope } from "./closedness.ts";
import { UNKNOWN } from "./data.ts";
import { describe } from "./describe.ts";
import { type Expr, isReference, type Reference, selectedFrom } from "./expr.ts";
import { isStop, type Stop } from "./failure.ts";
import { addIdentity, declaredBy } from "./hosted.ts";
import { ANY_KIND } from "./kinds.ts";
import { isDefinition } from "./labels.ts";
import { LIMITS } from "./limits.ts";
import { locate } from "./lookup.ts";
import { expand } from "./machine.ts";
import { join } from "./trace.ts";
import { turnAmong } from "./turns.ts";
import { add } from "./unify.ts";
import { type Conjunct, type Env, type Derivation, type State, tainted, type Vertex } from "./vertex.ts";
import type { Task, Work } from "./work.ts";

/** The references that a conjunct came through, the last first. */
export interface Trail {
  readonly target: Vertex;
  /** The vertex that the target was copied into. */
  readonly into: Vertex;
  readonly at: Position | undefined;
  readonly earlier: Trail | undefined;
}

/** A vertex with more copies in it than this holds as much memory for each as two values would. */
const FREE_COPIES = 64;

export function addReference(state: State, work: Work, task: Task, expr: Reference): Stop | undefined {
  const { vertex } = state;
  const { machine } = vertex;
  const { env } = task.conjunct;
  let target = locate(expr, env);
  if (isStop(target)) return target;
  if (target.base === vertex.base) return undefined;
  const source = expand(target);
  const original = declaredBy(source);
  if (original) {
    if (task.yields(original.vertex.base)) addIdentity(state, work, original, expr.at);
    return undefined;
  }

  const reliable = !source.work && !work.peeked && !(source.awaits && source.failure?.incomplete);
  if (reliable && isScalarState(source)) {
    machine.note(source.trace);
    if (source.failure ?? source.unknown) return source.failure ?? UNKNOWN;
    const derivation = tainted(task.conjunct.derivation, machine.trace);
    const key = typeof source.atom === "string" ? source.atom : describe(source.atom ?? source);
    if (task.yields(key)) add(state, work, { expr: settledExpr(source, expr), env, derivation });
    return undefined;
  }

  const closes = namesDefinition(expr);
  if (reliable && source.alias) {
    machine.note(source.via);
    target = source.alias;
  }
  const [only] = vertex.conjuncts;
  if (vertex.conjuncts.length === 1 && only?.expr === expr && !closes) {
    state.alias = target;
    state.via = join(only.derivation.taint, machine.trace);
  }
  copy(state, work, task, target, closes);
  return undefined;
}

/** Whether it has no fields, which could depend on what it is unified with. Its value then serves for its conjuncts. */
export function isScalarState(state: State): boolean {
  if (state.shape ?? state.hosting ?? state.abridged) return false;
  if (state.failure) return state.failure.code !== "cycle" && !state.alternatives;
  return state.alternatives?.every(({ vertex }) => isScalarState(expand(vertex))) ?? true;
}

function settledExpr(source: State, { at }: Expr): Expr {
  if (!source.alternatives) return { op: "settled", at, state: source };
  const terms = source.alternatives.map(({ vertex }): Expr => ({ op: "settled", at, state: expand(vertex) }));
  const defaults = source.alternatives.map(({ preferred }) => preferred);
  return { op: "or", at: source.vertex.at, terms, defaults };
}

/** Whether a reference closes what it leads to. */
export function namesDefinition(expr: Expr): boolean {
  if (expr.op === "vertex") return expr.closes;
  if ((expr.op === "field" || expr.op === "select") && isDefinition(expr.label)) return true;
  if (expr.op === "let") return isReference(expr.binding.expr) && namesDefinition(expr.binding.expr);
  return (expr.op === "select" || expr.op === "index") && namesDefinition(expr.target);
}

function copy(state: State, work: Work, task: Task, target: Vertex, closes: boolean): void {
  const { vertex } = state;
  const derivation = tainted(task.conjunct.derivation, vertex.machine.trace);
  let repeats = vertex.isBelow(target);
  const kept: Trail[] = [];
  let length = 0;
  let { excused } = derivation;
  let inherited = derivation.cyclic;
  for (let step = derivation.trail; step; step = step.earlier, length++) {
    vertex.machine.spend(0.1, vertex);
    if (step.target === target && step.into === vertex) return;
    repeats ||= step.target === target;
    if (step.target === target && !excused?.isBelow(step.into)) excused = undefined;
    // What lies within a copy has a trail of its own, which says how it got there.
    if (step.into !== vertex && target.isBelow(step.into)) inherited = false;
    else kept.push(step);
  }
  if (target.base === vertex.base) return;
  if (repeats && !work.grounded && !excused) return void (work.repeating ??= []).push(task);
  if (repeats && work.grounded && mayEnd(vertex, task.conjunct, target)) repeats = false;
  if (
    !task.yields(target) ||
    isFirstCopy(work, target, closes && !derivation.scope ? "closed" : derivation.scope)
  ) {
    const trail = {
      target,
      into: vertex,
      at: task.conjunct.expr.at,
      earlier: kept.length === length ? derivation.trail : prepend(kept, undefined),
    };
    const scope = closes ? new Scope("definition", derivation.scope, vertex) : derivation.scope;
    if (work.tasks.length > FREE_COPIES) vertex.machine.count(vertex, 2);
    const regraft = graft(scope, isExact(vertex, task, target));
    const derivations = new Map<Derivation, Derivation>();
    const take = (conjunct: Conjunct, index: number) => {
      const own = conjunct.derivation;
      const copied = derivations.get(own) ?? {
        scope: regraft(own.scope),
        trail: prepend(stepsOf(own.trail), trail),
        cyclic: own.cyclic || repeats || inherited,
        excused: own.excused ?? excused,
        taint: join(derivation.taint, own.taint),
      };
      derivations.set(own, copied);
      work.turn = turnAmong(work.turn, index, target);
      add(state, work, { expr: conjunct.expr, env: conjunct.env, derivation: copied });
    };
    target.conjuncts.slice().forEach((conjunct, index) => {
      if (task.yields(index)) for (const each of unbundled(conjunct)) take(each, index);
    });
  }
}

/** Whether the vertex is nothing but the target, where `cue` shares the target's value rather than copy it. */
function isExact({ conjuncts }: Vertex, { conjunct: { expr, env }, turn }: Task, target: Vertex): boolean {
  if (turn.depth > 0) return false;
  if (conjuncts.length === 1 && conjuncts[0]?.expr.op === "data") return true;
  const addsNothing = (other: Expr, within: Env): boolean => {
    if (other.op === "and") return other.terms.every((term) => addsNothing(term, within));
    return other.op === "type" ? other.kinds === ANY_KIND : other === expr && within === env;
  };
  const alone = conjuncts.every((other) => addsNothing(other.expr, other.env));
  return alone && (target.rooted || selectedFrom(expr).op === "let");
}

/** Whether a recursion stands in a comprehension, whose data may end it, and has not yet gone too deep. */
function mayEnd(vertex: Vertex, { env, derivation }: Conjunct, target: Vertex): boolean {
  const calls = stepsOf(derivation.trail).filter((step) => step.target === target);
  if (calls.length >= LIMITS.calls || vertex.isBelow(target)) return false;
  // One that runs through a disjunction is ended by its cycle, which rules out the term.
  const start = Math.min(...calls.map(({ into }) => into.depth));
  for (let above: Vertex | undefined = vertex; above && above.depth > start; above = above.parent) {
    if (above.trial) return false;
  }
  for (let around: Env | undefined = env; around; around = around.outer) {
    if (around.turn?.cause?.expr.op === "comprehension") return true;
  }
  return false;
}

function isFirstCopy(work: Work, target: Vertex, scope: Scope | undefined | "closed"): boolean {
  const scopes = work.copied?.get(target) ?? new Set();
  if (scopes.has(scope)) return false;
  (work.copied ??= new Map()).set(target, scopes.add(scope));
  return true;
}

function stepsOf(trail: Trail | undefined): Trail[] {
  const steps = [];
  for (let step = trail; step; step = step.earlier) steps.push(step);
  return steps;
}

function prepend(steps: readonly Trail[], trail: Trail | undefined): Trail | undefined {
  steps[0]?.into.machine.spend(steps.length * 2, steps[0].into);
  return steps.reduceRight((earlier, { target, into, at }): Trail => ({ target, into, at, earlier }), trail);
}
