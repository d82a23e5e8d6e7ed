/**
 * Decides a vertex's disjunctions. Each way through them is tried in a vertex of its own, which has the same
 * conjuncts and takes the given terms. One disjunction is decided at a time, so that failures prune early.
 */
import { blockValue } from "./blocked.ts";
import { mergeRoutes, type Route, Standing, standings } from "./defaults.ts";
import type { Expr } from "./expr.ts";
import { Failure } from "./failure.ts";
import { dropProvisional, expand } from "./machine.ts";
import { noAlternative } from "./no-alternative.ts";
import { declassified, join, type Taint, Trace } from "./trace.ts";
import {
  conflictsIn,
  evidentFailure,
  interchangeable,
  isUndecided,
  nextDisjunction,
  plainlyConflicts,
  suspend,
} from "./trials.ts";
import { inspect } from "./validate.ts";
import { type State, Vertex } from "./vertex.ts";
import type { Disjunction, Work } from "./work.ts";

interface Candidate {
  readonly state: State;
  readonly choices: readonly number[];
  /** How it came by the disjunctions that were decided together, or by their outcome. */
  routes: readonly Route[];
  /** What its fields depend on, once they are checked. */
  inner?: { readonly trace: Taint };
}

/** In steps, beside those of its conjuncts. */
const TRIAL_COST = 30;

const standingOf = ({ routes }: Candidate): Standing => routes[0]?.[0] ?? Standing.Unmarked;

function yieldsOnlyFields(expr: Expr): boolean {
  if (expr.op === "comprehension") return yieldsOnlyFields(expr.body);
  return expr.op === "dynamic" || (expr.op === "struct" && expr.embedded.every(yieldsOnlyFields));
}

export function resolveDisjunctions(state: State, work: Work): void {
  if (state.vertex.trial) suspend(state, work);
  else new Search(state, work).run();
}

class Search {
  private readonly failures: Failure[] = [];
  /** What the failures depend on, and so the choice. */
  private via: Taint;
  /** Whether to pass over terms that plainly conflict, which is quick but leaves nothing to report. */
  private hasty = true;
  private sawStruct = false;

  constructor(
    private readonly state: State,
    private readonly work: Work,
  ) {}

  run(): void {
    const { state, work } = this;
    const start = { state, choices: [], routes: [[]] };
    let survivors = this.decide(start, 0);
    if (survivors.length === 0) {
      this.hasty = false;
      this.failures.length = 0;
      survivors = this.decide(start, 0);
    }
    const unsupplied = this.failures.find(({ details }) => details.unsupplied);
    if (unsupplied) survivors = [];
    const defaults = survivors.filter((each) => standingOf(each) === Standing.Default);
    const empty = defaults.length === 0 ? this.emptyStructIn(survivors) : undefined;
    const doubtful =
      survivors.length > 1 &&
      this.isInDoubt(survivors, defaults.length > 0 ? defaults : survivors) &&
      !(empty && this.awaitsOnlyFields(empty));
    state.failure =
      survivors.length === 0 ? (unsupplied ?? noAlternative(this.failures, state, work)) : undefined;
    state.hosting = undefined;
    state.unknown = doubtful;
    state.via = this.via;
    state.trace = survivors.reduce(
      (trace, each) => join(trace, each.state.trace),
      join(state.trace, this.via),
    );
    if (doubtful) {
      state.vertex.machine.note(this.via);
      blockValue(state.vertex, state.vertex.conjuncts, work.disjunctions[0]?.conjunct.expr.at);
    }
    if (survivors.length > 0 || this.sawStruct) {
      const meant = doubtful ? undefined : empty;
      state.alternatives = survivors.map((each) => ({
        vertex: each.state.vertex,
        preferred: each === meant || defaults.includes(each),
      }));
      const defaultsConflict =
        defaults.length === 0 && survivors.some((each) => standingOf(each) === Standing.Other);
      state.abridged = this.sawStruct || defaultsConflict;
    }
  }

  /** As in `cue`, `{if false {…}}` fits `null` too. Where a provider's definition offers both, it is a struct. */
  private emptyStructIn(survivors: readonly Candidate[]): Candidate | undefined {
    const isTie = survivors.length === 2 && survivors.some(({ state }) => state.atom === null && state.shape);
    if (!isTie || !this.work.disjunctions.some(({ conjunct }) => conjunct.expr.at?.source.isGenerated))
      return undefined;
    return survivors.find(({ state }) => state.isStruct);
  }

  /** Whether it is a struct however its blocked guards turn out. */
  private awaitsOnlyFields({ state: { unknown, blocked } }: Candidate): boolean {
    const sources = blocked.flatMap((part) => part.sources);
    return !unknown && sources.length > 0 && sources.every(({ expr }) => yieldsOnlyFields(expr));
  }

  private next({ state }: Candidate): Disjunction | undefined {
    return state === this.state ? this.work.disjunctions[0] : nextDisjunction(state);
  }

  /** Decides the disjunctions of `start` at `level` or deeper. */
  private decide(start: Candidate, level: number): Candidate[] {
    const isOpen = (candidate: Candidate) => (this.next(candidate)?.level ?? -1) >= level;
    let current = [start];
    while (current.some(isOpen)) {
      let next = current.flatMap((from) =>
        (isOpen(from) ? this.branch(from) : [{ ...from, routes: [[]] }]).map((to) => {
          return { ...to, routes: from.routes.map((route) => [...route, standingOf(to)]) };
        }),
      );
      // The last one standing is the value whatever is wrong inside it, and its errors then have their own paths.
      const alone = level === 0 && next.length === 1 && !this.failures.some(({ details }) => details.custom);
      if (!alone) next = next.filter((candidate) => this.holds(candidate));
      current = this.distinct(next);
    }
    const outcome = standings(current.map(({ routes }) => routes));
    return current.map((candidate, index) => ({ ...candidate, routes: [outcome.slice(index, index + 1)] }));
  }

  /** The candidates for each term of the next disjunction, with their standing in that one alone. */
  private branch(from: Candidate): Candidate[] {
    const disjunction = this.next(from);
    if (!disjunction) return [];
    const { terms, defaults } = disjunction.conjunct.expr;
    const marked = defaults.includes(true);
    return terms.flatMap((term, index) => {
      if (this.hasty && plainlyConflicts(from.state, term)) {
        this.via = join(this.via, from.state.trace);
        return [];
      }
      const choices = [...from.choices, index];
      const state = this.attempt(choices, (vertex) => expand(vertex));
      this.via = join(this.via, declassified(state.trace));
      this.sawStruct ||= state.shape !== undefined;
      // An atom stands while a cycle through another vertex keeps it from being checked.
      const assumed =
        state.atom !== undefined && state.failure?.details.premature && state.awaits !== this.state;
      if (state.failure && !(assumed && state.awaits)) return this.reject(state.failure, state.trace);
      const evident = evidentFailure(state);
      if (evident) return this.reject(evident.failure, join(state.trace, evident.trace));
      const nested = this.decide({ state, choices, routes: [[]] }, disjunction.level + 1);
      for (const each of marked ? nested : []) {
        each.routes = [
          [defaults[index] && standingOf(each) !== Standing.Other ? Standing.Default : Standing.Other],
        ];
      }
      return nested;
    });
  }

  private attempt<T>(choices: readonly number[], use: (trial: Vertex) => T, taint?: Taint): T {
    const of = this.state.vertex;
    const trial = new Vertex(of.machine, of.parent, of.label, of.conjuncts);
    of.machine.spend(TRIAL_COST, of);
    trial.trial = { of, choices, taint };
    return this.supposing(trial, use);
  }

  /** What looks at the vertex meanwhile sees the trial, and is forgotten afterwards. */
  private supposing<T>(trial: Vertex, use: (trial: Vertex) => T): T {
    const { machine } = trial;
    const mark = machine.provisional.length;
    this.work.trial = trial;
    const [result] = machine.apart(() => use(trial));
    this.work.trial = undefined;
    if (machine.provisional.length > mark) dropProvisional(machine, mark, trial);
    return result;
  }

  private reject(failure: Failure, trace: Taint): [] {
    this.failures.push(failure);
    this.via = join(this.via, trace);
    return [];
  }

  /** Whether the fields of a candidate are free of errors, as far as can be told yet. */
  private holds(candidate: Candidate): boolean {
    const { state } = candidate;
    if (candidate.inner ?? !(state.shape ?? state.hosting)) return true;
    const check = (all: boolean) =>
      this.supposing(state.vertex, (trial) =>
        isUndecided(state) ? conflictsIn(state) : inspect(trial, "viable", undefined, { all }),
      );
    let found = check(false);
    // What the host supplies later must not bring new reads, so one failure that depends on it stands for all.
    if (found.cause) found = check(true);
    candidate.inner = { trace: found.trace };
    if (found.failures[0])
      this.reject(found.failures[0], found.cause && join(found.cause, declassified(found.trace)));
    return found.failures.length === 0;
  }

  private distinct(candidates: readonly Candidate[]): Candidate[] {
    if (candidates.length < 2) return [...candidates];
    const kept: Candidate[] = [];
    const byAtom = new Map<unknown, Candidate[]>();
    for (const candidate of candidates) {
      const { atom, vertex } = candidate.state;
      const key = typeof atom === "object" ? undefined : atom;
      const similar = byAtom.get(key) ?? [];
      vertex.machine.spend(similar.length, vertex);
      const twin = similar.find((other) => interchangeable(other.state, candidate.state));
      if (!twin) {
        similar.push(candidate);
        byAtom.set(key, similar);
        kept.push(candidate);
      } else twin.routes = mergeRoutes(twin.routes, candidate.routes);
    }
    return kept;
  }

  /** Whether an unknown could still eliminate one of the candidates that decide the value. */
  private isInDoubt(survivors: readonly Candidate[], deciding: readonly Candidate[]): boolean {
    const possible = this.work.possible ?? [];
    this.via = possible.reduce((via, { derivation }) => join(via, derivation.taint), this.via);
    let doubtful = possible.some(({ expr }) => expr.part);
    for (const candidate of survivors) {
      const { state, choices, inner } = candidate;
      if (!state.shape) doubtful ||= state.unknown && deciding.includes(candidate);
      else if (inner?.trace ?? state.trace) {
        // Only what the chosen terms have a part in can tell the candidates apart. A marker finds that.
        const marker = new Trace(false);
        const visit = (part: State, trace: Taint) => {
          if (!trace?.flatten().includes(marker)) return;
          doubtful ||= (part.unknown || part.blocked.length > 0) && deciding.includes(candidate);
          this.via = join(this.via, declassified(trace));
        };
        this.attempt(choices, (trial) => inspect(trial, "viable", undefined, { visit }), marker);
      }
    }
    return doubtful;
  }
}
