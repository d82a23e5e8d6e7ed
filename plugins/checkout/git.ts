export type Env = Readonly<Record<string, string | undefined>>;

/** Git only reads here: it fetches nothing that a partial clone lacks, runs no hook and takes no lock. */
const QUIET = ["--no-optional-locks", "-c", "protocol.allow=never", "-c", "core.hooksPath=/dev/null"];
const OFFLINE = { GIT_NO_LAZY_FETCH: "1", GIT_LFS_SKIP_SMUDGE: "1", GIT_TERMINAL_PROMPT: "0" };

/** What git printed. Undefined if it failed, or is not installed. */
export async function git(
  cwd: string,
  env: Env,
  args: readonly string[],
  input = "",
): Promise<string | undefined> {
  const { execFile } = await import("node:child_process");
  const options = { cwd, env: { ...env, ...OFFLINE }, maxBuffer: Infinity };
  return new Promise((resolve) => {
    execFile("git", [...QUIET, ...args], options, (error, stdout) => resolve(error ? undefined : stdout))
      .stdin?.on("error", () => undefined)
      .end(input);
  });
}
