/** The `Value` that builtins are given. */
import type { Position } from "../syntax/source.ts";
import { BuiltinError, type Result, type Value } from "./builtin.ts";
import { isClosed, namesIn } from "./closedness.ts";
import { type Atom, type Data, UNKNOWN } from "./data.ts";
import { describe } from "./describe.ts";
import { sameState } from "./equality.ts";
import { valueOf } from "./evaluate.ts";
import { exportData } from "./export.ts";
import { type Expr, pointTo } from "./expr.ts";
import { isStop, type Stop } from "./failure.ts";
import { type Kind, kindOf } from "./kinds.ts";
import { resolve } from "./lookup.ts";
import { partsOf } from "./order.ts";
import { type Demand, incomplete, inspect } from "./validate.ts";
import { type Env, State, type Vertex } from "./vertex.ts";

/** Carries what stopped a builtin out of it. */
export class Halt extends Error {
  constructor(readonly stop: Stop) {
    super();
  }
}

function unless<T>(outcome: T | Stop): T {
  if (isStop(outcome)) throw new Halt(outcome);
  return outcome;
}

export const isValue = (value: unknown): value is Value => value instanceof Handle;

export function handleOf(value: Value): Handle {
  if (value instanceof Handle) return value;
  throw new TypeError("a builtin made a Value of its own");
}

export class Handle implements Value {
  constructor(
    readonly vertex: Vertex,
    private readonly env: Env,
    /**
     * How it is unified. `final`: as the data that it is, as befits a value under validation. `closed`: as a
     * definition. `derived`: as the expressions that it was made from, so that a cycle through them is seen.
     */
    private readonly nature?: "final" | "closed" | "derived",
  ) {}

  expr(at?: Position): Expr {
    const { vertex, nature } = this;
    if (nature === "final") return { op: "settled", at, state: resolve(vertex, this.env) };
    if (nature === "derived") return { op: "and", at, terms: vertex.conjuncts.map(({ expr }) => expr) };
    return pointTo(vertex, at, nature === "closed");
  }

  /** A new value from expressions that refer to nothing by name. */
  derive(...exprs: Expr[]): Handle {
    return new Handle(this.env.temporary(exprs), this.env, "derived");
  }

  private part(arc: Vertex): Handle {
    return new Handle(arc, this.env, this.nature === "final" ? "final" : undefined);
  }

  /** After defaults. It need not be concrete. */
  current(): Atom | State {
    return unless(valueOf(this.vertex, this.env));
  }

  kind(): Kind {
    const value = this.current();
    if (!(value instanceof State)) return kindOf(value);
    return value.isList ? "list" : value.isStruct ? "struct" : unless<Kind>(incomplete(value));
  }

  atom(): Atom {
    const value = this.current();
    if (!(value instanceof State)) return value;
    throw new BuiltinError(`cannot use a ${this.kind()} here`);
  }

  data(): Data {
    return unless(exportData(resolve(this.vertex, this.env)));
  }

  elements(): Handle[] {
    return partsOf(this.composite("list")).map((arc) => this.part(arc));
  }

  fields(): Map<string, Handle> {
    const arcs = partsOf(this.composite("struct"));
    return new Map(arcs.map((arc) => [arc.label as string, this.part(arc)]));
  }

  size(kind: "list" | "struct"): number {
    return partsOf(this.composite(kind)).length;
  }

  isList(): boolean {
    const value = this.current();
    return value instanceof State && value.isList;
  }

  isOpen(): boolean {
    const value = this.current();
    if (this.nature !== "final") return false;
    return (
      value instanceof State && (value.isList ? !value.shape?.fixed : !isClosed(value) || hasPatterns(value))
    );
  }

  countUndefined(): number {
    const state = this.composite("struct");
    return namesIn(state.shape?.literals ?? []).length - partsOf(state).length;
  }

  unify(other: Result): Handle {
    return this.derive(this.expr(), { op: "data", at: undefined, value: other });
  }

  problem({ concrete = false } = {}): BuiltinError | undefined {
    return this.check(concrete ? "concrete" : "complete");
  }

  check(demand: Demand): BuiltinError | undefined {
    const { failures, unknown } = inspect(this.vertex, demand, this.env);
    const [failure] = failures;
    if (failure?.details.premature) throw new Halt(failure);
    if (failure) return new BuiltinError(failure.message, failure.incomplete ? "incomplete" : "invalid");
    if (unknown) throw new Halt(UNKNOWN);
    return undefined;
  }

  equals(other: Value): boolean {
    const [a, b] = [this, handleOf(other)].map((each) => {
      if (each.current() instanceof State) each.check("sound");
      return resolve(each.vertex, each.env);
    });
    return a !== undefined && b !== undefined && sameState(a, b, true);
  }

  private composite(kind: "list" | "struct"): State {
    const value = this.current();
    if (this.kind() !== kind || !(value instanceof State))
      throw new BuiltinError(`${describe(value)} is not a ${kind}`);
    if (value.blocked.length > 0) throw new Halt(UNKNOWN);
    return value;
  }
}

const hasPatterns = ({ shape }: State): boolean =>
  shape?.literals.some(
    ({ expr }) => expr.op === "struct" && expr.computed.some(({ op }) => op === "pattern"),
  ) === true;
