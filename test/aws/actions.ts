import { chmodSync } from "node:fs";
import { delimiter } from "node:path";
import { parse } from "yaml";
import { launcher, Sandbox } from "../support/cli.ts";

/** The two calls that the workflows make to GitHub. */
const GH = `#!/bin/sh
case "$1 $2" in
  "pr comment") cat "$5" >> "$RUNNER_TEMP/comment" ;;
  "api repos/acme/infra/commits/$GITHUB_SHA/pulls") git log -1 --format=%s | sed 's/^Merge #//' ;;
  *) exit 64 ;;
esac
`;

export interface Trigger {
  readonly workflow: string;
  readonly repository: string;
  readonly ref: string;
  /** The value of each expression, such as `matrix.root`. */
  readonly context: Record<string, string>;
  readonly env: NodeJS.ProcessEnv;
}

/** Runs the `run` steps of a workflow's one job, in a fresh clone on a machine that has seen no state. */
export async function playJob({ workflow, repository, ref, context, env }: Trigger) {
  const runner = new Sandbox({
    "bin/pravo": `#!/bin/sh\nexec "${process.execPath}" "${launcher}" "$@"\n`,
    "bin/gh": GH,
    comment: "",
    summary: "",
    env: "",
  });
  for (const tool of ["bin/pravo", "bin/gh"]) chmodSync(runner.path(tool), 0o755);
  const shell = (script: string, ...args: string[]) =>
    runner.spawn("bash", ["--noprofile", "--norc", "-eo", "pipefail", "-c", script, "bash", ...args]).done;

  Object.assign(runner.env, env);
  const clone = await shell('git clone -q -b "$2" "$1" work; git -C work rev-parse HEAD', repository, ref);
  if (clone.code !== 0) throw new Error(clone.all);
  Object.assign(runner.env, {
    PATH: runner.path("bin") + delimiter + runner.env.PATH,
    PRAVO_CONFIG_DIR: runner.path("config"),
    RUNNER_TEMP: runner.dir,
    GITHUB_ENV: runner.path("env"),
    GITHUB_STEP_SUMMARY: runner.path("summary"),
    GITHUB_REPOSITORY: "acme/infra",
    GITHUB_SHA: clone.stdout.trim(),
  });

  const expand = (variables: Record<string, string> = {}) =>
    Object.entries(variables).map(([name, text]) => {
      const value = text.replace(/\$\{\{ (.*?) \}\}/g, (_, expression) => {
        if (!(expression in context)) throw new Error(`No value for ${expression}`);
        return context[expression];
      });
      return `${name}=${value}`;
    });

  const job = parse(runner.read(`work/.github/workflows/${workflow}.yml`)).jobs[workflow];
  if (!job.strategy.matrix.root.includes(context["matrix.root"]))
    throw new Error("No such job in the matrix");
  let code: number | null = 0;
  let log = "";
  for (const step of job.steps) {
    if (!step.run || (code !== 0 && step.if !== "${{ !cancelled() }}")) continue;
    const variables = [
      ...expand(job.env),
      ...runner.read("env").split("\n").filter(Boolean),
      ...expand(step.env),
    ];
    const outcome = await shell(`cd work; export "$@"; set --\n${step.run}`, ...variables);
    code ||= outcome.code;
    log += outcome.all;
  }
  return { code, log, comment: runner.read("comment"), summary: runner.read("summary") };
}
