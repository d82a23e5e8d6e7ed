// Puts the cause of a mistake on the command line in the first line, and what may have been meant in the last.

import { Config, Errors, type Interfaces } from "@oclif/core";
import { didYouMean, isAttributes, PravoError } from "../kernel/host.ts";
import { flagBefore, guessCommand, guessFlag, guessName } from "./guesses.ts";
import { lackingCommand } from "./habits/lacking.ts";

const NOT_FOUND = /^command .* not found\.?$/is;
const PARSERS_HINT = "\nSee more help with --help";
const NOT_A_CHOICE = /^Expected (?:--[\w-]+=)?(.*) to be one of: (.*)$/;
const TAKES_ASSIGNMENT = /^--?(var|t|tag|backend-config)$/;

const nonexistent = (flag: string) => `Nonexistent flag: ${flag}`;
const unexpected = (word: string) => `Unexpected argument: ${word}`;

/** What the errors of oclif's parser hold. It exports none of their classes. */
interface ParseError extends Error {
  readonly oclif?: { readonly exit?: number };
  readonly parse?: { readonly input?: { readonly argv: string[]; readonly flags: object } };
  readonly flags?: readonly string[];
  readonly args?: readonly unknown[];
}

/** It exits 1 like any other error: oclif's own 2 would read as drift. */
export function usageError([summary = "", ...more]: readonly string[], next?: string): PravoError {
  return new PravoError("failed", {
    summary: summary.trim(),
    detail: more.map((line) => line.trim()).join("\n"),
    next: next ?? "Add --help to see the commands and their flags.",
  });
}

/** `words` are `typed` with the command first. What is no mistake of usage is given back as it is. */
export async function rewordUsage(
  thrown: unknown,
  typed: readonly string[],
  words: readonly string[],
  opened: Config,
): Promise<unknown> {
  if (!(thrown instanceof Error)) return thrown;
  const isNotFound = thrown instanceof Errors.CLIError && NOT_FOUND.test(thrown.message);
  if (!isNotFound && !thrown.message.endsWith(PARSERS_HINT)) return thrown;
  // Only a config that is loaded anew lists the commands of installed plugins.
  const config = await Config.load(opened);
  return isNotFound ? (unknownCommand(typed, words, config) ?? thrown) : reworded(thrown, config);
}

/** A value that is mistyped or unquoted runs on: from `--var` or `=`, to the first long flag after a whole one. */
function isInValue(word: string, words: readonly string[]): boolean {
  const at = words.findLastIndex((each) => each === word || each.split(":").includes(word));
  let value: "none" | "begun" | "whole" = "none";
  for (const [i, each] of words.slice(0, at + 1).entries()) {
    if (value === "whole" && each.startsWith("--")) value = "none";
    if (i === at) break;
    if (/=./s.test(each)) value = "whole";
    else if (each.endsWith("=") || TAKES_ASSIGNMENT.test(each)) value = "begun";
  }
  return value !== "none";
}

/** For a word that has no place among `words`. A value may be a secret, so no part of one is repeated. */
function misplaced(
  word: string,
  words: readonly string[],
  say: (shown: string) => string,
  guess?: string,
  advice?: string,
) {
  // A word that resembles one of pravo's is no secret.
  if (guess !== undefined || !isInValue(word, words))
    return usageError([say(word.replace(/=.*/s, "=…"))], guess ?? advice);
  return usageError(
    [say("…"), "It follows a value and may be part of it, so it is not shown."],
    "Write NAME=VALUE as one word, in quotes if it holds a space.",
  );
}

function unknownCommand(typed: readonly string[], words: readonly string[], config: Interfaces.Config) {
  const isHelp = (word: string) => /^(-h|-?-?help)$/.test(word);
  const [first = "", ...rest] = words.slice(words.findIndex((word) => !isHelp(word)));
  if (first.startsWith("-"))
    return misplaced(first, typed, nonexistent, guessFlag(config, first, ["version", "chdir", "var"]));

  const path = [...(first.includes("=") ? [first] : first.split(":")), ...rest];
  const known = path.findIndex((_, i) => {
    const id = path.slice(0, i + 1).join(":");
    return !config.findCommand(id) && !config.findTopic(id);
  });
  if (known < 0) return undefined;
  const [topic, [stray = "", following]] = [path.slice(0, known), path.slice(known)];
  const guess = guessCommand(config, topic, stray, following);
  const notFound = (shown: string) => `command ${[...topic, shown].join(" ")} not found`;
  const command = guess === undefined ? config.findCommand(topic.join(":")) : undefined;
  const advice = command && flagBefore(stray, command.flags);
  return lackingCommand(path) ?? misplaced(stray, typed, command ? unexpected : notFound, guess, advice);
}

/** Each kind of error has the code that package.json gives it under `oclif.exitCodes`. pravo never exits with those. */
function reworded(error: ParseError, config: Interfaces.Config): PravoError {
  const codes = config.pjson.oclif.exitCodes ?? {};
  const { argv = [], flags = {} } = error.parse?.input ?? {};
  const lines = error.message.replace(PARSERS_HINT, "").split("\n");
  const [heading = "", first = "", ...rest] = lines;
  switch (error.oclif?.exit) {
    case codes.failedFlagParsing:
      return usageError([`${heading.trim()}: ${first.trim()}`, ...rest]);
    case codes.failedFlagValidation:
    case codes.violatedFlagConstraint:
      return usageError([first, ...rest]);
    case codes.requiredArgs:
      return missingArgs(heading, error.args);
    case codes.nonExistentFlag: {
      const [flag = ""] = error.flags ?? [];
      const guess = guessFlag(config, flag, Object.keys(flags));
      return misplaced(flag, argv, nonexistent, guess);
    }
    case codes.unexpectedArgs: {
      const word = String(error.args?.[0]);
      const guess = Object.hasOwn(flags, word) ? didYouMean(`--${word}`) : undefined;
      return misplaced(word, argv, unexpected, guess, flagBefore(word, flags));
    }
    default: {
      const [, value = "", choices] = NOT_A_CHOICE.exec(heading) ?? [];
      return usageError(lines, didYouMean(guessName(value, choices?.split(", ") ?? [])));
    }
  }
}

function missingArgs(heading: string, args: readonly unknown[] = []): PravoError {
  const text = (value: unknown) => (typeof value === "string" ? value : "");
  const missing = args
    .filter(isAttributes)
    .map(({ name, description }) => ({ name: text(name).toUpperCase(), about: text(description) }));
  return usageError([
    `${heading} ${missing.map(({ name }) => name).join(", ")}`,
    ...missing.flatMap(({ name, about }) => (about ? `${name}: ${about}` : [])),
  ]);
}
