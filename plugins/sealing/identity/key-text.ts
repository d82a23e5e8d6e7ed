import { createHash } from "node:crypto";
import { listSome, PravoError, type Crypto, type PublicKey } from "../../../kernel/index.ts";

const CHECK_BYTES = 4;
const KEY = /^[a-z0-9-]+:[\w-]+$/;

/** `SUITE:BASE64URL`. It ends in a checksum, so that a slip in copying makes nobody a member. */
export function formatKey(suite: string, { bytes }: Pick<PublicKey, "bytes">): string {
  const check = createHash("sha256").update(`${suite}:`).update(bytes).digest().subarray(0, CHECK_BYTES);
  return `${suite}:${Buffer.concat([bytes, check]).toString("base64url")}`;
}

export const suiteOf = (key: string) => key.slice(0, key.indexOf(":"));

/** One person's keys of several suites, as one word. */
export const joinKeys = (keys: readonly string[]) => keys.join("+");

/** The key of `suite` among those in `word`. An error never quotes the word, which may be a secret by mistake. */
export function parseKey(word: string, suite: string, crypto: Crypto): PublicKey {
  const refusal = (summary: string, next = "Give the one word that `pravo id show` prints for its owner.") =>
    new PravoError("failed", { summary, next });

  // Signed keys serve as well.
  const keys = word
    .trim()
    .replaceAll(/\.[\w-]+/g, "")
    .split("+");
  if (!keys.every((key) => KEY.test(key))) throw refusal("that is not a public key");
  const key = keys.find((each) => suiteOf(each) === suite);
  if (key === undefined) {
    throw refusal(
      `that key is for the crypto suite ${listSome(keys.map(suiteOf))}, and this state uses ${suite}`,
      `Ask its owner for what \`pravo id show --crypto ${suite}\` prints.`,
    );
  }

  const bytes = Buffer.from(key.slice(suite.length + 1), "base64url").subarray(0, -CHECK_BYTES);
  const parsed = formatKey(suite, { bytes }) === key ? crypto.publicKey(bytes) : undefined;
  if (!parsed) throw refusal("that public key is mistyped or cut short");
  return parsed;
}
