import { randomBytes } from "node:crypto";
import { KEY_BYTES, PravoError, type Member } from "../../kernel/index.ts";
import type { Caller } from "./caller.ts";
import { toBytes, toText, type Suite } from "./suite.ts";

// A file that leaves the state has a data key of its own: `1.SUITE.WRAPPED~WRAPPED.CIPHERTEXT`.

const VERSION = "1";

export function encryptFile(text: string, members: readonly Member[], suite: Suite): string {
  const dataKey = randomBytes(KEY_BYTES);
  const wrapped = members.map(({ key }) => suite.wrap(dataKey, key));
  const ciphertext = toText(suite.crypto.encrypt(Buffer.from(text), dataKey));
  return [VERSION, suite.name, wrapped.join("~"), ciphertext].join(".");
}

export async function decryptFile(encrypted: string, name: string, caller: Caller): Promise<string> {
  const refusal = (problem: string, next: string) =>
    new PravoError("bad-state", { summary: `${name} ${problem}`, next });
  const damaged = () => refusal("is damaged: it does not decrypt", "Get another copy, or make it again.");

  const [version, suiteName = "", wrapped = "", ciphertext, excess] = encrypted.split(".", 5);
  if (version !== VERSION || ciphertext === undefined || excess !== undefined) throw damaged();
  const suite = await caller.suite(suiteName, name);

  for (const candidate of wrapped.split("~")) {
    const dataKey = suite.unwrap(candidate);
    if (!dataKey) continue;
    const plaintext = suite.crypto.decrypt(toBytes(ciphertext), dataKey);
    if (!plaintext) throw damaged();
    return new TextDecoder().decode(plaintext);
  }
  throw refusal(
    `is not encrypted to the identity ${(await caller.identity()).name}`,
    "Only those who were members of the state when it was written can open it.",
  );
}
