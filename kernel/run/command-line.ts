import { SENSITIVE } from "../model/secrets/redactor.ts";
import { shellWord } from "../model/words.ts";

/**
 * As a shell would take it. Each word is masked before it is quoted, so that the quotes tell nothing of a secret.
 * The mask stays outside them: a shell then refuses the line, and does not pass the mask on as a password.
 */
export function commandLine(words: readonly string[], masked: (word: string) => string): string {
  const quoted = (word: string) =>
    word
      .split(SENSITIVE)
      .map((piece) => piece && shellWord(piece))
      .join(SENSITIVE);
  return words.map((word) => quoted(masked(word)) || "''").join(" ");
}
