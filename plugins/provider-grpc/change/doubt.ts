import type { Diagnostic } from "../../../kernel/index.ts";

/** The protocol has one kind of error, so only its words tell a refusal from an answer that never came. */
const UNANSWERED = [
  // The provider stopped waiting.
  /context (canceled|deadline exceeded)|request ?cancell?ed/i,
  /timed out|i\/o timeout|timeout (exceeded|while waiting|awaiting)/i,
  // A program that it ran was ended, as by Ctrl-C.
  /signal: (interrupt|hangup|terminated|killed)/,
  // Its connection broke.
  /connection (reset|lost|broken)|broken pipe|closed network connection|server closed|sent GOAWAY/i,
  /(unexpected|:) EOF\b|stream error: stream ID/,
  // That happened to a gateway in between.
  /bad gateway|gateway time-?out|(status ?(code)?|error|http|response)[ :=]+50[24]\b/i,
  // The plugin framework's words for a create that succeeded and gave no object.
  /may have been successfully created/,
];

/** Whether the remote system may have made the change in spite of this error. */
export function leavesDoubt({ summary, detail = "" }: Diagnostic): boolean {
  return UNANSWERED.some((words) => words.test(`${summary}\n${detail}`));
}
