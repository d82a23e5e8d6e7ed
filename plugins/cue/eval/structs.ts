/** Gives a vertex its fields. */
import { block, speculate } from "./blocked.ts";
import { embedIn, Scope } from "./closedness.ts";
import { type Secrecy, UNKNOWN } from "./data.ts";
import { describe } from "./describe.ts";
import { concrete, vertexFor } from "./evaluate.ts";
import type { Expr, Of } from "./expr.ts";
import { Failure, isStop, type Stop } from "./failure.ts";
import { KINDS } from "./kinds.ts";
import { isRegular, type Label, stepOf } from "./labels.ts";
import { compilePattern } from "./patterns.ts";
import { addKinds } from "./scalars.ts";
import { outdate } from "./tasks.ts";
import { declassified, gated, stricter } from "./trace.ts";
import type { Turn } from "./turns.ts";
import { add } from "./unify.ts";
import { type Conjunct, Env, type Presence, scoped, type State, tainted, Vertex } from "./vertex.ts";
import type { Task, Work } from "./work.ts";

/** One struct literal, or one piece of data, in a vertex. */
export interface Literal extends Conjunct {
  /** It has `...`, or it is not known which fields it has. */
  readonly open: boolean;
  /** The outermost `&` that it is an operand of, in this vertex. */
  readonly joint?: Expr;
  readonly turn: Turn;
  /** Its regular labels as written, those of computed fields once they are known. */
  readonly order: readonly (string | undefined)[];
}

/** Gives the conjuncts that an arc gets if it exists, as an optional field or a pattern does. */
export type Constraint = (arc: Vertex) => readonly Conjunct[] | undefined;

export class Shape {
  /** Optional fields are not among them until something else makes the field, so a large schema costs little. */
  readonly arcs = new Map<Label, Vertex>();
  readonly literals: Literal[] = [];
  readonly constraints: Constraint[] = [];
  lazy: Of<"lazy">[] | undefined;
  /** Of a list: the elements that it has, and whether it can have no more. */
  length: number | undefined;
  fixed: { readonly length: number; readonly expr: Expr } | undefined;
  /** The keys and the number of its parts are sensitive too. */
  secret: Secrecy | false = false;
  /** The regular fields that it is a copy of. */
  copies: readonly Vertex[] | undefined;
  /** The `order` of each literal that has computed fields, by its environment. */
  orders: Map<Env, (string | undefined)[]> | undefined;
  ordered: readonly Vertex[] | undefined;
  closure: { readonly isClosed: boolean; readonly closers: Map<Scope, Literal> | undefined } | undefined;

  hide(secrecy: Secrecy | false | undefined): void {
    this.secret = stricter(this.secret, secrecy);
  }
  inTurn: readonly Vertex[] | undefined;
}

export const shapeOf = (state: State): Shape => (state.shape ??= new Shape());

export function addStruct(state: State, work: Work, conjunct: Conjunct<Of<"struct">>): void {
  const { expr } = conjunct;
  const { vertex } = state;
  const shape = shapeOf(state);
  const embeds = expr.embedded.length > 0;
  const { scope } = conjunct.derivation;
  const isFile = scope?.kind === "literal" && scope.vertex === vertex.base;
  const derivation =
    embeds && !isFile
      ? scoped(conjunct.derivation, new Scope("literal", scope, vertex))
      : conjunct.derivation;
  const env = new Env(conjunct.env, vertex, derivation);
  const { joint, turn } = work;
  env.turn = turn;
  const order = expr.computed.length > 0 ? [...expr.order] : undefined;
  if (order) (shape.orders ??= new Map()).set(env, order);
  shape.literals.push({ expr, env, derivation, open: expr.open, joint, turn, order: order ?? expr.order });
  const isStruct = !embeds || expr.fields.some(({ label }) => isRegular(label));
  if (isStruct) addKinds(state, work, KINDS.struct, expr.at);
  for (const { label, presence, value, isQuoted } of expr.fields)
    insert(state, work, label, presence, { expr: value, env, derivation }, isQuoted);
  if (expr.optional.size > 0) {
    addConstraint(state, work, ({ label }) =>
      expr.optional.get(label ?? "")?.map((value) => ({ expr: value, env, derivation })),
    );
  }
  for (const computed of expr.computed) work.queue({ expr: computed, env, derivation });
  for (const embedded of expr.embedded) {
    // A comprehension embeds each struct that it yields by itself.
    add(state, work, {
      expr: embedded,
      env,
      derivation: embedded.op === "comprehension" ? derivation : embedIn(derivation, vertex),
    });
  }
}

const RANKS = { regular: 3, lazy: 2, required: 1, optional: 0 };

export function insert(
  state: State,
  work: Work,
  label: Label,
  presence: Presence,
  conjunct: Conjunct,
  isKey = false,
): void {
  const shape = shapeOf(state);
  const arc = shape.arcs.get(label) ?? createArc(state.vertex, shape, label);
  const appears = RANKS[presence] > RANKS[arc.presence];
  if (appears) arc.presence = presence;
  arc.isKey ||= isKey;
  if (appears && work.iterated && presence === "regular" && isRegular(label)) {
    const message = `cycle: cannot add field ${label} to a struct by iterating over that struct`;
    state.fail(new Failure("cycle", message, [conjunct.expr.at]));
  }
  if (arc.conjuncts.length === 0) arc.conjuncts = [conjunct];
  else arc.conjuncts.push(conjunct);
  if (work.listed || work.seen?.has(label)) outdate(work, arc);
}

export function createArc(parent: Vertex, shape: Shape, label: Label): Vertex {
  const arc = parent.retired?.get(label) ?? new Vertex(parent.machine, parent, label, []);
  if (parent.retired) {
    Object.assign(arc, {
      conjuncts: [],
      presence: "optional",
      constrained: 0,
      detached: false,
      isKey: false,
    });
    arc.state = arc.plain = arc.rejection = undefined;
  }
  shape.arcs.set(label, arc);
  return arc;
}

export function addConstraint(state: State, work: Work, constraint: Constraint): void {
  const shape = shapeOf(state);
  shape.constraints.push(constraint);
  for (const label of work.listed ? shape.arcs.keys() : (work.seen ?? [])) {
    const arc = shape.arcs.get(label);
    if (arc && constrain(shape, arc)) outdate(work, arc);
  }
}

/** Applies the constraints that the arc has not met yet, and tells whether any added to it. */
export function constrain({ constraints }: Shape, arc: Vertex): boolean {
  const before = arc.conjuncts.length;
  arc.machine.spend((constraints.length - arc.constrained) / 4, arc);
  for (let constraint; (constraint = constraints[arc.constrained]);) {
    arc.constrained++;
    for (const conjunct of constraint(arc) ?? []) {
      const { derivation } = conjunct;
      const excused =
        derivation.trail !== undefined && arc.conjuncts.some((other) => !other.derivation.cyclic);
      arc.conjuncts.push(excused ? { ...conjunct, derivation: { ...derivation, excused: arc } } : conjunct);
    }
  }
  return arc.conjuncts.length > before;
}

export function addLazy(state: State, work: Work, { expr, env, derivation }: Conjunct<Of<"lazy">>): void {
  addKinds(state, work, KINDS.struct, expr.at);
  const shape = shapeOf(state);
  (shape.lazy ??= []).push(expr);
  addConstraint(state, work, ({ label }) => {
    const value = expr.field(String(stepOf(label ?? "")));
    return value && [{ expr: value, env, derivation }];
  });
}

export function addDynamicField(state: State, work: Work, task: Task, expr: Of<"dynamic">): Stop | undefined {
  const { env, derivation } = task.conjunct;
  const { machine } = state.vertex;
  const label = computeLabel(expr.label, env);
  if (label === UNKNOWN) {
    block(state, work, task);
    return;
  }
  if (isStop(label)) return label;
  if (!task.yields(label)) return undefined;
  if (expr.presence !== "optional") addKinds(state, work, KINDS.struct, expr.at);
  // An echo in a label hides the keys of the struct, and says nothing of the field's value.
  if (machine.trace?.sensitive) shapeOf(state).hide("echo");
  const taint = gated(declassified(machine.trace), expr.at);
  const conjunct = { expr: expr.value, env, derivation: tainted(derivation, taint) };
  insert(state, work, label, expr.presence, conjunct, true);
  const order = state.shape?.orders?.get(env);
  if (order) order[expr.slot] = label;
  return undefined;
}

export function computeLabel(expr: Expr, env: Env): string | Stop {
  const label = concrete(expr, env, "a label");
  if (label instanceof Failure) return label;
  if (env.vertex.machine.trace?.sensitive === "secret") {
    const failure = new Failure("invalid", "a sensitive value cannot be a label, since labels are shown", [
      expr.at,
    ]);
    return failure.at(env.vertex, false);
  }
  if (typeof label === "string" || label === UNKNOWN) return label;
  return new Failure("invalid", `invalid label ${describe(label)}: it must be a string`, [expr.at]);
}

export function addPattern(state: State, work: Work, task: Task, expr: Of<"pattern">): Stop | undefined {
  const { env } = task.conjunct;
  const matches = compilePattern(
    expr.pattern.op === "type" ? expr.pattern.kinds : vertexFor(expr.pattern, env),
    env,
  );
  if (matches === UNKNOWN) {
    block(state, work, task);
    return;
  }
  if (isStop(matches)) return matches;
  if (!task.yields(true)) return undefined;
  const derivation = tainted(task.conjunct.derivation, state.vertex.machine.trace);
  speculate(state, work, task);
  addConstraint(state, work, (element) => {
    const { label } = element;
    if (label === undefined || !isRegular(label)) return undefined;
    const key = typeof label === "number" ? BigInt(label) : label;
    if (!matches(key)) return undefined;
    return [
      {
        expr: expr.value,
        env: new Env(env, env.vertex, env.derivation, { key, element }),
        derivation,
      },
    ];
  });
  return undefined;
}
