/** Looks for errors at any depth of a value. */
import { mayAppear } from "./blocked.ts";
import { UNKNOWN } from "./data.ts";
import { describe } from "./describe.ts";
import { Failure, gravest, type Stop } from "./failure.ts";
import { placeSeenFrom } from "./hosted.ts";
import { addedInput } from "./inputs.ts";
import { isRegular } from "./labels.ts";
import { follow } from "./lookup.ts";
import { expand } from "./machine.ts";
import { violation } from "./scalars.ts";
import { declassified, join, type Taint } from "./trace.ts";
import type { Env, State, Vertex } from "./vertex.ts";

/**
 * What is asked of regular fields: to be free of fatal errors, also of incomplete ones, also to have the
 * required fields, or also to be concrete. Of hidden fields and definitions, only the first is ever asked.
 */
export type Demand = "sound" | "viable" | "complete" | "concrete";

export interface Findings {
  readonly failures: Failure[];
  /** Whether an unknown hides part of the value. */
  unknown: boolean;
  /** What the whole value depends on, and what a failure does: nothing, if that is so of any. */
  trace: Taint;
  cause: Taint;
}

interface Options {
  /** Whether to go on after the first failure. */
  readonly all?: boolean;
  readonly skipDeclared?: boolean;
  readonly omit?: (arc: Vertex) => boolean;
  /** Is shown each state outside the hosted structs that are declared below the vertex. */
  readonly visit?: (state: State, trace: Taint) => void;
}

/** With `env`, the value is read from there: its declared structs are the host's values, and the reads are noted. */
export function inspect(start: Vertex, asked: Demand, env?: Env, options: Options = {}): Findings {
  const { machine } = start;
  const findings: Findings = { failures: [], unknown: false, trace: undefined, cause: undefined };
  const outer = machine.trace;

  function report(failure: Failure, vertex: Vertex, demand: Demand): void {
    if (failure.incomplete && demand === "sound") return;
    if (findings.failures.length === 0 || !machine.trace) findings.cause = machine.trace;
    const placed = failure.at(vertex, machine.trace?.sensitive);
    if (!placed.vertex?.rooted && vertex.rooted) placed.vertex = vertex;
    findings.failures.push(placed);
  }

  function walk(vertex: Vertex, demand: Demand, inHosted: boolean): void {
    machine.spend(1, vertex);
    machine.trace = undefined;
    if (options.skipDeclared && vertex.plain) return;
    let state = expand(vertex);
    const chosen = state.alternatives?.length === 1 || demand !== "sound" ? follow(vertex, false) : state;
    if (chosen.work || (options.skipDeclared && chosen.hosting?.place)) return;
    const { hosting } = (state = chosen);
    const place = env && hosting && placeSeenFrom(follow(vertex), env);
    const added = hosting?.original && addedInput(state);
    if (added) report(added, vertex, demand);
    if (place) state = expand(place.cell(undefined).vertex);
    else if (hosting?.original && !state.failure) return;
    machine.note(state.trace);
    const stop = state.failure ?? checkWhole(state);
    const hosted = inHosted || (vertex !== start && state.hosting?.place !== undefined);
    if (!hosted) {
      findings.trace = join(findings.trace, machine.trace);
      options.visit?.(state, machine.trace);
    }
    findings.unknown ||= state.unknown || state.blocked.length > 0 || stop === UNKNOWN;
    if (stop instanceof Failure) report(stop, vertex, demand);
    else if (demand === "concrete" && !isConcrete(state)) report(incomplete(state), vertex, demand);
    if (state.alternatives || state.unknown || (state.failure && !state.failure.incomplete)) return;
    for (const arc of state.shape?.arcs.values() ?? []) {
      if (findings.failures.length > 0 && !options.all) return;
      if (arc.presence === "optional" || arc.presence === "lazy" || options.omit?.(arc)) continue;
      const inner = isRegular(arc.label ?? "") && !state.failure ? demand : "sound";
      if (arc.presence === "regular") walk(arc, inner, hosted);
      else if (demand === "sound" || demand === "viable" || state.failure || arc.rejection)
        walk(arc, "sound", hosted);
      else if (!mayAppear(state, arc.label ?? "")) report(absent(arc), arc, demand);
    }
  }

  walk(start, asked, false);
  machine.trace = env ? join(outer, findings.trace) : outer;
  return findings;
}

function isConcrete(state: State): boolean {
  return state.unknown || state.isStruct || state.isList || (state.atom !== undefined && !state.alternatives);
}

export function incomplete(state: State): Failure {
  const positions = state.vertex.conjuncts.map(({ expr }) => expr.at);
  return new Failure("incomplete", `incomplete value ${describe(state)}`, positions);
}

function absent(arc: Vertex): Failure {
  const around = arc.parent?.conjuncts.map(({ expr }) => expr.at).reverse() ?? [];
  const details = { incomplete: true, name: String(arc.path.at(-1)) };
  return new Failure("required", "field is required but not present", [...around, arc.at], details);
}

/** States whose validators are running, since those may inspect the value in turn. */
const checking = new Set<State>();

/** Applies the validators and bounds of a struct or a list, which have to wait for its parts. */
function checkWhole(state: State): Stop | undefined {
  const waiting = state.validators.length + state.bounds.length > 0 && (state.isStruct || state.isList);
  if (!waiting || state.unknown || checking.has(state)) return undefined;
  checking.add(state);
  try {
    const { machine, at } = state.vertex;
    const [stop, trace] = machine.apart(() =>
      gravest([
        ...state.bounds.map((bound) => violation(state, bound, at)),
        ...state.validators.map((validator) => validator.check(state)),
      ]),
    );
    machine.note(stop instanceof Failure ? trace : declassified(trace));
    return stop;
  } finally {
    checking.delete(state);
  }
}
