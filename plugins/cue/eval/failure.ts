import type { Position } from "../syntax/source.ts";
import { type Atom, type Secrecy, UNKNOWN } from "./data.ts";
import type { ProblemCode } from "./problem.ts";
import type { State, Vertex } from "./vertex.ts";

interface Details {
  /** Whether more information could put it right. The default for the code `incomplete`. */
  readonly incomplete?: boolean;
  /** It says nothing of the value, only that the value was needed before it was finished. */
  readonly premature?: boolean;
  /** Made by the builtin `error`. */
  readonly custom?: boolean;
  /** It read from a template what only the host can supply. No default or guard may take that for absence. */
  readonly unsupplied?: boolean;
  readonly name?: string;
  readonly candidates?: () => string[];
}

const DISCREET: Partial<Record<ProblemCode, string>> = {
  conflict: "conflicting values",
  "undefined-field": "undefined field",
  incomplete: "incomplete value",
  cycle: "cycle",
};

/** Bottom, with its reason. */
export class Failure {
  readonly incomplete: boolean;
  readonly positions: readonly Position[];
  /** The first vertex that had it. */
  vertex: Vertex | undefined;

  constructor(
    readonly code: ProblemCode,
    readonly message: string,
    positions: readonly (Position | undefined)[],
    readonly details: Details = {},
  ) {
    this.incomplete = details.incomplete ?? code === "incomplete";
    this.positions = positions.filter((position) => position !== undefined);
  }

  /** As the failure of `vertex`, unless it came from another. A sensitive one drops all that could quote a value. */
  at(vertex: Vertex, sensitive: Secrecy | false | undefined): Failure {
    if (this.vertex) return this;
    const { incomplete, premature, custom, unsupplied } = this.details;
    const message = `${DISCREET[this.code] ?? "invalid value"} (the details are withheld: a value is sensitive)`;
    const failure = sensitive
      ? new Failure(this.code, message, this.positions, { incomplete, premature, custom, unsupplied })
      : this;
    failure.vertex = vertex;
    return failure;
  }
}

/** Why there is no value to go on with. */
export type Stop = Failure | typeof UNKNOWN;

/** The value of an expression: an atom, or the state of a struct, a list or something not concrete. */
export type Outcome = Atom | State | Stop;

export const isStop = (outcome: unknown): outcome is Stop =>
  outcome === UNKNOWN || outcome instanceof Failure;

/** The one to report: an error holds whatever the unknowns turn out to be, and a fatal one whatever is added. */
export function gravest(outcomes: readonly unknown[]): Stop | undefined {
  let found: Stop | undefined;
  for (const outcome of outcomes) {
    if (outcome instanceof Failure && !outcome.incomplete) return outcome;
    if (isStop(outcome) && !(found instanceof Failure)) found = outcome;
  }
  return found;
}

export function premature(at: Position | undefined): Failure {
  const message = "cycle: this value is needed to compute itself";
  return new Failure("cycle", message, [at], { incomplete: true, premature: true });
}
