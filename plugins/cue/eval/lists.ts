/** Gives a vertex its elements. */
import { blockValue } from "./blocked.ts";
import { iterate } from "./comprehension.ts";
import { UNKNOWN } from "./data.ts";
import type { Expr, Of } from "./expr.ts";
import { Failure, type Stop } from "./failure.ts";
import { KINDS } from "./kinds.ts";
import { addKinds } from "./scalars.ts";
import { addConstraint, insert, type Shape, shapeOf } from "./structs.ts";
import { type Conjunct, type State, tainted } from "./vertex.ts";
import type { Task, Work } from "./work.ts";

export function addList(state: State, work: Work, conjunct: Conjunct<Of<"list">>): void {
  const { expr, env, derivation } = conjunct;
  if (!addKinds(state, work, KINDS.list, expr.at)) return;
  if (expr.elements.some(({ op }) => op === "comprehension")) {
    work.queue(conjunct);
    return;
  }
  const elements = expr.elements.map((element) => ({ expr: element, env, derivation }));
  addElements(state, work, elements, expr, expr.rest && { expr: expr.rest, env, derivation });
}

export function addComputedList(state: State, work: Work, task: Task, expr: Of<"list">): Stop | undefined {
  const { env, derivation } = task.conjunct;
  const elements: Conjunct[] = [];
  for (const element of expr.elements) {
    if (element.op !== "comprehension") {
      elements.push({ expr: element, env, derivation });
      continue;
    }
    const stop = iterate(element, env, (inner, taint) => {
      elements.push({
        expr: soleEmbedding(element.body),
        env: inner,
        derivation: tainted(derivation, taint),
      });
    });
    if (stop) return stop === UNKNOWN ? blockValue(state.vertex, [task.conjunct], element.at) : stop;
  }
  if (!task.yields(elements.length)) return undefined;
  addElements(state, work, elements, expr, expr.rest && { expr: expr.rest, env, derivation });
  state.shape?.hide(state.vertex.machine.trace?.sensitive);
  return undefined;
}

/** `{x}` is `x`, and costs less so. It keeps its environment, which its references count on. */
function soleEmbedding(body: Expr): Expr {
  if (body.op !== "struct" || body.open || body.embedded.length !== 1) return body;
  const [only] = body.embedded;
  const alone = body.fields.length + body.optional.size + body.computed.length === 0;
  return only && alone && only.op !== "comprehension" ? { op: "aliased", at: only.at, body: only } : body;
}

export function addElements(
  state: State,
  work: Work,
  elements: readonly Conjunct[],
  expr: Expr,
  rest?: Conjunct,
): void {
  const shape = shapeOf(state);
  const { length } = elements;
  elements.forEach((element, index) => insert(state, work, index, "regular", element));
  shape.length = Math.max(shape.length ?? 0, length);
  if (rest)
    addConstraint(state, work, ({ label }) =>
      typeof label === "number" && label >= length ? [rest] : undefined,
    );
  else if (!shape.fixed || length < shape.fixed.length) shape.fixed = { length, expr };
}

export function finishList(state: State, { fixed, length = 0, arcs }: Shape): void {
  if (!fixed || fixed.length === length) return;
  const message = `incompatible list lengths (${fixed.length} and ${length})`;
  state.fail(new Failure("conflict", message, [arcs.get(fixed.length)?.at, fixed.expr.at]));
}
