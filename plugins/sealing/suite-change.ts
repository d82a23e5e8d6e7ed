import { PravoError, sha256 } from "../../kernel/index.ts";
import type { Chain } from "./chain.ts";
import type { Keyring } from "./keyring.ts";
import type { ChainFile, Decision } from "./link.ts";
import { SignedKeys } from "./signed-keys.ts";
import { toBytes, toText, type Suite } from "./suite.ts";

// One link gives every member a key of another suite. The old keys then depart like removed members: their
// signatures count until the rekeying has signed every object anew.

/** The link that moves `chain` to the suite `to`, with the documents that go with it. */
export function changeOfSuite(
  chain: Chain,
  keyring: Keyring,
  to: Suite,
  offered: readonly SignedKeys[],
): { decision: Decision; documents: ChainFile["documents"] } {
  const proofs = proofsOf(chain, to, [SignedKeys.sign([chain.suite, to]), ...offered]);
  const keys = [...proofs.values()].flatMap((signed) => signed.keyIn(to.name) ?? []);
  const { encrypt, ...rotation } = keyring.rotateInto(to, keys);
  const documents = Object.entries(chain.file.documents).map(
    ([key, text]) => [key, toText(encrypt(keyring.decrypt(toBytes(text))))] as const,
  );
  const suite = {
    name: to.name,
    members: Object.fromEntries([...proofs].map(([key, { word }]) => [key, word])),
    documents: Object.fromEntries(documents.map(([key, text]) => [key, sha256(text)])),
  };
  return { decision: { suite, ...rotation }, documents: Object.fromEntries(documents) };
}

/** By each member's present key. Those of strangers are passed over, so that one list serves many states. */
function proofsOf({ members, suite: from }: Chain, to: Suite, offered: readonly SignedKeys[]) {
  const proofs = new Map<string, SignedKeys>();
  const problems: [name: string, problem: string][] = [];
  for (const { name, key } of members) {
    const theirs = offered.filter((signed) => signed.keyIn(from.name) === key);
    const proof = theirs.find((signed) => signed.isSignedIn(from) && signed.isSignedIn(to));
    if (proof) proofs.set(key, proof);
    else if (theirs.length === 0) problems.push([name, "no --key is theirs"]);
    else if (theirs.some((signed) => signed.keyIn(to.name)))
      problems.push([name, "their --key is mistyped, or is not signed by both of its keys"]);
    else problems.push([name, `their --key was printed where ${to.name} is not installed`]);
  }
  if (problems.length === 0) return proofs;
  throw new PravoError("failed", {
    summary: `the change to ${to.name} lacks the ${to.name} key of ${problems.map(([name]) => name).join(", ")}`,
    detail: problems.map(([name, problem]) => `- ${name}: ${problem}`).join("\n"),
    next: `Each of them installs ${to.name}, and sends you what "pravo id show --signed" prints. Pass each word as --key. Remove a member who has left with "pravo seal remove".`,
  });
}
