import { readFileSync } from "node:fs";
import { expect } from "vitest";
import { launcher, Sandbox } from "../support/cli.ts";
import { Clock } from "../team/clock.ts";

const WILDCARDS: Record<string, string> = {
  "<id>": "[0-9a-f]+",
  "<txn>": "[0-9a-f]{16}",
  "<time>": String.raw`\d{4}-\d\d-\d\dT[\d:.]+Z`,
  "<place>": String.raw`\S+`,
  "<version>": String.raw`\d+\.\d+\.\d+`,
};

/**
 * Runs a transcript in an empty folder.
 *
 *     # A comment.
 *     -- main.cue --    writes the lines below it to that file
 *     $ pravo plan      runs in bash, and must print the lines below it, stdout and stderr together
 *     ...               stands for any number of lines; `WILDCARDS` stand for parts of one
 *     [exit 2]          ends the output of a command that does not exit 0
 *     $ sleep 3         moves the clock on, without waiting
 *
 * `{{name}}` is replaced everywhere by that parameter.
 */
export async function runTranscript(name: string, parameters: Record<string, string>, env = {}) {
  const sandbox = new Sandbox({}, { ...env, NODE: process.execPath, LAUNCHER: launcher });
  const clock = new Clock(sandbox);
  const text = readFileSync(new URL(name, import.meta.url), "utf8")
    .replace(/^#.*\n/gm, "")
    .replace(/\{\{(\w+)\}\}/g, (_, parameter) => parameters[parameter]);

  for (const step of text.trim().split(/^(?=\$ |-- .+ --$)/m)) {
    const [head, ...body] = step.trimEnd().split("\n");
    const seconds = /^\$ sleep (\d+)$/.exec(head)?.[1];
    if (head.startsWith("--")) {
      sandbox.write(head.slice(3, -3), `${body.join("\n")}\n`);
    } else if (seconds) {
      clock.advance(`${seconds}s`);
    } else {
      clock.tick();
      const script = `exec 2>&1; pravo() { "$NODE" "$LAUNCHER" "$@"; }; ${head.slice(2)}`;
      // Without --norc, a top-level bash whose input is a socket reads .bashrc in place of BASH_ENV.
      const { stdout, code } = await sandbox.spawn("bash", ["--norc", "-o", "pipefail", "-c", script]).done;
      const printed = code === 0 ? stdout : `${stdout}[exit ${code}]\n`;
      // The comparison only shows how they differ.
      if (!matches(body, printed)) expect(`${head}\n${printed}`).toBe([head, ...body, ""].join("\n"));
    }
  }
}

export function matches(expected: string[], printed: string) {
  const lines = expected.map((line) =>
    line === "..."
      ? String.raw`(?:(?!\[exit ).*\n)*`
      : `${line.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&").replace(/<\w+>/g, (word) => WILDCARDS[word] ?? word)}\n`,
  );
  return new RegExp(`^${lines.join("")}\n*$`).test(printed);
}
