import { spawn, type ChildProcessByStdio } from "node:child_process";
import { closeSync, openSync, readFileSync } from "node:fs";
import type { Readable } from "node:stream";
import { isatty } from "node:tty";

/**
 * The shell forks a watchdog and then becomes the provider. The watchdog reads a pipe whose other end only
 * pravo holds, so it wakes however pravo ends, and kills the provider with all that the provider started.
 *
 * The provider may share pravo's group. So it passes over the terminal's signals from its very start, and its
 * descendants are found one by one, each stopped first so that it starts no more.
 */
const UNDER_WATCHDOG = `trap '' INT HUP
end() {
  kill -STOP "$1" || return
  for child in $(command -p cat /proc/"$1"/task/*/children || command -p pgrep -P "$1"); do end "$child"; done
  kill -KILL "$1"
}
(
  trap '' TERM
  (read _ <&3; end $$; command -p rm -rf "$PLUGIN_UNIX_SOCKET_DIR"; kill -KILL -$$) &
) </dev/null >/dev/null 2>&1
exec "$0" 3<&-`;

export type Watched = ChildProcessByStdio<null, Readable, Readable>;

/** Starts a provider that cannot outlive this process. */
export function spawnWatched(executable: string, cwd: string, env: NodeJS.ProcessEnv): Watched {
  const terminal = isInBackground() ? undefined : attempt(() => openSync("/dev/tty", "r+"));
  try {
    const child = spawn("/bin/sh", ["-c", UNDER_WATCHDOG, executable], {
      cwd,
      env,
      // A credential helper can ask at the terminal only from pravo's own group. With nobody to ask, a group
      // apart is safer: there, no signal meant for pravo ends a provider in the middle of a call.
      detached: terminal === undefined,
      stdio: [isatty(0) ? (terminal ?? "ignore") : "ignore", "pipe", "pipe", "pipe"],
    }) as Watched;
    // At once, before another process can come by its id.
    return child.on("exit", () => wakeWatchdog(child));
  } finally {
    if (terminal !== undefined) closeSync(terminal);
  }
}

export function wakeWatchdog(child: Watched): void {
  child.stdio[3]?.destroy();
}

/** Only Linux tells. Elsewhere a process that has a terminal is taken to be in its foreground. */
function isInBackground(): boolean {
  const status = attempt(() => readFileSync("/proc/self/stat", "utf8")) ?? "";
  const [, , group, , , foreground] = status.slice(status.lastIndexOf(")") + 2).split(" ");
  return group !== foreground;
}

function attempt<T>(act: () => T): T | undefined {
  try {
    return act();
  } catch {
    return undefined;
  }
}
