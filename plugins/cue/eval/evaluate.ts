/** Computes expressions whose value is needed as such, rather than unified with something. */
import { UNKNOWN } from "./data.ts";
import { describe } from "./describe.ts";
import { type Expr, isReference, type Of, selectedFrom } from "./expr.ts";
import { Failure, gravest, isStop, type Outcome, premature, type Stop } from "./failure.ts";
import { ANY_KIND, KINDS, NUMBER } from "./kinds.ts";
import { follow, locate, resolve } from "./lookup.ts";
import { applyOperator, applyUnary, checkSize } from "./operators.ts";
import { prepare } from "./tasks.ts";
import { declassified, join } from "./trace.ts";
import { inspect } from "./validate.ts";
import { type Env, State, type Vertex } from "./vertex.ts";

export function vertexFor(expr: Expr, env: Env): Vertex | Stop {
  return isReference(expr) ? locate(expr, env) : env.inline(expr);
}

/** The value after defaults. */
export function evaluate(expr: Expr, env: Env): Outcome {
  switch (expr.op) {
    case "atom":
      return expr.value;
    case "key": {
      const { entry } = env.up(expr.up);
      env.vertex.machine.note(typeof entry?.key === "string" ? entry.taint : declassified(entry?.taint));
      return entry ? entry.key : premature(expr.at);
    }
    case "unary": {
      const operand = concrete(expr.operand, env, expr.operator, expr.operator === "!" ? KINDS.bool : NUMBER);
      return isStop(operand) ? operand : applyUnary(expr.operator, operand, expr.at);
    }
    case "operation":
      return operate(expr, env);
    case "fails": {
      const failed = fails(expr.operand, env);
      return isStop(failed) ? failed : failed !== expr.negated;
    }
    case "interpolation":
      return interpolate(expr, env);
    case "error":
      return customError(expr, env);
    default: {
      const vertex = vertexFor(expr, env);
      return isStop(vertex) ? vertex : valueOf(vertex, env);
    }
  }
}

export function valueOf(vertex: Vertex, env: Env | undefined): Outcome {
  const state = resolve(vertex, env);
  const { work } = state;
  if (work && state.atom === undefined) {
    prepare(state, work);
    work.peeked = true;
  }
  vertex.machine.note(state.trace);
  // An atom unified with anything is that atom or an error, so it serves while a cycle holds up the rest.
  if (state.atom !== undefined && state.failure?.incomplete && state.awaits) return state.atom;
  if (state.failure ?? state.unknown) return state.failure ?? UNKNOWN;
  if (state.atom !== undefined && !state.alternatives) return state.atom;
  return work && !state.isStruct && !state.isList ? premature(vertex.at) : state;
}

/** An atom, a struct or a list. `use` names what needs it, and `kinds` what could ever serve that. */
export function concrete(expr: Expr, env: Env, use: string, kinds = ANY_KIND): Outcome {
  const value = evaluate(expr, env);
  if (!(value instanceof State) || value.isStruct || value.isList) return value;
  return new Failure(
    value.kinds & kinds ? "incomplete" : "invalid",
    `${use} needs a concrete value, not ${describe(value)}`,
    [expr.at, value.vertex.at],
  );
}

const isNull = (expr: Expr) => expr.op === "atom" && expr.value === null;

function operate({ first, rest, at }: Of<"operation">, env: Env): Outcome {
  const [only, more] = rest;
  if (only && !more && (only.operator === "==" || only.operator === "!=")) {
    const [side, other] = isNull(first) ? [only.operand, first] : [first, only.operand];
    if (isNull(other) && isDeclared(side, env)) return only.operator === "!=";
  }
  let left: Outcome | undefined;
  for (const { operator, operand } of rest) {
    if (left === undefined) left = concrete(first, env, operator);
    const right = concrete(operand, env, operator);
    if (isStop(left) || isStop(right)) left = gravest([left, right]) ?? UNKNOWN;
    else left = checkSize(applyOperator(operator, left, right, at), env.vertex, at);
  }
  return left ?? null;
}

/** Whether an expression is bottom. As in `cue`, a type or a bound counts as bottom, but `_` does not. */
function fails(expr: Expr, env: Env): boolean | Stop {
  if (isDeclared(expr, env)) return false;
  const value = evaluate(expr, env);
  if (value instanceof Failure) return value.details.premature || value.details.unsupplied ? value : true;
  // In `(a & b).c`, a conflict anywhere between `a` and `b` counts.
  const whole = selectedFrom(expr);
  const beside = whole !== expr && whole.op === "and" && isUnsound(env.inline(whole));
  if (beside) return beside;
  if (!(value instanceof State)) return value === UNKNOWN && UNKNOWN;
  if (!value.isStruct && !value.isList) return !value.alternatives && value.kinds !== ANY_KIND;
  return isUnsound(value.vertex);
}

function isUnsound(vertex: Vertex): boolean | typeof UNKNOWN {
  const { failures, unknown, cause, trace } = inspect(vertex, "sound");
  // Should an unknown in a field turn out to be an error, that ends the run whatever is answered here.
  vertex.machine.note(vertex.rooted ? cause : join(cause, declassified(trace)));
  return failures.length > 0 || (unknown && !vertex.rooted && UNKNOWN);
}

/** Whether it refers to a declared struct, which is neither bottom nor null whatever the host supplies for it. */
function isDeclared(expr: Expr, env: Env): boolean {
  if (!env.vertex.machine.host.active || !isReference(expr)) return false;
  const vertex = locate(expr, env);
  return !isStop(vertex) && follow(vertex).hosting?.place !== undefined;
}

function interpolate({ parts, bytes, at }: Of<"interpolation">, env: Env): Outcome {
  const pieces = parts.map((part) => {
    const value = concrete(part, env, "an interpolation");
    if (isStop(value) || typeof value === "string" || value instanceof Uint8Array) return value;
    if (value !== null && !(value instanceof State)) return String(value);
    return new Failure("invalid", `cannot interpolate ${describe(value)}`, [part.at]);
  });
  const stop = gravest(pieces);
  if (stop) return stop;
  const texts = pieces.filter((piece) => typeof piece === "string" || piece instanceof Uint8Array);
  const joined = bytes
    ? Buffer.concat(texts.map((text) => Buffer.from(text)))
    : texts.reduce<string>((sofar, text) => sofar + (typeof text === "string" ? text : textOf(text)), "");
  return checkSize(joined, env.vertex, at);
}

/** As in `cue`, a run of invalid bytes gives one U+FFFD, and those that are spelt out all stay. */
function textOf(bytes: Uint8Array): string {
  return Buffer.from(bytes)
    .toString("latin1")
    .split("\xef\xbf\xbd")
    .map((piece) =>
      Buffer.from(piece, "latin1")
        .toString()
        .replace(/\uFFFD+/g, "\uFFFD"),
    )
    .join("\uFFFD");
}

/** A part of the message that fails is left out, so that it does not hide the error. */
function customError({ message, at }: Of<"error">, env: Env): Outcome {
  const parts = (message.op === "interpolation" ? message.parts : [message]).map((part) => {
    const value = evaluate(part, env);
    return typeof value === "string" ? value : isStop(value) ? "_|_" : describe(value);
  });
  return new Failure("invalid", parts.join(""), [at], { custom: true });
}
