/** Unifies the conjuncts of one vertex. */
import { applyPossible, blockUnknown, spreadEarly } from "./blocked.ts";
import { addBuiltin, applyValidators, call, Validator } from "./calls.ts";
import { checkClosed, Scope } from "./closedness.ts";
import { addComprehension } from "./comprehension.ts";
import { UNKNOWN } from "./data.ts";
import { describeAtom } from "./describe.ts";
import { resolveDisjunctions } from "./disjunction.ts";
import { evaluate } from "./evaluate.ts";
import { type Expr, isReference } from "./expr.ts";
import { Failure, isStop, type Stop } from "./failure.ts";
import { addMark, findOriginal, ungated } from "./hosted.ts";
import { ANY_KIND, KINDS } from "./kinds.ts";
import { addComputedList, addList, finishList } from "./lists.ts";
import { dropProvisional, reset } from "./machine.ts";
import { slice } from "./operators.ts";
import { addReference } from "./references.ts";
import { addAtom, addBound, addKinds, checkBounds } from "./scalars.ts";
import { addData, addSettled } from "./settled.ts";
import { addDynamicField, addLazy, addPattern, addStruct, constrain, type Shape } from "./structs.ts";
import { confirm, runNextTask, runValueTasks } from "./tasks.ts";
import { join } from "./trace.ts";
import { FIRST_TURN, turnAfter, turnAmong, turnOfTerm } from "./turns.ts";
import { type Conjunct, Env, scoped, State, tainted, type Vertex } from "./vertex.ts";
import { type Task, Work } from "./work.ts";

/** Leaves its state on the machine's stack if it throws. */
export function unify(vertex: Vertex): State {
  const { machine } = vertex;
  const { stack, provisional } = machine;
  let late: Set<Expr> | undefined;
  for (let { conjuncts } = vertex; ;) {
    const state = (vertex.state = new State(vertex));
    const work = (state.work = new Work(stack.length, provisional.length, late));
    stack.push(state);
    machine.trace = undefined;
    let index = 0;
    for (const conjunct of conjuncts) {
      work.turn = turnAmong(FIRST_TURN, index++, vertex);
      add(state, work, conjunct);
    }
    if (work.tasks.length + work.disjunctions.length > 0) drain(state, work);
    const early = work.changed ? confirm(state, work, () => drain(state, work)) : undefined;
    const cleared = work.markTaint && conjuncts === vertex.conjuncts ? ungated(state, work) : undefined;
    if (!early && !cleared) finish(state, work);
    state.work = undefined;
    stack.pop();
    if (!early && !cleared) return state;
    if (early) late = new Set(late).add(early);
    conjuncts = cleared ?? conjuncts;
    dropProvisional(machine, work.mark);
    reset(vertex);
  }
}

/** Takes in what needs no other value, and queues the rest. */
export function add(state: State, work: Work, conjunct: Conjunct): void {
  const { expr, env, derivation } = conjunct;
  const { vertex } = state;
  vertex.machine.spend(1, vertex);
  if (expr.op === "possible") return void (work.possible ??= []).push({ expr, env, derivation });
  if (derivation.taint) state.trace = join(state.trace, derivation.taint);
  switch (expr.op) {
    case "and": {
      const { joint } = work;
      work.joint ??= expr;
      for (const term of expr.terms) add(state, work, { expr: term, env, derivation });
      work.joint = joint;
      return;
    }
    case "or":
      return void work.disjunctions.push({
        conjunct: { expr, env, derivation },
        level: work.level,
        joint: work.joint,
      });
    case "aliased": {
      add(state, work, { expr: expr.body, env: new Env(env, vertex, derivation), derivation });
      return;
    }
    case "close": {
      addKinds(state, work, KINDS.struct, expr.at);
      const { turn } = work;
      work.turn = turnAfter(turn, expr);
      add(state, work, {
        expr: expr.body,
        env,
        derivation: scoped(derivation, new Scope("close", derivation.scope, vertex)),
      });
      work.turn = turn;
      return;
    }
    case "bottom": {
      state.fail(new Failure("invalid", "explicit error (_|_ literal) in source", [expr.at]));
      return;
    }
    case "atom":
      addAtom(state, work, expr.value, expr.at);
      break;
    case "type":
      if (expr.kinds === ANY_KIND) work.hasTop = true;
      else addKinds(state, work, expr.kinds, expr.at);
      break;
    case "struct":
      addStruct(state, work, { expr, env, derivation });
      break;
    case "list":
      addList(state, work, { expr, env, derivation });
      break;
    case "data":
      addData(state, work, expr.value, conjunct);
      break;
    case "settled":
      addSettled(state, work, expr.state, conjunct);
      break;
    case "lazy": {
      addLazy(state, work, { expr, env, derivation });
      return;
    }
    case "builtin": {
      addBuiltin(state, work, expr, env);
      return;
    }
    case "mark": {
      addMark(state, work, { expr, env, derivation });
      return;
    }
    default: {
      work.queue(conjunct);
      return;
    }
  }
  if (!derivation.cyclic) work.grounded = true;
}

export function perform(state: State, work: Work, task: Task): Failure | undefined {
  const stop = attempt(state, work, task);
  if (stop !== UNKNOWN) return stop;
  if (task.yields(UNKNOWN)) state.unknown = true;
  return undefined;
}

function attempt(state: State, work: Work, task: Task): Stop | undefined {
  const { expr, env, derivation } = task.conjunct;
  if (isReference(expr)) return addReference(state, work, task, expr);
  switch (expr.op) {
    case "comprehension":
      return addComprehension(state, work, task, expr);
    case "dynamic":
      return addDynamicField(state, work, task, expr);
    case "pattern":
      return addPattern(state, work, task, expr);
    case "list":
      return addComputedList(state, work, task, expr);
    case "bound":
      return addBound(state, work, task, expr);
    case "call":
    case "slice": {
      const result = expr.op === "call" ? call(expr, env) : slice(expr, env);
      if (isStop(result)) return result;
      if (!task.yields(typeof result === "object" ? "value" : result)) return undefined;
      if (result instanceof Validator) {
        result.constrain(state, work);
        return;
      }
      const value: Expr = { op: "data", at: expr.at, value: result };
      add(state, work, { expr: value, env, derivation: tainted(derivation, state.vertex.machine.trace) });
      return;
    }
    default: {
      const value = evaluate(expr, env);
      if (isStop(value) || value instanceof State) return isStop(value) ? value : undefined;
      if (task.yields(typeof value === "object" ? describeAtom(value) : value))
        addAtom(state, work, value, expr.at);
      return undefined;
    }
  }
}

/** Runs tasks until none is left, or a disjunction is next for which the vertex has no choice. */
function drain(state: State, work: Work): void {
  for (;;) {
    runValueTasks(state, work);
    if (state.failure && !state.failure.incomplete) return;
    if (work.grounded && work.repeating) {
      for (const { conjunct } of work.repeating) work.queue(conjunct);
      work.repeating = undefined;
    } else if (work.disjunctions.length > 0) {
      if (!choose(state, work)) return;
    } else {
      work.level = 0;
      if (work.possible && (work.seen ?? work.listed)) spreadEarly(state, work);
      if (!runNextTask(state, work)) return;
    }
  }
}

/** Puts first the disjunction to decide next, the innermost, and takes the trial's term of it if there is one. */
function choose(state: State, work: Work): boolean {
  const { disjunctions } = work;
  const innermost = disjunctions.reduce((best, next) => (next.level > best.level ? next : best));
  disjunctions.splice(disjunctions.indexOf(innermost), 1);
  const { trial } = state.vertex;
  const { expr, env, derivation } = innermost.conjunct;
  // A disjunction that is met twice is still one choice.
  const taken = work.choices?.find((earlier) => earlier.expr === expr && earlier.env === env)?.term;
  const choice = trial?.choices[work.choices?.length ?? 0];
  const term = taken ?? expr.terms[choice ?? -1];
  if (!term) {
    if (choice === undefined) disjunctions.unshift(innermost);
    // It came from a field of an unfinished struct, which has narrowed since the search began.
    else state.fail(new Failure("conflict", "this alternative has been ruled out", [expr.at]));
    return false;
  }
  if (!taken) (work.choices ??= []).push({ expr, env, term });
  work.progress++;
  work.level = innermost.level + 1;
  work.joint = innermost.joint;
  work.turn = turnOfTerm(work.choices?.length ?? 0);
  add(state, work, { expr: term, env, derivation: tainted(derivation, trial?.taint) });
  work.joint = undefined;
  return true;
}

function finish(state: State, work: Work): void {
  const { vertex } = state;
  const undecided = work.disjunctions.length > 0;
  for (const { failure } of work.tasks)
    if (failure && !(undecided && failure.incomplete)) state.fail(failure);
  if (work.repeating && !undecided) {
    state.fail(
      new Failure(
        "cycle",
        "structural cycle",
        work.repeating.map(({ conjunct }) => conjunct.expr.at),
      ),
    );
  }
  if (state.bounds.length > 0) checkBounds(state, work);
  if (undecided && (!state.failure || state.failure.incomplete)) {
    resolveDisjunctions(state, work);
  } else {
    if (state.shape ?? work.possible) finishShape(state, work);
    if (state.hosting) findOriginal(state, work);
    if (state.validators.length > 0 || state.builtin) applyValidators(state);
  }
  state.trace = join(state.trace, vertex.machine.trace);
  if (vertex.rejection) state.failure = vertex.rejection;
  state.failure &&= state.failure.at(vertex, state.trace?.sensitive);
}

function finishShape(state: State, work: Work): void {
  const { shape } = state;
  if (shape && state.kinds === ANY_KIND && !embedsOpenValue(state, work, shape)) state.kinds = KINDS.struct;
  if (state.unknown) blockUnknown(state, work);
  if (work.possible) applyPossible(state, work, work.possible);
  if (!shape) return;
  if (shape.length !== undefined) finishList(state, shape);
  if (shape.constraints.length > 0) for (const arc of shape.arcs.values()) constrain(shape, arc);
  checkClosed(state, shape);
  work.outdated?.forEach(reset);
  if (!state.vertex.machine.host.active || !work.copied) return;
  const copies = [...work.copied.keys()].filter(({ regular }) => regular);
  if (copies.length > 0) shape.copies = copies;
}

/** A literal without fields is a struct unless it embeds something that need not be one, such as `_`. */
function embedsOpenValue(
  { unknown, validators, builtin }: State,
  { hasTop }: Work,
  { literals }: Shape,
): boolean {
  if (!hasTop && !unknown && !builtin && validators.length === 0) return false;
  return literals.some(
    ({ expr }) => expr.op === "struct" && expr.embedded.some(({ op }) => op !== "comprehension"),
  );
}
