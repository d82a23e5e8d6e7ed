// Which variables a provider's schemas may depend on. A required setting turns optional once a variable
// supplies it, and a switch may bring other types.

import { createReadStream } from "node:fs";

/** Those of pravo, npm, shells and terminals, which come and go and mean nothing to a provider. */
const INCIDENTAL = /^(PRAVO_|npm_|LC_|TERM|TMUX|(_|SHLVL|OLDPWD|COLUMNS|LINES|(NO|FORCE)_COLOR)$)/;
const SWITCH = /^(true|false|t|f|yes|no|on|off|0|1)$/i;

/** Every provider reads this. A program that does not name it is packed, or runs another. */
const READ_BY_ALL = "TF_PLUGIN_MAGIC_COOKIE";
/** For more names than this, searching a program takes longer than asking it. */
const MOST_SOUGHT = 6;

/** Each name, with its value if that is a switch. Tokens and job numbers differ in every run. */
export type Outline = readonly string[];

export function outlineOf(env: NodeJS.ProcessEnv): Outline {
  return Object.entries(env).flatMap(([name, value]) =>
    !value || INCIDENTAL.test(name) ? [] : [SWITCH.test(value) ? `${name}=${value}` : name],
  );
}

export function namesThatDiffer(a: Outline, b: Outline): string[] {
  const [inA, inB] = [new Set(a), new Set(b)];
  const entries = [...a.filter((entry) => !inB.has(entry)), ...b.filter((entry) => !inA.has(entry))];
  return [...new Set(entries.map((entry) => entry.replace(/=.*/, "")))];
}

/** False only if the program of this provider type shows no sign of reading any of `names`. */
export async function mayRead(program: string, type: string, names: readonly string[]): Promise<boolean> {
  // A program may put these together from parts.
  const prefixes = ["TF_", type.toUpperCase().replace(/-.*/, "")];
  if (names.length > MOST_SOUGHT || names.some((name) => prefixes.some((prefix) => name.startsWith(prefix))))
    return true;

  const overlap = Math.max(...[READ_BY_ALL, ...names].map((name) => Buffer.byteLength(name)));
  let isLegible = false;
  let window = Buffer.alloc(0);
  for await (const chunk of createReadStream(program, { highWaterMark: 1 << 20 }) as AsyncIterable<Buffer>) {
    window = Buffer.concat([window.subarray(-overlap), chunk]);
    if (names.some((name) => window.includes(name))) return true;
    isLegible ||= window.includes(READ_BY_ALL);
  }
  return !isLegible;
}
