import { FormatError, PravoError, type CryptoSuite, type Member } from "../../kernel/index.ts";
import { joinKeys, suiteOf, type Identity } from "./identity/index.ts";
import type { SuiteChange } from "./link.ts";
import { Suite } from "./suite.ts";

const WORD = /^[a-z0-9-]+:[\w-]+\.[\w-]+(\+[a-z0-9-]+:[\w-]+\.[\w-]+)*$/;

/** It names no state, so one word serves in all of its owner's. */
const statementOf = (keys: readonly string[]) => ({
  purpose: "one identity",
  lineage: "",
  message: joinKeys(keys),
});

/** One identity's keys as `KEY.SIGNATURE+KEY.SIGNATURE`. Each key signs them all, so whoever knows one can trust the rest. */
export class SignedKeys {
  readonly keys: readonly string[];
  readonly #signatures: readonly string[];

  private constructor(readonly word: string) {
    const parts = word.split("+").map((part) => part.split("."));
    this.keys = parts.map(([key = ""]) => key);
    this.#signatures = parts.map(([, signature = ""]) => signature);
  }

  static sign(suites: readonly Suite[]): SignedKeys {
    const statement = statementOf(suites.map(({ me }) => me));
    return new SignedKeys(joinKeys(suites.map((suite) => `${suite.me}.${suite.sign(statement)}`)));
  }

  static async of(identity: Identity, installed: readonly CryptoSuite[]): Promise<SignedKeys> {
    const suites = installed.map(async (suite) => {
      const crypto = await suite.load();
      return new Suite(suite.name, crypto, await identity.keyPair(suite.name, crypto));
    });
    return SignedKeys.sign(await Promise.all(suites));
  }

  static parse(word: string): SignedKeys | undefined {
    return WORD.test(word) ? new SignedKeys(word) : undefined;
  }

  /** An error never quotes the word, which may be a secret by mistake. */
  static require(word: string, place: string): SignedKeys {
    const parsed = SignedKeys.parse(word.trim());
    if (parsed) return parsed;
    throw new PravoError("failed", {
      summary: `${place} is not a member's signed keys`,
      next: 'Give the one word that "pravo id show --signed" prints for its owner.',
    });
  }

  keyIn(suite: string): string | undefined {
    return this.keys.find((key) => suiteOf(key) === suite);
  }

  isSignedIn(suite: Suite): boolean {
    const key = this.keyIn(suite.name) ?? "";
    return suite.verify(key, statementOf(this.keys), this.#signatures[this.keys.indexOf(key)] ?? "");
  }
}

/** For each member's present key, the next. A signature in a suite that is not installed goes unchecked. */
export function successorsIn(
  { name, members: words }: SuiteChange,
  members: readonly Member[],
  from: string,
  checkers: readonly Suite[],
): Map<string, string> {
  const successors = new Map(
    members.map(({ key, name: owner }) => {
      const signed = SignedKeys.parse(words[key] ?? "");
      const next = signed?.keyIn(name);
      if (!next || signed?.keyIn(from) !== key || !checkers.every((suite) => signed.isSignedIn(suite)))
        throw new FormatError(`gives ${owner} a ${name} key that ${owner} has not signed`);
      return [key, next];
    }),
  );
  if (new Set(successors.values()).size === members.length) return successors;
  throw new FormatError(`gives two members the same ${name} key`);
}
