import {
  formatPath,
  interruption,
  messageOf,
  PravoError,
  type Diagnostic,
  type Workspace,
} from "../../../kernel/host.ts";
import type { Notice } from "../documents.ts";

/** Gives places without their source lines, in which a spec may spell out a secret. */
export function noticeOf({ address, path = [], summary, detail, at = [], next }: Diagnostic): Notice {
  const subject = [address, formatPath(path)].filter(Boolean).join(".");
  const places = at.map(({ file, line, column }) => `at ${file}:${line}:${column}`);
  return {
    summary: subject ? `${subject}: ${summary}` : summary,
    detail: [detail, ...places].filter(Boolean).join("\n") || undefined,
    next,
  };
}

/** The kernel has masked whatever a job throws. An error from inside one needs that job's `workspace`. */
export function noticesOf(error: unknown, workspace?: Workspace): Notice[] {
  const diagnostics =
    error instanceof PravoError
      ? error.diagnostics
      : [{ summary: "pravo met an error that it does not expect", detail: messageOf(error) }];
  return diagnostics.map((diagnostic) => noticeOf(workspace?.run.forUser(diagnostic) ?? diagnostic));
}

/** The error that stands for a Ctrl-C. A page tells of that in its own words. */
export const isInterruption = (summary: string) => summary === interruption().message;
