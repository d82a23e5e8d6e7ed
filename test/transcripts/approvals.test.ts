import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "vitest";
import { Sandbox } from "../support/cli.ts";
import { describeWith, projectRoot } from "../support/tools.ts";
import { useMinio } from "../team/bucket.ts";
import { runTranscript } from "./transcript.ts";

const page = readFileSync(join(projectRoot, "docs/approvals.md"), "utf8");
const blocks = [...page.matchAll(/^(?:`(\S+)`:\n\n)?```(\w+)\n([^]*?)^```$/gm)];

/** Runs the page's files and commands as they stand, but for its `state` line. */
function walkThrough(settings: string, env: object, { before = "", after = "" } = {}) {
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

describeWith(["minio"], "the walk-through of docs/approvals.md", () => {
  const minio = useMinio();

  test("passes on MinIO", async () => {
    const { state, env } = await minio.bucket();
    await walkThrough(`state: ${JSON.stringify(state)}`, env);
  });

  test("passes with the second crypto plugin", async () => {
    const { state, env } = await minio.bucket();
    await walkThrough(
      `state: ${JSON.stringify(state)}, crypto: "p256"`,
      { ...env, PLUGIN: join(projectRoot, "examples/plugins/p256") },
      {
        before: '$ pravo plugins link "$PLUGIN" &> /dev/null',
        after: "$ as carol seal status | grep -o -m 1 p256\np256",
      },
    );
  });
});
