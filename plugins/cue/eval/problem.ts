import type { Position } from "../syntax/source.ts";
import type { Path } from "./data.ts";

export type ProblemCode =
  | "syntax"
  | "unresolved"
  | "conflict"
  | "not-allowed"
  | "undefined-field"
  | "required"
  | "incomplete"
  | "cycle"
  | "invalid"
  | "limit"
  | "unsupported";

export interface Problem {
  readonly code: ProblemCode;
  /** Without the path. It never quotes a sensitive value. */
  readonly message: string;
  readonly path: Path;
  /** `path`, with the keys of sensitive structs hidden. */
  readonly shownPath?: Path;
  /** Every source that has a part in it, the likeliest place of the mistake first. */
  readonly positions: readonly Position[];
  /** For `not-allowed`, `undefined-field` and `unresolved`: the name, and those that would have done. */
  readonly name?: string;
  readonly candidates?: readonly string[];
}

/** One or more mistakes in a CUE program. */
export class CueError extends Error {
  override readonly name = "CueError";
  /** That of the first problem. `unsupported` is only for what is not implemented. */
  readonly code: ProblemCode;

  constructor(readonly problems: readonly Problem[]) {
    super(problems.map(describeProblem).join("\n"));
    this.code = problems[0]?.code ?? "invalid";
  }
}

export const HIDDEN_LABEL = "(sensitive)";

export function formatPath(path: Path): string {
  const steps = path.map((step) => {
    if (typeof step === "number") return `[${step}]`;
    if (step === HIDDEN_LABEL) return `.${step}`;
    return `.${/^_?#?[\p{L}_$][\p{L}\p{Nd}_$]*$/u.test(step) ? step : JSON.stringify(step)}`;
  });
  return steps.join("").replace(/^\./, "");
}

function describeProblem({ path, shownPath = path, message }: Problem): string {
  return path.length > 0 ? `${formatPath(shownPath)}: ${message}` : message;
}
