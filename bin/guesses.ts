// What a mistyped command or flag may have meant. A guess is shown, and never run.

import { existsSync } from "node:fs";
import type { Interfaces } from "@oclif/core";
import { didYouMean, likeliest, listSome } from "../kernel/host.ts";

/** Other tools' words for what pravo has. */
const SYNONYMS = new Map([
  ["ls", ["list"]],
  ["rm", ["remove", "uninstall"]],
  ["remove", ["rm", "uninstall"]],
  ["delete", ["rm", "remove", "uninstall", "destroy"]],
  ["completion", ["autocomplete"]],
  ["y", ["auto-approve"]],
  ["yes", ["auto-approve"]],
  ["force", ["auto-approve"]],
]);

function synonymOf(typed: string, names: readonly string[]): string | undefined {
  return SYNONYMS.get(typed)?.find((name) => names.includes(name));
}

/** The name that `typed` is another word for, a slip for, or a part of. */
export function guessName(typed: string, names: readonly string[]): string | undefined {
  const word = typed.toLowerCase();
  const isPart = (name: string) => word.length > 2 && `-${name}`.includes(`-${word}`);
  return synonymOf(word, names) ?? likeliest(word, names) ?? names.find(isPart);
}

/** The commands and topics that help lists, each as its words. */
function listed({ commands, topics }: Interfaces.Config): string[][] {
  const ids = [
    ...commands.filter(({ hidden }) => !hidden).map(({ id }) => id),
    ...topics.filter(({ hidden }) => !hidden).map(({ name }) => name),
  ];
  return [...new Set(ids)].sort().map((id) => id.split(":"));
}

/** `stray` is the first word that names nothing in `topic`, and `following` is the word after it. */
export function guessCommand(
  config: Interfaces.Config,
  topic: readonly string[],
  stray: string,
  following = "",
): string | undefined {
  if (Object.hasOwn(config.findCommand(topic.join(":"))?.flags ?? {}, stray)) return didYouMean(`--${stray}`);

  const all = listed(config);
  const last = (words: readonly string[]) => words.at(-1) ?? "";
  const inTopic = all.filter((words) => words.slice(0, -1).join() === topic.join()).map(last);
  const elsewhere = all.filter((words) => words.length > 1 === (topic.length === 0));
  const outside = (name?: string) => elsewhere.filter((words) => last(words) === name);
  const inside = (name?: string) => {
    if (name === undefined) return [];
    const longer = [...topic, name, following];
    return [config.findCommand(longer.join(":")) ? longer : [...topic, name]];
  };

  const meant = [
    inside(synonymOf(stray, inTopic)),
    outside(stray),
    inside(guessName(stray, inTopic)),
    outside(guessName(stray, elsewhere.map(last))),
  ].find((commands) => commands.length > 0);
  return didYouMean(meant?.map((words) => `"pravo ${words.join(" ")}"`).join(" or "));
}

/** `own` are the flags that would have been taken in its place. */
export function guessFlag(
  config: Interfaces.Config,
  typed: string,
  own: readonly string[],
): string | undefined {
  const name = typed.replace(/^-+|=.*/gs, "");
  const takers = config.commands.filter(({ flags }) => Object.hasOwn(flags, name));
  const names = takers.map(({ id }) => id.replaceAll(":", " ")).sort();
  // A flag of another command is spelt as it was meant: --replan is no slip for --replace.
  if (names.length > 0) return `It goes after one of these commands: ${listSome(names)}.`;
  const meant = guessName(name, [...own, "help"]);
  return didYouMean(meant && `--${meant}`);
}

/** The flag that may be missing before `word`, in a command that takes no such argument. */
export function flagBefore(word: string, flags: object): string | undefined {
  if (word.includes("=")) return "To set a variable, put --var before it, or -t for a tag.";
  if (existsSync(`${word}/`)) return "To use the root in that folder, put -C before it.";
  if ("expression" in flags) return "Put -e before an expression.";
  return "target" in flags ? "To cover one resource, put --target before its address." : undefined;
}
