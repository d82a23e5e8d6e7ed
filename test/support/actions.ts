import { chmodSync, cpSync, existsSync, mkdirSync } from "node:fs";
import { delimiter, join } from "node:path";
import { parse } from "yaml";
import { launcher, Sandbox } from "./cli.ts";

/** The calls that the workflows make to GitHub. Caches are listed newest first. */
const GH = `#!/bin/sh
case "$1 $2" in
  "pr comment") cat "$5" >> "$RUNNER_TEMP/comment" ;;
  "api repos/acme/infra/commits/$GITHUB_SHA/pulls") git log -1 --format=%s | sed 's/^Merge #//' ;;
  "cache list") ls -t "$CACHES/\${6#refs/heads/}" | tr '~' / | jq -Rn --arg key "$4" '[inputs | select(startswith($key)) | {key: .}]' ;;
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
  /** The folder that stands for GitHub's caches. It has one for each branch, with one for each key. */
  readonly caches: string;
  /** Comes before the job's last step. */
  readonly beforeLast?: () => Promise<unknown>;
}

/** Runs a workflow's one job in a fresh clone: its `run` steps, its caches, and its own actions except the set-up. */
export async function playJob({ workflow, repository, ref, context, env, caches, beforeLast }: Trigger) {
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
  mkdirSync(join(caches, "main"), { recursive: true });
  Object.assign(runner.env, {
    PATH: runner.path("bin") + delimiter + runner.env.PATH,
    PRAVO_CONFIG_DIR: runner.path("config"),
    CACHES: caches,
    RUNNER_TEMP: runner.dir,
    GITHUB_ENV: runner.path("env"),
    GITHUB_OUTPUT: runner.path("output"),
    GITHUB_STEP_SUMMARY: runner.path("summary"),
    GITHUB_REPOSITORY: "acme/infra",
    GITHUB_SHA: clone.stdout.trim(),
  });

  const job = parse(runner.read(`work/.github/workflows/${workflow}.yml`)).jobs[workflow];
  if (!job.strategy.matrix.root.includes(context["matrix.root"]))
    throw new Error("No such job in the matrix");

  const values = { ...context, "runner.temp": runner.dir, "always()": "true", "!cancelled()": "true" };
  const expand = (text: string) =>
    text.replace(/\$\{\{ (.*?) \}\}/g, (_, expression) => {
      if (!(expression in values)) throw new Error(`No value for ${expression}`);
      return values[expression];
    });
  const assignments = (variables: Record<string, string> = {}) =>
    Object.entries(variables).map(([name, text]) => `${name}=${expand(text)}`);
  const cacheAt = (branch: string, key: string) => join(caches, branch, expand(key).replaceAll("/", "~"));

  let log = "";
  async function play(step): Promise<number | null> {
    const { uses = "", with: inputs } = step;
    if (uses.startsWith("actions/cache/restore@")) {
      const found = [ref, "main"].map((branch) => cacheAt(branch, inputs.key)).find(existsSync);
      if (!found) return inputs["fail-on-cache-miss"] ? 1 : 0;
      cpSync(found, expand(inputs.path), { recursive: true });
    } else if (uses.startsWith("actions/cache/save@")) {
      const place = cacheAt(ref, inputs.key);
      if (!existsSync(place)) cpSync(expand(inputs.path), place, { recursive: true });
    } else if (uses.startsWith("./") && !uses.endsWith("/setup")) {
      for (const [name, text] of Object.entries<string>(inputs)) values[`inputs.${name}`] = expand(text);
      return playAll(parse(runner.read(`work/${uses}/action.yml`)).runs.steps);
    }
    if (!step.run) return 0;

    runner.write("output", "");
    const shared = runner.read("env").split("\n").filter(Boolean);
    const variables = [...assignments(job.env), ...shared, ...assignments(step.env)];
    const outcome = await shell(`cd work; export "$@"; set --\n${step.run}`, ...variables);
    values[`steps.${step.id}.outputs.key`] = /^key=(.*)/m.exec(runner.read("output"))?.[1] ?? "";
    log += outcome.all;
    return outcome.code;
  }

  async function playAll(steps): Promise<number | null> {
    let code: number | null = 0;
    for (const step of steps) {
      if (step === job.steps.at(-1)) await beforeLast?.();
      const outlivesFailure = /always\(|cancelled\(/.test(step.if ?? "");
      if ((code !== 0 && !outlivesFailure) || !expand(step.if ?? "true")) continue;
      const own = await play(step);
      code ||= own;
    }
    return code;
  }

  const code = await playAll(job.steps);
  return { code, log, comment: runner.read("comment"), summary: runner.read("summary") };
}
