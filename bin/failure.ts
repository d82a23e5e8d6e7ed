import { formatPath, oneLine, type Failure, type PravoError } from "../kernel/host.ts";
import type { Line, Screen } from "./terminal/screen.ts";

export const EXIT_CODES: Record<Failure, number> = {
  failed: 1,
  stale: 3,
  claimed: 4,
  refused: 5,
  "invalid-spec": 6,
  "bad-state": 7,
};

/** What a command has to add to the error that stopped it. */
export interface Epilogue {
  /** Given under --json: the fields that stand beside the errors. */
  readonly document?: object;
  /** Printed after the errors, where they cannot push it out of sight. */
  readonly closing?: { readonly screen: Screen; readonly lines: readonly Line[] };
}

/** Carries what a command threw to the launcher. */
export class CommandFailure extends Error {
  constructor(
    readonly thrown: unknown,
    readonly epilogue: Epilogue,
  ) {
    super("the command failed");
  }
}

/** Fields may be added, and never changed or removed. */
export function failureDocument({ failure, diagnostics }: PravoError) {
  return {
    failure,
    exit_code: EXIT_CODES[failure],
    denials: failure === "refused" ? diagnostics.map(oneLine) : [],
    errors: diagnostics.map(({ address, path, summary, detail, at = [], next }) => ({
      addr: address ?? null,
      path: path?.length ? formatPath(path) : null,
      summary,
      detail: detail?.trim() ? detail : null,
      at: at.map(({ file, line, column }) => ({ file, line, column })),
      next: next ?? null,
    })),
  };
}
