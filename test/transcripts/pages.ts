import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Sandbox } from "../support/cli.ts";
import { projectRoot } from "../support/tools.ts";
import { runTranscript } from "./transcript.ts";

/** Runs the files and commands of these pages as they stand, in one folder, but for their `state` line. */
export function walkThrough(
  pages: string[],
  settings: string,
  env: object,
  { before = "", after = "" } = {},
) {
  const text = pages.map((page) => readFileSync(join(projectRoot, "docs", page), "utf8")).join("\n");
  const blocks = [...text.matchAll(/^(?:`(\S+)`:\n\n)?```(\w+)\n([^]*?)^```$/gm)];
  const steps = blocks.map(([, file, language, text]) => {
    if (file) return `-- ${file} --\n${text.replace(/^\tstate: .*$/m, () => settings)}`;
    return language === "console" ? text : "";
  });
  const scratch = new Sandbox({
    "shell.sh": blocks.find(([, , language]) => language === "sh")?.[3] ?? "",
    "steps.txt": [before, ...steps, after].join("\n"),
  });
  return runTranscript(scratch.path("steps.txt"), {}, { ...env, BASH_ENV: scratch.path("shell.sh") });
}
