// Turns Terraform's spellings of flags into pravo's, before oclif parses them.

import { PravoError } from "../../kernel/host.ts";
import { lackingFlag } from "./lacking.ts";

export type Flags = Readonly<
  Record<string, { readonly type: string; readonly char?: string; readonly multiple?: boolean }>
>;

interface Given {
  /** Absent for a word that is left for oclif to judge. */
  readonly name?: string;
  readonly words: readonly string[];
  /** In Terraform's spelling, a later flag of the same name takes its place. */
  readonly yields?: boolean;
}

/** They change how Terraform prints or asks, or steps that pravo does not take. */
const IDLE_SWITCHES = new Set([
  ...["input", "compact-warnings", "consolidate-warnings", "consolidate-errors", "concise"],
  ...["no-tests", "ignore-remote-version"],
]);
const IDLE_OPTIONS = new Set(["deprecation", "lock-timeout", "parallelism"]);

/** oclif takes a value such as "-target was wrong" for the flag -t. No word of a command line can hold this. */
const SHIELD = "\0";

/** A flag's value as it was typed. */
export function unshielded<T>(value: T): T {
  if (Array.isArray(value)) return value.map(unshielded) as T;
  return typeof value === "string" && value.startsWith(SHIELD) ? (value.slice(1) as T) : value;
}

/** `words` follow the command's name, and `flags` are all that the command has. */
export function respelt(words: readonly string[], flags: Flags): string[] {
  const rest = [...words];
  const given: Given[] = [];
  for (let word = rest.shift(); word !== undefined; word = rest.shift()) {
    if (word === "--") given.push({ words: [word, ...rest.splice(0)] });
    else given.push(next(word, rest, flags));
  }
  return given.flatMap(({ name, words: spelt, yields }, i) =>
    yields && given.some((later, j) => j > i && later.name === name) ? [] : spelt,
  );
}

/** Takes the flag's value from `rest`, if it stands there. */
function next(word: string, rest: string[], flags: Flags): Given {
  const [, dashes, name = "", value] = /^(--?)([A-Za-z][\w-]*)(?:=(.*))?$/s.exec(word) ?? [];
  const long = name.length === 1 ? Object.keys(flags).find((each) => flags[each]?.char === name) : name;
  const flag = long !== undefined && Object.hasOwn(flags, long) ? flags[long] : undefined;
  if (dashes === "-" && name.length > 1) return terraformFlag(name, value, rest, flags) ?? { words: [word] };
  // Two dashes ask for pravo's JSON, not for Terraform's.
  if (!flag)
    return (dashes && name !== "json" && terraformFlag(name, value, rest, flags)) || { words: [word] };

  // A second flag where a value is due is a slip, which oclif reports.
  const typed =
    flag.type === "option" ? (value ?? (rest[0]?.startsWith("--") ? undefined : rest.shift())) : undefined;
  return { name: long, words: typed === undefined ? [word] : option(long, typed) };
}

function terraformFlag(
  name: string,
  value: string | undefined,
  rest: string[],
  flags: Flags,
): Given | undefined {
  const has = (wanted: string) => Object.hasOwn(flags, wanted);
  const isOn = () => isTrue(name, value);
  const own = (long: string, words: readonly string[]) => ({
    name: long,
    words,
    yields: !flags[long]?.multiple,
  });
  const nothing = { words: [] };

  if (name === "json" && has("terraform-json")) return own(name, isOn() ? ["--terraform-json"] : []);
  if (name === "refresh" && has(name)) return own(name, option(name, isOn() ? "all" : "false"));
  if (name === "backend" && has("no-state")) return own(name, isOn() ? [] : ["--no-state"]);
  if (name === "lockfile" && has("frozen") && (value ?? rest.shift()) === "readonly")
    return own(name, ["--frozen"]);
  if (name !== "json" && has(name)) {
    if (flags[name]?.type === "boolean") return own(name, isOn() ? [`--${name}`] : []);
    return own(name, option(name, value ?? rest.shift()));
  }

  if (IDLE_SWITCHES.has(name)) return nothing;
  if (IDLE_OPTIONS.has(name)) {
    if (value === undefined) rest.shift();
    return nothing;
  }
  // A command that claims nothing has no lock to do without.
  if (name === "lock" && (isOn() || !has("lock-timeout"))) return nothing;
  if (name === "get" && isOn()) return nothing;
  const error = lackingFlag(name, ["lock", "get"].includes(name) ? `-${name}=false` : `-${name}`);
  if (error) throw error;
  return undefined;
}

function option(name: string | undefined, value: string | undefined): string[] {
  return value === undefined ? [`--${name}`] : [`--${name}`, value.startsWith("-") ? SHIELD + value : value];
}

/** Terraform's flags take Go's spellings of true and false. */
function isTrue(name: string, value = "true"): boolean {
  if (/^(1|t|true)$/i.test(value)) return true;
  if (/^(0|f|false)$/i.test(value)) return false;
  throw new PravoError("failed", {
    summary: `-${name} takes true or false`,
    next: `Write -${name} or -${name}=false.`,
  });
}
