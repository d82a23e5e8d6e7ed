/**
 * Digests of what decides the values that are unknown. A reference stands for a copy of the conjuncts that it leads
 * to, so those are what counts for it, and nothing else of the struct or the file that they are written in.
 */
import { hash } from "node:crypto";
import { mayAppear, type Part } from "./blocked.ts";
import type { Scope } from "./closedness.ts";
import type { Atom, Path } from "./data.ts";
import { type Expr, isReference } from "./expr.ts";
import type { Secrets } from "./host.ts";
import { placeSeenFrom } from "./hosted.ts";
import { stepOf } from "./labels.ts";
import { arcOf, follow } from "./lookup.ts";
import { expand, type Machine } from "./machine.ts";
import { partsOf } from "./order.ts";
import { Outlines, ranksOf, type Outline } from "./outline.ts";
import type { Place } from "./places.ts";
import { CueError } from "./problem.ts";
import { namesDefinition } from "./references.ts";
import { targetOf } from "./resolution.ts";
import { type Source, subexpressions } from "./syntactic.ts";
import type { Conjunct, Env, State, Vertex } from "./vertex.ts";

class Untold extends Error {}

export class Fingerprints<Tag> {
  /** The second of each is for what is hidden: there a literal counts only by where it is written. */
  readonly #meanings = [new Map<Vertex | Part, string>(), new Map<Vertex | Part, string>()] as const;
  readonly #parts = [new Map<Vertex, string>(), new Map<Vertex, string>()] as const;
  readonly #members = new Map<Vertex, Outline[]>();
  readonly #outlines = new Outlines();
  /** What the request under way has begun, and whether it has met one of those again. */
  #begun: [Map<Vertex | Part, string>, Vertex | Part][] = [];
  #isCyclic = false;

  constructor(
    private readonly machine: Machine,
    private readonly secrets: Secrets<Tag>,
  ) {}

  of(path: Path, isHidden: boolean): string | undefined {
    try {
      const found = digest(this.machine.serve(() => this.#at(path, isHidden)));
      // A digest that was finished inside a cycle lacks the rest of that cycle.
      for (const [known, key] of this.#isCyclic ? this.#begun : [])
        known.set(key, digest([found, known.get(key)]));
      return found;
    } catch (error) {
      for (const [known, key] of this.#begun) known.delete(key);
      if (error instanceof Untold || error instanceof CueError) return undefined;
      throw error;
    } finally {
      [this.#begun, this.#isCyclic] = [[], false];
    }
  }

  #at(path: Path, isHidden: boolean): Outline {
    let vertex = this.machine.root;
    for (const step of path) {
      const state = follow(vertex);
      const arc = state.unknown || state.alternatives ? undefined : arcOf(state, step);
      if (!arc) throw new Untold();
      vertex = arc;
    }
    return [vertex.presence, this.#value(vertex, isHidden)];
  }

  /** Of a vertex that is exported: nothing more is unified with it, so each of its parts counts by itself. */
  #value(vertex: Vertex, isHidden: boolean): Outline {
    const state = follow(vertex);
    if (!isSpeltOut(state)) return this.#meaning(vertex, isHidden);
    return [
      state.isList,
      partsOf(state).map((arc) => [arc.label as string | number, this.#value(arc, isHidden)]),
    ];
  }

  /** Of what is iterated over or indexed. */
  #collection(source: Source, isHidden: boolean): Outline {
    const vertex = targetOf(source);
    if (!vertex || !isSpeltOut(follow(vertex))) return this.#expr(source, isHidden);
    return this.#once(this.#parts[isHidden ? 1 : 0], vertex, () => {
      const state = follow(vertex);
      const parts = partsOf(state).map((arc) => [
        arc.label as string | number,
        this.#seen(arc, source.env, isHidden),
      ]);
      return [state.isList, namesDefinition(source.expr), parts];
    });
  }

  #seen(vertex: Vertex, env: Env, isHidden: boolean): Outline {
    const place = !expand(vertex).alternatives && placeSeenFrom(follow(vertex), env);
    return place ? this.#read(place, undefined) : this.#meaning(vertex, isHidden);
  }

  #read(place: Place, name: string | undefined): Outline {
    if (!this.secrets.isKept(place.mark?.tag as Tag)) return ["read", place.name, name];
    return [
      "read",
      place.name,
      name,
      this.#outlines.data(name === undefined ? place.whole() : place.field(name)),
    ];
  }

  /** What it would add to anything that it is unified with. */
  #meaning(vertex: Vertex, isHidden: boolean): Outline {
    const cell = vertex.conjuncts[0]?.derivation.taint?.cell;
    if (cell?.vertex === vertex) return this.#read(cell.place, cell.name);
    const own = expand(vertex);
    const state = own.alternatives?.length === 1 && !own.abridged ? follow(vertex) : own;
    if (!isHidden && !own.trace && isConstant(state)) return this.#outlines.data(state.atom);

    return this.#once(this.#meanings[isHidden ? 1 : 0], vertex, () => {
      const { parent, label, conjuncts } = vertex;
      if (conjuncts.some(isComputed)) {
        if (!parent || label === undefined || vertex.hasSecretLabel) throw new Untold();
        return ["part", this.#meaning(parent, isHidden), stepOf(label)];
      }
      // The settings of a declared struct may be secrets that no plan holds.
      const members = this.#membersOf(vertex);
      const written = conjuncts.filter(({ expr }) => expr.op !== "possible" || expr.part);
      const closers = closersAmong(written);
      return [
        written.map((conjunct) => this.#conjunct(conjunct, vertex, closers, isHidden || members.length > 0)),
        ranksOf(written.map(({ expr }) => expr)),
        isSpeltOut(state) && !state.isList && partsOf(state).map(({ label: name }) => name as string),
        members,
      ];
    });
  }

  /** The declared structs in it. Two that are written alike are still two. */
  #membersOf(vertex: Vertex): Outline[] {
    let members = this.#members.get(vertex);
    if (members) return members;
    const state = follow(vertex, false);
    const place = state.hosting && follow(vertex).hosting?.place;
    const parts = place || state.failure || state.alternatives || state.shape?.lazy ? [] : partsOf(state);
    members = place ? [this.#read(place, undefined)] : parts.flatMap((arc) => this.#membersOf(arc));
    this.#members.set(vertex, members);
    return members;
  }

  #conjunct(
    { expr, env, derivation }: Conjunct,
    vertex: Vertex,
    closers: Closers,
    isHidden: boolean,
  ): Outline {
    if (expr.op !== "possible" || !expr.part)
      return [this.#expr({ expr, env }, isHidden), closers(derivation.scope)];
    // Its own sources are only what would be added here. Those of its part have the guards too.
    const { part } = expr;
    const whole = this.#once(this.#meanings[isHidden ? 1 : 0], part, () =>
      part.sources.map((source) => this.#expr(source, isHidden)),
    );
    return ["possible", whole, vertex.shownPath.slice(part.vertex.shownPath.length)];
  }

  #expr(source: Source, isHidden: boolean): Outline {
    const { expr, env, unborn = 0 } = source;
    this.machine.spend(1, env.vertex);
    const inner = (part: Expr) => ({ expr: part, env, unborn });
    const target = isReference(expr) && targetOf(source);
    if (target) return [namesDefinition(expr), this.#seen(target, env, isHidden)];

    switch (expr.op) {
      case "atom":
        return isHidden ? this.#outlines.hidden(expr) : this.#outlines.data(expr.value);
      case "key":
      case "element":
      case "field":
      case "self":
      case "dynamicField":
        return this.#name(source, expr, isHidden);
      case "select": {
        const holder = targetOf(inner(expr.target));
        if (holder && isSpeltOut(follow(holder))) return ABSENT;
        return [this.#outlines.own(expr), this.#expr(inner(expr.target), isHidden)];
      }
      case "index": {
        const key =
          expr.index.op === "atom"
            ? this.#outlines.data(expr.index.value)
            : this.#expr(inner(expr.index), isHidden);
        return ["index", this.#collection(inner(expr.target), isHidden), key];
      }
      case "call": {
        const callee = expr.callee.op === "builtin" ? expr.callee.name : "";
        const args = expr.args.map((arg, at) =>
          this.#expr(inner(arg), isHidden || this.secrets.isSecretArgument(callee, at)),
        );
        return ["call", this.#expr(inner(expr.callee), false), args];
      }
      case "comprehension": {
        const parts = subexpressions(source).map((part, at) =>
          expr.clauses[at]?.kind === "for" ? this.#collection(part, isHidden) : this.#expr(part, isHidden),
        );
        return [this.#outlines.own(expr), parts];
      }
      case "data":
      case "settled":
      case "possible":
        // Only the host's own constants are written nowhere.
        if (expr.op !== "data" || isComputed({ expr, env })) throw new Untold();
        return this.#outlines.data(expr.value);
      default:
        return [this.#outlines.own(expr), subexpressions(source).map((part) => this.#expr(part, isHidden))];
    }
  }

  /** A name that leads to no vertex: one of a block that is not evaluated yet, a key, or a field that is not there. */
  #name({ env, unborn = 0 }: Source, expr: Expr & { up: number }, isHidden: boolean): Outline {
    const own = this.#outlines.own(expr);
    if (expr.op === "dynamicField") {
      const isBorn = expr.up >= unborn;
      const home = isBorn ? { env: env.up(expr.up - unborn) } : { env, unborn: unborn - expr.up };
      const label = this.#expr({ expr: expr.binding.expr, ...home }, isHidden);
      return [own, label, isBorn && this.#meaning(home.env.vertex, isHidden)];
    }
    if (expr.up < unborn) return own;
    const { entry, vertex } = env.up(expr.up - unborn);
    if (expr.op === "field") {
      const state = expand(vertex);
      return state.unknown || mayAppear(state, expr.label) ? [own, this.#meaning(vertex, isHidden)] : ABSENT;
    }
    if (expr.op !== "key" || !entry || entry.element.hasSecretLabel) throw new Untold();
    return ["key", this.#outlines.data(entry.key)];
  }

  #once<Key extends Vertex | Part>(known: Map<Key, string>, key: Key, outline: () => Outline): string {
    const found = known.get(key);
    this.#isCyclic ||= found === CYCLE;
    if (found === CYCLE) return JSON.stringify(vertexOf(key).shownPath);
    if (found !== undefined) return found;
    known.set(key, CYCLE);
    this.#begun.push([known, key]);
    const made = digest(outline());
    known.set(key, made);
    return made;
  }
}

const CYCLE = "";
const ABSENT = ["absent"];

const vertexOf = (key: Vertex | Part): Vertex => ("vertex" in key ? key.vertex : key);

const digest = (outline: Outline): string => hash("sha256", JSON.stringify(outline));

function isConstant(state: State): state is State & { atom: Atom } {
  const { atom, unknown, failure, alternatives, shape, trace } = state;
  return atom !== undefined && !unknown && !failure && !alternatives && !shape && !trace;
}

/** Whether its parts are all there, under labels that can be shown. */
function isSpeltOut(state: State): boolean {
  const { isList, isStruct, unknown, failure, blocked, hosting, shape } = state;
  if (unknown || failure || hosting || blocked.length > 0) return false;
  return (isList || isStruct) && !shape?.secret && !shape?.lazy;
}

/** It is a part of what a builtin or the host gave, which only the vertex around it can account for. */
function isComputed({ expr, derivation }: Source & Partial<Conjunct>): boolean {
  if (expr.op === "data") return expr.at !== undefined || derivation?.taint !== undefined;
  return expr.op === "settled" || expr.op === "vertex";
}

type Closers = (scope: Scope | undefined) => string[];

/**
 * A struct becomes a scope of all its fields when it gains a loop or a guard. That bears on a field only if the struct
 * is sealed, or if what it embeds adds to that field.
 */
function closersAmong(conjuncts: readonly Conjunct[]): Closers {
  const embedders = new Set<Scope | undefined>();
  for (const { expr, derivation } of conjuncts) {
    if (expr.op === "possible") embedders.add(derivation.scope);
    for (const scope of outwards(derivation.scope))
      if (scope.kind === "embedding") embedders.add(scope.outer);
  }
  const matters = (scope: Scope) => scope.kind !== "literal" || scope.sealed || embedders.has(scope);
  return (scope) =>
    outwards(scope)
      .filter(matters)
      .map(({ kind }) => kind);
}

const outwards = (scope: Scope | undefined): Scope[] => (scope ? [scope, ...outwards(scope.outer)] : []);
