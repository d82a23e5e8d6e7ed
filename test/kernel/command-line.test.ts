import { execFileSync, spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { Redactor } from "../../kernel/model/secrets/redactor.ts";
import { commandLine } from "../../kernel/run/command-line.ts";

const asTyped = (word: string) => word;

test("a shell reads a recorded command as the words that were typed", () => {
  const words = ["", "it's", "a b", 'web["a"]', "$HOME", "`id`", "*", "~", "a\nb", "\\", "#", "порт", "'"];
  const line = commandLine(["printf", "%s\\0", ...words], asTyped);
  expect(execFileSync("sh", ["-c", line], { encoding: "utf8" }).split("\0")).toEqual([...words, ""]);
});

test("a secret is masked whatever it would be quoted as, and a shell refuses the mask", () => {
  const redactor = new Redactor();
  for (const secret of ["it's a secret", "z$7"]) redactor.learnFromEnvironment(secret);
  const words = ["echo", "pw=it's a secret", "pin=z$7", "was it's a secret!"];
  const line = commandLine(words, (word) => redactor.typed(word));
  expect(line).toBe("echo pw=(sensitive value) pin=(sensitive value) 'was '(sensitive value)'!'");
  expect(spawnSync("sh", ["-c", line], { encoding: "utf8" }).stderr).toMatch(/syntax error/i);

  // It may be known to be a secret only after the command was recorded.
  expect(redactor.text(commandLine(words.slice(0, 2), asTyped))).toBe("echo 'pw=(sensitive value)'");
});
