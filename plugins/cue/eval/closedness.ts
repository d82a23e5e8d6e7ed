/**
 * Each conjunct has a scope: a path in a tree of the definitions, `close` calls and embeddings that it came
 * through. A scope that closes admits the fields that were declared within it, or beside its embedding.
 */
import { Failure } from "./failure.ts";
import { constrain, type Literal, type Shape } from "./structs.ts";
import { type Derivation, scoped, type State, Vertex } from "./vertex.ts";

export class Scope {
  /** Set on a literal that embeds a definition, which closes its own fields too. */
  sealed = false;
  openFrom: Set<Vertex> | undefined;

  constructor(
    readonly kind: "definition" | "close" | "literal" | "embedding",
    readonly outer: Scope | undefined,
    readonly vertex: Vertex,
  ) {}
}

export function embedIn(derivation: Derivation, vertex: Vertex): Derivation {
  return scoped(derivation, new Scope("embedding", derivation.scope, vertex));
}

function isWithin(scope: Scope | undefined, outer: Scope | undefined): boolean {
  let inner = scope;
  let steps = 0;
  for (; inner && inner !== outer; steps++) inner = inner.outer;
  scope?.vertex.machine.spend(steps / 16, scope.vertex);
  return inner !== undefined;
}

/**
 * Rebuilds the embeddings around copied conjuncts under `onto`. As in `cue`, a field that is selected from an
 * instance of a definition is not closed by that definition, unless the copy is `exact`: with nothing added, it
 * must come to the same value, and closedness may have chosen among its disjuncts.
 */
export function graft(
  onto: Scope | undefined,
  exact: boolean,
): (scope: Scope | undefined) => Scope | undefined {
  let copies: Map<Scope, Scope> | undefined;
  return function copyOf(scope): Scope | undefined {
    if (!scope) return onto;
    if ((scope.kind === "definition" && !exact) || scope.kind === "close") return copyOf(scope.outer);
    let copy = copies?.get(scope);
    if (!copy) {
      scope.vertex.machine.spend(1, scope.vertex);
      copy = new Scope(scope.kind, copyOf(scope.outer), scope.vertex);
      if (exact) Object.assign(copy, { sealed: scope.sealed, openFrom: scope.openFrom });
      (copies ??= new Map()).set(scope, copy);
    }
    return copy;
  };
}

/** Whether a declaration with the given scope makes `closing` admit a field. */
function vouches(scope: Scope | undefined, closing: Scope): boolean {
  if (isWithin(scope, closing)) return true;
  for (let around = closing.outer; around; around = around.outer) {
    if (around.kind === "embedding" && isWithin(scope, around.outer) && !isWithin(scope, around)) return true;
  }
  return false;
}

/** The scopes that close a struct, each with a literal within it. */
function closers({ vertex }: State, { literals }: Shape): Map<Scope, Literal> | undefined {
  let found: Map<Scope, Literal> | undefined;
  for (const literal of literals) {
    for (let scope = literal.derivation.scope; scope && !found?.has(scope); scope = scope.outer) {
      const closes =
        scope.kind === "definition" ||
        isSealed(scope, vertex) ||
        (scope.kind === "close" && scope.vertex === vertex);
      if (closes) (found ??= new Map()).set(scope, literal);
    }
  }
  if (!found) return undefined;
  const open = literals.filter((literal) => literal.open);
  for (const closing of found.keys()) {
    if (open.some(({ derivation }) => vouches(derivation.scope, closing))) found.delete(closing);
  }
  return found.size > 0 ? found : undefined;
}

function objector(closing: ReadonlyMap<Scope, Literal>, { conjuncts }: Vertex): Scope | undefined {
  for (const scope of closing.keys())
    if (!conjuncts.some(({ derivation }) => vouches(derivation.scope, scope))) return scope;
  return undefined;
}

/** Seals the literals that embed a definition, except from where that is open. */
function seal({ vertex }: State, { literals }: Shape): void {
  for (const { derivation, open } of literals) {
    let inDefinition = false;
    for (let scope = derivation.scope; scope && (open || scope.vertex === vertex); scope = scope.outer) {
      inDefinition ||= scope.kind === "definition";
      if (!inDefinition || scope.kind !== "literal") continue;
      if (open) (scope.openFrom ??= new Set()).add(vertex);
      else scope.sealed = true;
    }
  }
}

function isSealed({ sealed, openFrom }: Scope, vertex: Vertex | undefined): boolean {
  for (let above = sealed && openFrom ? vertex : undefined; above; above = above.parent) {
    if (openFrom?.has(above)) return false;
  }
  return sealed;
}

export function checkClosed(state: State, shape: Shape): void {
  seal(state, shape);
  const closing = closers(state, shape);
  if (!closing) return;
  for (const arc of shape.arcs.values()) {
    if (typeof arc.label !== "string" || arc.presence === "optional") continue;
    state.vertex.machine.spend(closing.size / 4, arc);
    const scope = objector(closing, arc);
    if (!scope) continue;
    const candidates = () =>
      namesIn(shape.literals.filter(({ derivation }) => vouches(derivation.scope, scope)));
    const positions = [...arc.conjuncts.map(({ expr }) => expr.at), closing.get(scope)?.expr.at];
    arc.rejection = new Failure("not-allowed", "field not allowed", positions, {
      name: arc.label,
      candidates,
    });
    arc.rejection.vertex = arc;
    if (arc.state) arc.state.failure = arc.rejection;
  }
}

export function namesIn(literals: readonly Literal[]): string[] {
  return [...new Set(literals.flatMap(({ order }) => order.filter((name) => typeof name === "string")))];
}

/** Whether it is closed, as an instance of a definition is, or as a struct written in one. */
export function isClosed(state: State): boolean {
  const { shape, vertex } = state;
  if (!shape) return false;
  return (
    (vertex.inDefinition && !shape.literals.some(({ open }) => open)) || closers(state, shape) !== undefined
  );
}

/** Whether unification could give a finished struct this field. */
export function allows(state: State, shape: Shape, label: string): boolean {
  // A wide struct may be asked for as many fields as it has literals.
  shape.closure ??= { isClosed: isClosed(state), closers: closers(state, shape) };
  if (!shape.closure.isClosed) return true;
  const arc = shape.arcs.get(label) ?? new Vertex(state.vertex.machine, state.vertex, label, []);
  constrain(shape, arc);
  const closing = shape.closure.closers;
  return arc.conjuncts.length > 0 && !(closing && objector(closing, arc));
}
